// Computes everything that a history report says, from the store's series.
#pragma once

#include "core/store/trend.hpp"

namespace decodebench::analysis {

struct SeriesHistory : store::Trend {
  /// The traits that set the series apart from others with the same names.
  std::string distinction;

  /// Returns the case's name, followed by any distinguishing traits.
  [[nodiscard]] std::string title() const {
    return series.case_name + (distinction.empty() ? "" : " (" + distinction + ")");
  }
};

using History = std::vector<SeriesHistory>;

History build_history(std::vector<store::Series> all_series);

}  // namespace decodebench::analysis
