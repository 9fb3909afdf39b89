// Examines what this machine offers, and what would spoil its timings.
#pragma once

#include <functional>

#include "core/campaign/catalog.hpp"
#include "core/stats/verdict.hpp"
#include "core/system/conditions.hpp"

namespace decodebench::operations {

struct DeviceState {
  /// Copies what the device noted when it was opened.
  void read_notes(const Notes& notes);

  DeviceInfo info;
  Texts identity;
  std::string unavailable;  ///< the reason, if it did not open
  Numbers copy_rates;       ///< bytes per second, by direction
  std::optional<double> memory_bytes = {};
  std::vector<std::string> remarks = {};
};

/// How small a difference the machine can resolve, measured by racing identical code.
struct Resolution {
  Seconds length{};
  stats::Speedup speedup;
};

struct Diagnosis {
  std::vector<system::Condition> conditions;
  Resolution resolution;
  std::vector<DeviceState> devices;
  /// Each metric that a sample could have, with the reason why it is unavailable, or "".
  std::vector<std::pair<std::string, std::string>> metrics = {};
};

std::vector<DeviceState> examine_devices(const campaign::Catalog& catalog, bool measures_copies);

/// Runs all the examinations. Calls `on_wait` if it must wait for another run to release the CPU.
/// Throws a VariantError if the race of identical code fails.
Diagnosis diagnose(const std::vector<std::filesystem::path>& search_path,
                   const std::function<void(const std::string&)>& on_wait);

}  // namespace decodebench::operations
