// Turns a profiler's counts of call stacks into the time of one call, as pure functions.
#pragma once

#include "core/base/units.hpp"
#include "core/base/value.hpp"

namespace decodebench::profile {

double total_of(const Numbers& counts);

/// Removes the samples that belong to a program's start. `brief` is a profile of the same program
/// doing almost no work. Each function loses as many samples as it has there, and all of them if
/// little would be left.
Numbers without_start(const Numbers& full, const Numbers& brief);

/// Scales the counts so that they add up to `call`. Beyond the heaviest stacks, only the innermost
/// function is kept, so the profile stays small and every function keeps its time.
Numbers share_out(const Numbers& counts, Seconds call);

}  // namespace decodebench::profile
