// The `reason` field of the JSON. Programs may read it, so its wording is fixed; people get the
// words of views/advice.hpp.
#pragma once

#include "core/stats/verdict.hpp"

namespace decodebench::reports {

/// Says why a verdict is inconclusive and what would settle it. Empty for any other verdict.
std::string inconclusive_reason(const stats::Speedup& speedup);

}  // namespace decodebench::reports
