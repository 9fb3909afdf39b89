#include "devices/telemetry.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include "devices/shared_library.hpp"

namespace gpu {
namespace {

namespace fs = std::filesystem;
namespace plugin = decodebench::plugin;

// NVML's functions are declared by hand, because its header comes with neither the driver nor every
// toolkit. They return 0 for success.
std::optional<Sensors> from_nvml(const std::string& pci_address) try {
  using Uint64 = unsigned long long;
  const SharedLibrary nvml("libnvidia-ml.so.1");
  auto* const by_address = nvml.find<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
  auto* const clock = nvml.find<int(void*, int, unsigned*)>("nvmlDeviceGetClockInfo");
  auto* const reasons = nvml.find<int(void*, Uint64*)>("nvmlDeviceGetCurrentClocksThrottleReasons");
  auto* const energy = nvml.find<int(void*, Uint64*)>("nvmlDeviceGetTotalEnergyConsumption");
  void* card = nullptr;
  if (nvml.find<int()>("nvmlInit_v2")() != 0 || by_address(pci_address.c_str(), &card) != 0) {
    return std::nullopt;
  }
  std::array<char, 96> version{};
  nvml.find<int(char*, unsigned)>("nvmlSystemGetDriverVersion")(version.data(), version.size() - 1);
  Sensors sensors{version.data(), "NVML does not give it for this card"};
  sensors.hertz = [=] {
    constexpr int multiprocessor_clock = 1;
    unsigned megahertz = 0;
    return clock(card, multiprocessor_clock, &megahertz) == 0 ? std::optional(1e6 * megahertz)
                                                              : std::nullopt;
  };
  sensors.joules = [=] {
    Uint64 millijoules = 0;
    return energy(card, &millijoules) == 0 ? std::optional(1e-3 * static_cast<double>(millijoules))
                                           : std::nullopt;
  };
  sensors.throttled = [=] {
    // The power cap, hardware slowdown, two thermal slowdowns and power brake, but not idleness.
    constexpr Uint64 slowed = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;
    Uint64 bits = 0;
    return reasons(card, &bits) == 0 ? std::optional((bits & slowed) != 0) : std::nullopt;
  };
  return sensors;
} catch (const plugin::Unsupported&) {
  return std::nullopt;
}

/// Reads amdgpu's `gpu_metrics`, a binary table whose third and fourth bytes give its version.
class MetricsTable {
 public:
  explicit MetricsTable(fs::path file) : file_(std::move(file)) {}

  std::optional<bool> throttled() {
    std::ifstream stream(file_, std::ios::binary);
    stream.read(bytes_.data(), std::ssize(bytes_));
    size_ = static_cast<std::size_t>(stream.gcount());
    if (size_ < 4) return std::nullopt;
    // Radeons from RDNA 3 on report this reason even when they are cold and idle.
    constexpr std::uint64_t hotspot = std::uint64_t{1} << 36U;
    switch (100 * bytes_[2] + bytes_[3]) {
      case 101:
      case 102: return any_bit<std::uint32_t>(68);
      case 103: return any_bit<std::uint64_t>(112, hotspot);
      case 104: return any_bit<std::uint32_t>(40);
      case 105: return any_bit<std::uint32_t>(104);
      case 201: return any_bit<std::uint32_t>(108);
      case 202:
      case 203:
      case 204: return any_bit<std::uint64_t>(120);
      case 300: return residencies_changed();
      default: return std::nullopt;
    }
  }

 private:
  /// Whether any bit of a field is set. A field of all ones is one that the firmware does not fill.
  template <class Word>
  [[nodiscard]] std::optional<bool> any_bit(std::size_t offset, Word ignored = 0) const {
    Word bits = 0;
    if (offset + sizeof bits > size_) return std::nullopt;
    std::memcpy(&bits, &bytes_.at(offset), sizeof bits);
    return bits == static_cast<Word>(-1) ? std::nullopt : std::optional((bits & ~ignored) != 0);
  }

  /// Whether a throttling counter has changed since the last call. APUs from Strix Point on count
  /// the time that each of seven limits has slowed them.
  std::optional<bool> residencies_changed() {
    constexpr std::size_t offset = 228;
    constexpr std::size_t length = 7 * sizeof(std::uint32_t);
    if (offset + length > size_) return std::nullopt;
    const std::string before = std::exchange(residencies_, {&bytes_.at(offset), length});
    return !before.empty() && before != residencies_;
  }

  fs::path file_;
  std::array<char, 512> bytes_{};
  std::size_t size_ = 0;
  std::string residencies_;
};

Sensors::Sensor<double> file_sensor(const fs::path& file, double unit) {
  return [=] {
    double number = 0;
    return std::ifstream(file) >> number ? std::optional(number * unit) : std::nullopt;
  };
}

Sensors from_sysfs(std::string pci_address, const fs::path& root) {
  std::ranges::transform(pci_address, pci_address.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const fs::path card = root / "sys/bus/pci/devices" / pci_address;
  Sensors sensors{"", "the driver's files under " + card.string() + " do not give it"};
  sensors.throttled = [table = std::make_shared<MetricsTable>(card / "gpu_metrics")] {
    return table->throttled();
  };
  std::error_code absent;
  for (const fs::path& monitor : fs::directory_iterator(card / "hwmon", absent)) {
    sensors.hertz = file_sensor(monitor / "freq1_input", 1);
    sensors.joules = file_sensor(monitor / "energy1_input", 1e-6);
    const bool averages = fs::exists(monitor / "power1_average", absent);
    sensors.watts = file_sensor(monitor / (averages ? "power1_average" : "power1_input"), 1e-6);
  }
  return sensors;
}

}  // namespace

Sensors find_sensors(const std::string& pci_address, const fs::path& root) {
  std::optional<Sensors> nvidia = from_nvml(pci_address);
  return nvidia ? std::move(*nvidia) : from_sysfs(pci_address, root);
}

void Telemetry::report_missing_sensors(const plugin::Host& host) const {
  std::string names;
  if (!sensors_.hertz()) names += ", clock_hz";
  if (!sensors_.throttled().has_value()) names += ", throttled";
  if (!sensors_.joules()) names += ", device_energy_j";
  if (!names.empty()) host.remark("absent: " + names.substr(2) + "; " + sensors_.source);
}

void Telemetry::start() {
  start_joules_.reset();
  if (!last_span_was_long_) return;
  start_joules_ = sensors_.joules();
  sensors_.throttled();
}

void Telemetry::stop(Seconds timed) {
  // Counters update every 20 to 100 ms, and reading one takes long enough for a GPU to go idle.
  last_span_was_long_ = timed >= Seconds(0.2);
  mean_watts_.reset();
  if (!last_span_was_long_ || !start_joules_) return;
  if (const std::optional<double> now = sensors_.joules(); now && *now >= *start_joules_)
    mean_watts_ = (*now - *start_joules_) / timed.count();
}

void Telemetry::observe(const plugin::Host& host) const {
  if (const std::optional<double> hertz = sensors_.hertz()) host.counter("clock_hz", *hertz);
  if (const std::optional<bool> slowed = sensors_.throttled()) host.counter("throttled", *slowed);
  if (mean_watts_) return host.counter("mean_power_w", *mean_watts_);
  if (const std::optional<double> watts = sensors_.watts()) host.counter("power_w", *watts);
}

}  // namespace gpu
