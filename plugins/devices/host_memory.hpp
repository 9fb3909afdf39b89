// An integrated GPU's memory is the host's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace gpu {

/// What an integrated GPU can really have of `reported`. Its driver may promise more than the host
/// has free, and to take that would wake the kernel's killer.
inline std::uint64_t limit_to_host_memory(std::uint64_t reported) {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes)
      return std::min(reported, kibibytes << 10U);
  }
  return reported;
}

}  // namespace gpu
