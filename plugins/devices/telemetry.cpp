#include "devices/telemetry.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <optional>

#include "devices/shared_library.hpp"

namespace gpu {
namespace {

namespace plugin = decodebench::plugin;

// NVML's functions return 0 for success. Its header comes with neither the driver nor every
// toolkit.
std::optional<Telemetry> from_nvml(const std::string& pci_address) try {
  const SharedLibrary nvml("libnvidia-ml.so.1");
  auto* const by_address = nvml.find<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
  auto* const clock = nvml.find<int(void*, int, unsigned*)>("nvmlDeviceGetClockInfo");
  auto* const reasons =
      nvml.find<int(void*, unsigned long long*)>("nvmlDeviceGetCurrentClocksThrottleReasons");
  void* card = nullptr;
  if (nvml.find<int()>("nvmlInit_v2")() != 0 || by_address(pci_address.c_str(), &card) != 0) {
    return std::nullopt;
  }
  std::array<char, 96> version{};
  nvml.find<int(char*, unsigned)>("nvmlSystemGetDriverVersion")(version.data(), version.size() - 1);
  return Telemetry{version.data(), [=](const plugin::Host& host) {
                     constexpr int multiprocessor_clock = 1;
                     // Power cap, hardware slowdown, two thermal slowdowns, power brake. Not
                     // idling.
                     constexpr unsigned long long slowed = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;
                     if (unsigned megahertz = 0;
                         clock(card, multiprocessor_clock, &megahertz) == 0) {
                       host.counter("clock_hz", 1e6 * megahertz);
                     }
                     if (unsigned long long bits = 0; reasons(card, &bits) == 0) {
                       host.counter("throttled", (bits & slowed) != 0);
                     }
                   }};
} catch (const plugin::Unsupported&) {
  return std::nullopt;
}

Telemetry from_sysfs(std::string pci_address) {
  std::ranges::transform(pci_address, pci_address.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  Telemetry telemetry;
  std::error_code absent;
  for (const auto& monitor : std::filesystem::directory_iterator(
           "/sys/bus/pci/devices/" + pci_address + "/hwmon", absent)) {
    telemetry.observe = [file = monitor.path() / "freq1_input"](const plugin::Host& host) {
      if (double hertz = 0; std::ifstream(file) >> hertz) host.counter("clock_hz", hertz);
    };
  }
  return telemetry;
}

}  // namespace

Telemetry find_telemetry(const std::string& pci_address) {
  std::optional<Telemetry> nvidia = from_nvml(pci_address);
  return nvidia ? std::move(*nvidia) : from_sysfs(pci_address);
}

}  // namespace gpu
