// Finds the change points of a series of runs, and estimates how far the series drifts otherwise.
// The values must be positive and oldest first. docs/history.md gives the method.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace decodebench::stats {

/// A segment of two or more consecutive values at one level.
struct Level {
  std::size_t first = 0;
  std::size_t count = 0;
  double median = 0;
  /// The change to this level happened at some index from `earliest` to `first`.
  std::size_t earliest = 0;
};

/// Splits a series into levels that each differ from the last by more than the threshold. A lone
/// spike is not a change. `errors` are the standard errors of the values' logarithms, with 0 for
/// any that is unknown.
std::vector<Level> find_levels(std::span<const double> values, double threshold_percent,
                               std::span<const double> errors = {});

/// Estimates Estimate::drift between two values of this series, whose last value is the one to be
/// judged. Returns nullopt if the series is too short.
std::optional<double> estimate_drift(std::span<const double> values, std::int64_t comparisons);

}  // namespace decodebench::stats
