// Checks one variant on one case. The variant runs in a worker, so even a crash is only a finding.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/check/findings.hpp"

namespace decodebench::check {

struct Trial {
  std::optional<std::string> declined;  ///< the reason, if the variant declined the case
  Findings findings;                    ///< in order, up to the first failure
};

/// The plan must have one variant and one case. Wrong values count as failures of `answer_test`.
/// `thorough` adds the tests that need only one case: lifecycle and memory growth. `extra_calls`
/// more calls are made and checked.
Trial try_case(const campaign::Plan& plan, Test answer_test, bool thorough,
               std::int64_t extra_calls = 0);

}  // namespace decodebench::check
