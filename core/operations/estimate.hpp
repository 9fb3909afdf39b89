// Estimates how long a campaign will take, before it starts.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/store/store.hpp"

namespace decodebench::operations {

/// The time that a suite gets by default, however few its benchmarks are.
inline constexpr Seconds min_suite_budget{10};

struct CaseEstimate {
  Seconds length{};
  /// Whether every variant has been measured before. If not, the time is guessed from the FLOP.
  bool from_history = false;
  bool over_budget = false;  ///< even the fewest replicates exceed `time_budget`
};

/// Estimates what is left of each case of `run`. A case that may stop on precision is assumed to
/// use its whole budget. `store` may be null.
std::vector<CaseEstimate> estimate_campaign(const campaign::Plan& plan, const RunRecord& run,
                                            const store::Store* store);

Seconds total_length(std::span<const CaseEstimate> estimates);

}  // namespace decodebench::operations
