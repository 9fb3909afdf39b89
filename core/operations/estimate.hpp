// How long a campaign will take, before it starts.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/store/store.hpp"

namespace decodebench::operations {

struct CaseEstimate {
  Seconds length{};
  bool from_history = false;  ///< for every variant; otherwise from the FLOP and the device's rate
  bool over_budget = false;   ///< the least replicates alone need more than `time_budget`
};

/// For each case, what `run` has left to do. One that may stop on precision is taken to use its
/// whole budget. `store` may be null.
std::vector<CaseEstimate> estimate_campaign(const campaign::Plan& plan, const RunRecord& run,
                                            const store::Store* store);

Seconds total_length(std::span<const CaseEstimate> estimates);

}  // namespace decodebench::operations
