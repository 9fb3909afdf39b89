// An estimate, judged and put into words.
#pragma once

#include <optional>
#include <string>

#include "core/stats/verdict.hpp"

namespace decodebench::reports {

using stats::Speedup;

/// For an inconclusive verdict: why, and what would settle it. Otherwise empty.
std::string reason_text(const Speedup& speedup);
/// "1.54x", with a third decimal near 1.
std::string ratio_text(double value);
/// "[1.46, 1.63]", or nothing.
std::string interval_text(const Speedup& speedup);
/// "faster (35.2% less time)". Without a verdict of change the figure is left out, unless it is all
/// that the data will ever give.
std::string verdict_text(const Speedup& speedup, bool paired);

}  // namespace decodebench::reports
