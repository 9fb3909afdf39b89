// A series in the order of its commits, with the places where its level changed.
#pragma once

#include "core/store/listings.hpp"

namespace decodebench::store {

/// The latest runs of a series that a history takes, unless it is told otherwise.
inline constexpr std::int64_t usual_points = 200;

/// From one level to the next. The figures are the levels' medians.
struct Change {
  std::size_t point = 0;     ///< the first that is known to be at the new level
  std::size_t earliest = 0;  ///< the first that may be
  std::int64_t previous_run =
      0;  ///< this and the next: the last that is known to be at the old level
  std::string previous_revision;
  double improvement_percent = 0;
  Seconds time_before{};
  Seconds time_after{};
  std::optional<double> speedup_before;  ///< this and the next: where the series goes by speedup
  std::optional<double> speedup_after;
  bool is_proved = false;  ///< by a bisection's race against the parent commit
};

struct Trend {
  Series series;
  bool by_commit =
      false;  ///< some of its points are in the order of their commits, and not of their dates
  std::string baseline;  ///< of its latest speedup
  /// One for each point. A speedup over another baseline is left out.
  std::vector<std::optional<double>> seconds;
  std::vector<std::optional<double>> speedups;
  bool by_speedup = false;          ///< changes are sought in the speedups, and not in the times
  std::optional<std::size_t> best;  ///< the point with the least time
  std::optional<std::size_t> best_speedup;
  std::vector<Change> changes;
};

Trend trend_of(Series series);

/// The allowance for drift that the series shows, in the order of its dates, if it is long enough.
std::optional<double> drift_in(const Series& series, bool by_speedup, std::int64_t comparisons);

}  // namespace decodebench::store
