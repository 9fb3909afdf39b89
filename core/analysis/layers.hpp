// The variants' layers, set side by side.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

/// Seconds in each part of one call: by layer and in order, or else by kind. Parts without a
/// positive time are left out.
NumberList parts_of_call(const ResultRecord& result, bool by_layer);

struct LayerTable {
  std::vector<const ResultSummary*> results;  ///< those that have parts, the baseline first
  std::vector<std::pair<std::string, std::vector<std::optional<Seconds>>>> rows;
};

/// It points into the case.
LayerTable layers_of(const CaseSummary& item, bool by_layer);

}  // namespace decodebench::analysis
