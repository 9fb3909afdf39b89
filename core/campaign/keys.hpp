// Lists the keys of a campaign, apart from case settings and the parameters that plugins declare.
// The parser and the JSON Schema both use these tables.
#pragma once

#include <array>
#include <string_view>

namespace decodebench::campaign {

struct Key {
  std::string_view name;
  std::string_view help;
};

inline constexpr std::array<Key, 10> campaign_keys{{
    {"name", "For reports; by default the file's name"},
    {"workload", "What the variants compute, as 'decodebench plugins' lists it"},
    {"device",
     "cpu, hip, vulkan, NAME:INDEX, or auto: an accelerator if one works, and else the CPU"},
    {"baseline", "The variant that the others are compared with; by default the first"},
    {"variants", "What races: names, or mappings"},
    {"target", "The gain that the variants should show"},
    {"defaults", "Whatever a case may hold, for every case"},
    {"cases", "The workload's parameters, and the settings of the measurement"},
    {"plugins", "Libraries, Python files or folders of libraries, searched before all others"},
    {"seed", "Fixes the order of the rounds"},
}};

inline constexpr std::array<Key, 12> variant_keys{{
    {"name", "Its name in this campaign"},
    {"use", "The plugin's name for it; by default its name"},
    {"options", "The variant's own options"},
    {"env", "Environment variables for its workers"},
    {"plugin", "Take it from this library alone"},
    {"python", "Take it from this Python file"},
    {"command", "A command line to time, in place of a plugin's variant"},
    {"interpreter", "The Python that runs it; by default $DECODEBENCH_PYTHON, or python3"},
    {"device", "In place of the campaign's"},
    {"matrix", "Lists of its options' values, or of devices: a variant for each combination"},
    {"tuned", "Apply the best settings that 'decodebench tune' has stored"},
    {"min_psnr_db", "It approximates on purpose, and is right down to this PSNR"},
}};

inline constexpr std::array<Key, 2> target_keys{{
    {"improvement_percent", "The share of the baseline's time to save: a figure, or [low, high]"},
    {"allow_coarser", "Lets an approximation meet the target"},
}};

}  // namespace decodebench::campaign
