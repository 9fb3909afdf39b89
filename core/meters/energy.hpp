// The energy that the processor's packages use, whichever program they run.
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
  /// The counters move about once a millisecond, so they say little of a shorter time than this.
  static constexpr Seconds min_duration{0.01};

  /// Finds RAPL's counters under `root`, or else those of hwmon.
  explicit Energy(const std::filesystem::path& root = "/");

  /// Why there is nothing to read; empty if there is.
  [[nodiscard]] const std::string& unavailable_reason() const { return unavailable_reason_; }
  void start();
  /// Joules since `start`.
  [[nodiscard]] std::optional<double> stop() const;

 private:
  struct Package {
    std::filesystem::path file;  ///< of microjoules
    double range = 0;            ///< at which it starts again; 0 if it never does
    std::optional<double> began = {};
  };

  std::vector<Package> packages_;
  std::string unavailable_reason_;
};

}  // namespace decodebench::meters
