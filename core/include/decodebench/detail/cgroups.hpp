// Reads the limits that a container or a batch system sets through control groups.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace decodebench::plugin::detail {

/// Returns the folders of this process's control group and its ancestors, in cgroup v1 or v2.
inline std::vector<std::filesystem::path> control_groups(const std::string& controller,
                                                         const std::filesystem::path& root = "/") {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":" + controller + ",") == std::string::npos &&
        line.find(":" + controller + ":") == std::string::npos)
      continue;
    const std::filesystem::path mount = root / "sys/fs/cgroup" / (unified ? "" : controller);
    for (std::filesystem::path group = line.substr(line.find('/') + 1);;
         group = group.parent_path()) {
      folders.push_back(mount / group);
      if (!group.has_relative_path()) break;
    }
  }
  return folders;
}

/// Returns how many cores' worth of time this process may use, or nullopt if there is no limit.
inline std::optional<double> cpu_quota(const std::filesystem::path& root = "/") {
  std::optional<double> least;
  for (const std::filesystem::path& group : control_groups("cpu", root)) {
    double quota = 0;
    double period = 0;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    std::ifstream(group / "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) least = std::min(quota / period, least.value_or(quota / period));
  }
  return least;
}

}  // namespace decodebench::plugin::detail
