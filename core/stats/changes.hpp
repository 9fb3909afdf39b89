// What a series of runs shows: where its level changed, and how far it wanders otherwise. Values
// are positive, oldest first. docs/history.md gives the method.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace decodebench::stats {

/// A stretch of two or more values at one level.
struct Level {
  std::size_t first = 0;
  std::size_t count = 0;
  double median = 0;
  /// The change that began it came with one of the values from this one to `first`.
  std::size_t earliest = 0;
};

/// Each after the first begins with a change of more than the threshold. A lone spike is no change.
/// `errors` are the standard errors of the values' logarithms, with 0 for any that is unknown.
std::vector<Level> find_levels(std::span<const double> values, double threshold_percent,
                               std::span<const double> errors = {});

/// The allowance for drift between two values of this series, as in Estimate. The last value is the
/// one to be judged. None for a series too short to tell.
std::optional<double> drift_of(std::span<const double> values, std::int64_t comparisons);

}  // namespace decodebench::stats
