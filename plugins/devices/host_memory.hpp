// Caps an integrated GPU's memory at what the host has available.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace gpu {

/// Returns the lesser of `reported` and the host's available memory. An integrated GPU's driver may
/// promise more than that, and taking it would trigger the kernel's OOM killer.
inline std::uint64_t limit_to_host_memory(std::uint64_t reported) {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes)
      return std::min(reported, kibibytes << 10U);
  }
  return reported;
}

}  // namespace gpu
