// Tries one variant on one case. Workers run it, so any fault comes back as a finding.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/check/findings.hpp"

namespace decodebench::check {

struct Trial {
  std::optional<std::string> declined;  ///< the reason
  Findings findings;                    ///< in the order made, up to the first failure
};

/// The plan has one variant and one case. `thorough` adds the tests that need only one case: the
/// lifecycle and memory growth. Wrong values are blamed on `answers`.
Trial try_case(const campaign::Plan& plan, Test answers, bool thorough, std::int64_t calls = 0);

}  // namespace decodebench::check
