// Measures the energy that the processor's packages use, whichever programs they are running.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.hpp"

namespace decodebench::meters {

class Energy {
 public:
  static constexpr const char* metric = "cpu_energy_j";
  /// The counters update about once a millisecond, so a shorter measurement means little.
  static constexpr Seconds min_duration{0.01};

  /// Finds RAPL's counters under `root`, or else those of hwmon.
  explicit Energy(const std::filesystem::path& root = "/");

  /// Returns why energy cannot be measured here, or an empty string if it can.
  [[nodiscard]] const std::string& unavailable_reason() const { return unavailable_reason_; }
  void start();
  /// Returns the joules used since `start`, or nullopt if a counter could not be read.
  [[nodiscard]] std::optional<double> stop() const;

 private:
  struct Package {
    std::filesystem::path file;  ///< The counter, in microjoules.
    double wraps_at = 0;         ///< The value at which the counter wraps, or 0 if it never does.
    std::optional<double> at_start = {};
  };

  std::vector<Package> packages_;
  std::string unavailable_reason_;
};

}  // namespace decodebench::meters
