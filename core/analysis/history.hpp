// Everything that a history says, worked out once from the store's series.
#pragma once

#include "core/store/listings.hpp"

namespace decodebench::analysis {

/// From one level to the next. The figures are the levels' medians.
struct Change {
  std::size_t point = 0;     ///< the first that is known to be at the new level
  std::size_t previous = 0;  ///< the last that is known to be at the old one
  double improvement_percent = 0;
  Seconds time_before{};
  Seconds time_after{};
  std::optional<double> speedup_before;  ///< this and the next: where the series goes by speedup
  std::optional<double> speedup_after;
};

struct SeriesHistory {
  store::Series series;
  std::string distinction;  ///< from other series with the same names
  std::string baseline;     ///< of its latest speedup
  /// One for each point. A speedup over another baseline is left out.
  std::vector<std::optional<double>> seconds;
  std::vector<std::optional<double>> speedups;
  bool by_speedup = false;          ///< changes are sought in the speedups, and not in the times
  std::optional<std::size_t> best;  ///< the point with the least time
  std::optional<std::size_t> best_speedup;
  std::vector<Change> changes;

  /// The case, with the distinction.
  [[nodiscard]] std::string title() const {
    return series.case_name + (distinction.empty() ? "" : " (" + distinction + ")");
  }
};

using History = std::vector<SeriesHistory>;

History trace(std::vector<store::Series> all);

/// The allowance for drift that the series shows, if it is long enough.
std::optional<double> drift_in(const store::Series& series, bool by_speedup,
                               std::int64_t comparisons);

}  // namespace decodebench::analysis
