// Writes the `decodebench debug` command that reproduces a failure.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::workers {

/// What a worker had done when it failed.
struct CallHistory {
  std::int64_t calls = 0;
  Seconds call{};  ///< the time of its latest call
  std::optional<std::uint64_t>
      seed;                     ///< the seed of its latest input, unless that was a check input
  std::string hard_input = {};  ///< the kind of its latest input, if that was a hard one
};

/// Returns the arguments of `decodebench debug` that repeat the calls, without the variant's
/// environment variables.
std::vector<std::string> debug_arguments(const campaign::Plan& plan,
                                         const campaign::PlannedCase& item,
                                         const campaign::PlannedVariant& variant,
                                         const CallHistory& history);

/// Returns the whole command line for a shell, with `--check` and the environment variables.
std::string debug_command(const campaign::Plan& plan, const campaign::PlannedCase& item,
                          const campaign::PlannedVariant& variant, const CallHistory& history);

}  // namespace decodebench::workers
