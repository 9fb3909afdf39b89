// The sources in kit/templates, built into the program. NEW_NAME stands for the plugin's name.
#pragma once

#include <string_view>

namespace decodebench::kit::templates {

extern const std::string_view variant_c, variant_cpp, variant_hip, variant_py, workload_c,
    workload_cpp, workload_hip, workload_py, decoder_c, decoder_cpp, decoder_py, variant_comp,
    variant_vulkan_cpp, workload_comp, workload_vulkan_cpp;

}  // namespace decodebench::kit::templates
