// Reads a GPU's clock, throttling and energy, from whatever the driver offers at run time.
#pragma once

#include <chrono>
#include <decodebench/plugin.hpp>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace gpu {

/// Each sensor returns nullopt if the driver does not report its value.
struct Sensors {
  template <class T>
  using Sensor = std::function<std::optional<T>()>;

  std::string driver;  ///< The driver's version, or empty if unknown.
  /// Explains why a sensor is absent.
  std::string source = "the GPU has no PCI address, so no sensor could be found";
  Sensor<double> hertz = [] { return std::nullopt; };
  Sensor<double> joules = [] { return std::nullopt; };  ///< A counter with an arbitrary start.
  Sensor<double> watts = [] { return std::nullopt; };   ///< Smoothed by the driver.
  /// If the driver counts throttled time, this covers the time since the previous reading.
  Sensor<bool> throttled = [] { return std::nullopt; };
};

/// Uses NVIDIA's management library, or else the sysfs files of AMD's kernel driver under `root`.
Sensors find_sensors(const std::string& pci_address, const std::filesystem::path& root = "/");

class Telemetry {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit Telemetry(Sensors sensors = {}) : sensors_(std::move(sensors)) {}

  [[nodiscard]] const std::string& driver() const { return sensors_.driver; }
  void report_missing_sensors(const decodebench::plugin::Host& host) const;
  /// Call `start` before the device's timer starts, and `stop` after it stops.
  void start();
  void stop(Seconds timed);
  /// Reports "clock_hz", "throttled", and "mean_power_w" or "power_w", as far as they are known.
  void observe(const decodebench::plugin::Host& host) const;

 private:
  Sensors sensors_;
  bool last_span_was_long_ = false;  // Energy is measured only for spans that are long enough.
  std::optional<double> start_joules_;
  std::optional<double> mean_watts_;
};

}  // namespace gpu
