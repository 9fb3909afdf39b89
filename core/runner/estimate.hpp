// How long a campaign will take, before it starts.
#pragma once

#include <functional>
#include <optional>

#include "core/campaign/plan.hpp"

namespace decodebench::runner {

/// What a series cost when it was last measured.
struct PastCost {
  Seconds call{};
  Seconds start{};  ///< the stages and the first call
};

using History = std::function<std::optional<PastCost>(const std::string& series)>;

struct CaseEstimate {
  Seconds length{};
  bool from_history = false;  ///< for every variant; otherwise from the FLOP and the device's rate
  bool over_budget = false;   ///< the least replicates alone need more than `time_budget`
};

/// One for each case. A case that may stop on precision is taken to use its whole budget.
std::vector<CaseEstimate> estimate_campaign(const campaign::Plan& plan, const Machine& machine,
                                            const History& history);

Seconds total_length(std::span<const CaseEstimate> estimates);

}  // namespace decodebench::runner
