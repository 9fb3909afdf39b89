// What this machine offers, and what would spoil its timings.
#pragma once

#include <functional>

#include "core/campaign/catalog.hpp"
#include "core/stats/verdict.hpp"
#include "core/system/conditions.hpp"

namespace decodebench::operations {

struct DeviceState {
  /// What the device said as it opened.
  void take(const Notes& notes);

  DeviceInfo info;
  Texts identity;
  std::string unavailable;  ///< the reason, if it did not open
  Numbers copy_rates;       ///< bytes a second, by direction
  std::optional<double> memory_bytes = {};
  std::vector<std::string> remarks = {};
};

/// From a race of identical code.
struct Resolution {
  Seconds length{};
  stats::Speedup speedup;
};

struct Diagnosis {
  std::vector<system::Condition> conditions;
  Resolution resolution;
  std::vector<DeviceState> devices;
  /// What could be recorded of each sample, each with the reason if it is not.
  std::vector<std::pair<std::string, std::string>> metrics = {};
};

std::vector<DeviceState> examine_devices(const campaign::Catalog& catalog, bool measures_copies);

/// Tells `on_wait` if another run has the CPU. Throws a VariantError if the race fails.
Diagnosis diagnose(const std::vector<std::filesystem::path>& search_path,
                   const std::function<void(const std::string&)>& on_wait);

}  // namespace decodebench::operations
