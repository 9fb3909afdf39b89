// The `decodebench debug` command that repeats a failure.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::runner {

/// What a worker had done when it failed.
struct Trace {
  std::int64_t calls = 0;
  Seconds call{};                     ///< the time of its latest
  std::optional<std::uint64_t> seed;  ///< of its latest input, unless that was a check input
};

std::string debug_command(const campaign::Plan& plan, const campaign::PlannedCase& item,
                          const campaign::PlannedVariant& variant, const Trace& trace);

}  // namespace decodebench::runner
