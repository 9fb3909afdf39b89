// Builds the table that sets the variants' layer times side by side.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

/// Returns the seconds in each part of one call: each layer in order, or else each kind of span.
/// Parts without a positive time are left out.
NumberList time_breakdown(const ResultRecord& result, bool by_layer);

struct LayerTable {
  /// The columns: the results that have a breakdown, with the baseline first.
  std::vector<const ResultSummary*> results;
  std::vector<std::pair<std::string, std::vector<std::optional<Seconds>>>> rows;
};

/// Builds the table for one case. The table points into `item`, which must outlive it.
LayerTable layer_table(const CaseSummary& item, bool by_layer);

}  // namespace decodebench::analysis
