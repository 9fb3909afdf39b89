#include "core/system/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <decodebench/detail/cgroups.hpp>
#include <fstream>
#include <numeric>
#include <set>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace decodebench::system {
namespace {

namespace fs = std::filesystem;

/// Returns a file's first word, or an empty string if there is no such file.
std::string first_word(const fs::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

/// The CPU time of all cores since boot, in clock ticks.
struct Ticks {
  double all = 0;
  double busy = 0;
  double stolen = 0;
  double cores = 0;
};

Ticks read_ticks(const fs::path& root) {
  std::ifstream file(root / "proc/stat");
  std::string line;
  std::array<double, 8> counts{};  // user, nice, system, idle, iowait, irq, softirq, steal
  file >> line;
  for (double& count : counts) file >> count;
  Ticks ticks{.all = std::reduce(counts.begin(), counts.end()), .stolen = counts[7]};
  ticks.busy = ticks.all - counts[3] - counts[4] - ticks.stolen;
  while (std::getline(file, line)) ticks.cores += line.starts_with("cpu") ? 1 : 0;
  return ticks;
}

}  // namespace

Condition check_governor(const fs::path& root) {
  std::set<std::string> governors;
  std::error_code ignored;
  for (const auto& policy :
       fs::directory_iterator(root / "sys/devices/system/cpu/cpufreq", ignored)) {
    governors.insert(first_word(policy.path() / "scaling_governor"));
  }
  governors.erase("");
  if (governors.empty()) return {"governor", "not shown, as on most virtual machines", ""};
  return {
      "governor", fmt::format("{}", fmt::join(governors, ", ")),
      governors == std::set<std::string>{"performance"}
          ? ""
          : "the clock changes with the load; 'cpupower frequency-set -g performance' holds it"};
}

Condition check_load(const fs::path& root, const std::function<void()>& pause) {
  const Ticks before = read_ticks(root);
  pause();
  const Ticks after = read_ticks(root);
  if (after.all <= before.all) return {"load", "unknown", ""};
  const double scale = after.cores / (after.all - before.all);
  const double busy = (after.busy - before.busy) * scale;
  const double stolen = (after.stolen - before.stolen) * scale;
  Condition load{"load",
                 fmt::format("{:.1f} of {} cores busy now; load average {}", busy, after.cores,
                             first_word(root / "proc/loadavg")),
                 ""};
  if (busy >= 0.25) {
    load.advice = "other programs widen the intervals, and hold back variants that use every core";
  } else if (stolen >= 0.1) {
    load.advice = fmt::format("the host of this virtual machine took {:.1f} cores away", stolen);
  }
  return load;
}

Condition check_quota(const fs::path& root, std::int64_t cores) {
  const std::optional<double> least = plugin::detail::cpu_quota(root);
  if (!least) return {"CPU quota", "none", ""};
  return {"CPU quota", fmt::format("{:.3g} cores' time, on {} cores", *least, cores),
          *least >= static_cast<double>(cores)
              ? ""
              : "a variant that uses more is paused in the middle of a call; run on fewer cores, "
                "with taskset or a cpuset"};
}

Condition check_builds(std::span<const LibraryInfo> libraries) {
  std::vector<std::string> debug;
  for (const LibraryInfo& library : libraries) {
    if (const std::string how = debug_build_reason(library.build); !how.empty()) {
      debug.push_back(fmt::format("{} ({})", library.name, how));
    }
  }
  if (debug.empty()) return {"debug builds", "none", ""};
  return {"debug builds", join(debug, ", "), "their times may mislead; build them for release"};
}

}  // namespace decodebench::system
