// Turns each case whose commands are benchmark suites into one case for each benchmark.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::suites {

/// Lists the suites of a plan of commands, and then applies its pending filters. Benchmarks are
/// matched between the variants by name. Throws an InputError if a case mixes suites with other
/// commands, and a VariantError if none of its suites can be listed.
void expand_suites(campaign::Plan& plan);

}  // namespace decodebench::suites
