// Clocks, throttling and energy, from whatever the driver offers at run time.
#pragma once

#include <chrono>
#include <decodebench/plugin.hpp>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace gpu {

/// Each gives none where the driver does not tell.
struct Sensors {
  template <class T>
  using Sensor = std::function<std::optional<T>()>;

  std::string driver;  ///< its version; empty if unknown
  std::string source = "the GPU has no PCI address, so no sensor could be found";
  Sensor<double> hertz = [] { return std::nullopt; };
  Sensor<double> joules = [] { return std::nullopt; };  ///< since some time past
  Sensor<double> watts = [] { return std::nullopt; };   ///< as the driver smooths them
  /// Where the driver counts the time that it has throttled for, it is since the previous reading.
  Sensor<bool> throttled = [] { return std::nullopt; };
};

/// NVIDIA's management library, or else the files of AMD's kernel driver under `root`.
Sensors find_sensors(const std::string& pci_address, const std::filesystem::path& root = "/");

class Telemetry {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit Telemetry(Sensors sensors = {}) : sensors_(std::move(sensors)) {}

  [[nodiscard]] const std::string& driver() const { return sensors_.driver; }
  /// Remarks on what cannot be observed here.
  void report_missing_sensors(const decodebench::plugin::Host& host) const;
  /// These two go outside the device's timer.
  void start();
  void stop(Seconds timed);
  /// Notes "clock_hz", "throttled", and "mean_power_w" or "power_w", as far as they are known.
  void observe(const decodebench::plugin::Host& host) const;

 private:
  Sensors sensors_;
  bool last_span_was_long_ = false;  // the last timed span was
  std::optional<double> start_joules_;
  std::optional<double> mean_watts_;
};

}  // namespace gpu
