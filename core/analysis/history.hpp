// Everything that a history says, worked out once from the store's series.
#pragma once

#include "core/store/trend.hpp"

namespace decodebench::analysis {

struct SeriesHistory : store::Trend {
  std::string distinction;  ///< from other series with the same names

  /// The case, with the distinction.
  [[nodiscard]] std::string title() const {
    return series.case_name + (distinction.empty() ? "" : " (" + distinction + ")");
  }
};

using History = std::vector<SeriesHistory>;

History trace(std::vector<store::Series> all);

}  // namespace decodebench::analysis
