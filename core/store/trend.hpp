// Sorts a series by commit, and finds its change points.
#pragma once

#include "core/store/listings.hpp"

namespace decodebench::store {

/// The number of a series' latest runs that a history uses by default.
inline constexpr std::int64_t default_history_points = 200;

/// A change from one level of a series to the next. The times and speedups are the levels' medians.
struct Change {
  std::size_t point = 0;          ///< The first point that is known to be at the new level.
  std::size_t earliest = 0;       ///< The first point that may be at the new level.
  std::int64_t previous_run = 0;  ///< The last run that is known to be at the old level.
  std::string previous_revision;
  double improvement_percent = 0;
  Seconds time_before{};
  Seconds time_after{};
  /// The speedups are set only if Trend::by_speedup is true.
  std::optional<double> speedup_before;
  std::optional<double> speedup_after;
  bool is_proved = false;  ///< Whether a bisection proved the change by racing the parent commit.
};

struct Trend {
  Series series;
  bool by_commit = false;  ///< Whether some points are sorted by commit rather than by date.
  std::string baseline;    ///< The baseline of the latest speedup.
  /// These hold one entry for each point. A speedup over an earlier baseline is nullopt.
  std::vector<std::optional<double>> seconds;
  std::vector<std::optional<double>> speedups;
  bool by_speedup = false;  ///< Whether changes were sought in the speedups rather than the times.
  std::optional<std::size_t> best;  ///< The index of the point with the least time.
  std::optional<std::size_t> best_speedup;
  std::vector<Change> changes;
};

Trend trend_of(Series series);

/// Estimates the allowance for drift from a series in date order, unless the series is too short.
std::optional<double> series_drift(const Series& series, bool by_speedup, std::int64_t comparisons);

}  // namespace decodebench::store
