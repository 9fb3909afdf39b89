// What `doctor` prints.
#pragma once

#include "core/runner/conditions.hpp"
#include "reports/listings.hpp"
#include "reports/summary.hpp"

namespace decodebench::reports {

/// From a race of identical code.
struct Resolution {
  Seconds length{};
  Speedup speedup;
  double half_width_percent = 0;
  double threshold_percent = 0;
  double smallest_change_percent = 0;  ///< that such a race would call nine times in ten
};

struct Diagnosis {
  Resolution resolution;
  std::vector<runner::Condition> conditions;
  std::vector<DeviceState> devices;
};

/// `race` has two variants. Throws a VariantError if either failed.
Resolution resolution_of(const CaseRecord& race);

std::string doctor_text(const Diagnosis& diagnosis);
std::string doctor_json(const Diagnosis& diagnosis);

}  // namespace decodebench::reports
