// The `cpu` device. Variants work in the host's own buffers, and have finished when they return.
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <decodebench/detail/cgroups.hpp>
#include <decodebench/plugin.hpp>
#include <fstream>
#include <map>
#include <string>
#include <thread>

namespace {

using namespace decodebench::plugin;

/// Parses the "name: value" lines of a file in /proc. If a name repeats, its first value is kept.
std::map<std::string, std::string> read_proc_fields(const char* path) {
  std::map<std::string, std::string> fields;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(':');
    const std::size_t value = line.find_first_not_of(" \t", colon + 1);
    if (colon == std::string::npos || colon == 0 || value == std::string::npos) continue;
    fields.emplace(line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1), line.substr(value));
  }
  return fields;
}

/// The processors that this process may use.
cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

int float_lanes() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return 16;
  if (__builtin_cpu_supports("avx2")) return 8;
#endif
  return 4;
}

std::size_t largest_cache_bytes() {
  std::size_t largest = 0;
  for (int index = 0;; ++index) {
    std::ifstream file("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) +
                       "/size");
    std::size_t kibibytes = 0;
    if (!(file >> kibibytes)) break;
    largest = std::max(largest, kibibytes << 10U);
  }
  return largest > 0 ? largest : 64U << 20U;
}

/// The installed memory, or less if a container or a batch system limits it.
std::uint64_t memory_capacity() {
  auto bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::getpagesize());
  for (const std::filesystem::path& group : decodebench::plugin::detail::control_groups("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(group / file) >> limit)
        bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

class Cpu {
 public:
  Cpu(Host host, std::int32_t index) {
    if (index != 0) throw Unsupported("there is only one CPU device, 'cpu'");
    utsname system{};
    ::uname(&system);
    auto info = read_proc_fields("/proc/cpuinfo");
    const cpu_set_t allowed = allowed_cores();
    const int cores = std::max(CPU_COUNT(&allowed), 1);
    const std::string model = info.contains("model name") ? info["model name"] : system.machine;
    host.identity("name", model + ", " + std::to_string(cores) + (cores == 1 ? " core" : " cores"));
    host.identity("architecture", system.machine);

    // Assume two fused multiply-adds a cycle at 3 GHz, of which a good library reaches 70%.
    // Hyperthreads share their core's arithmetic units.
    const double threads_per_core = std::max(std::strtod(info["siblings"].c_str(), nullptr) /
                                                 std::strtod(info["cpu cores"].c_str(), nullptr),
                                             1.0);
    const double whole_cores = std::isfinite(threads_per_core) ? cores / threads_per_core : cores;
    host.counter("flop_per_s", 0.7 * 3e9 * 4 * float_lanes() * std::max(whole_cores, 1.0));
    host.counter("bytes_per_s", 1e10);
    host.counter("memory_bytes", memory_capacity());
  }

  /// Writes a buffer of twice the largest cache from every core, since each has its own caches.
  void flush_cache() {
    if (flush_buffer_.empty()) flush_buffer_.resize(2 * largest_cache_bytes());
    const cpu_set_t allowed = allowed_cores();
    std::thread([&] {
      for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (!CPU_ISSET(core, &allowed)) continue;
        cpu_set_t only{};
        CPU_SET(core, &only);
        ::sched_setaffinity(0, sizeof only, &only);
        // Read as well as write, or the stores could bypass the cache.
        for (std::size_t i = 0; i < flush_buffer_.size(); i += 64) ++flush_buffer_[i];
      }
    }).join();
  }

  /// Reads /proc rather than getrusage, because a child's ru_maxrss starts at its parent's.
  [[nodiscard]] dcb_memory memory() const {
    auto status = read_proc_fields("/proc/self/status");
    if (!status.contains("VmHWM")) throw Unsupported("/proc/self/status has no VmHWM");
    const auto bytes = [&](const char* name) { return std::stoull("0" + status[name]) << 10U; };
    return {.used = bytes("VmRSS"), .peak = bytes("VmHWM"), .mapped = bytes("RssFile")};
  }

  void reset_peak() const {
    std::ofstream control("/proc/self/clear_refs");
    if (!(control << "5" << std::flush)) throw Unsupported("cannot write /proc/self/clear_refs");
  }

 private:
  std::vector<unsigned char> flush_buffer_;
};

}  // namespace

DECODEBENCH_PLUGIN("cpu", DECODEBENCH_VERSION,
                   device<Cpu>("cpu", DCB_DEVICE_CPU, "The processors that this process may use"))
