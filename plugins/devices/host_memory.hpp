// An integrated GPU's memory is the host's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace gpu {

/// What an integrated GPU can really have of `reported`. Its driver may promise more than the host
/// has free, and to take that would wake the kernel's killer.
inline std::uint64_t within_the_host(std::uint64_t reported) {
  std::ifstream facts("/proc/meminfo");
  for (std::string word; facts >> word;) {
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && facts >> kibibytes)
      return std::min(reported, kibibytes << 10U);
  }
  return reported;
}

}  // namespace gpu
