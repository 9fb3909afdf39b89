// From an interval to a verdict.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/stats/interval.hpp"

namespace decodebench::stats {

enum class Verdict : std::uint8_t { faster, slower, same, inconclusive };
std::string_view name_of(Verdict verdict);

/// With fewer, every verdict is inconclusive.
inline constexpr std::int64_t fewest_replicates = 3;

Verdict judge(const Estimate& speedup, std::int64_t comparisons, double threshold_percent);

/// About how many replicates would give a verdict, if the estimate and its spread held. None if the
/// estimate lies so near the threshold that no practical number would.
std::optional<std::int64_t> replicates_to_settle(const Estimate& speedup, std::int64_t comparisons,
                                                 double threshold_percent);

/// The true change that one comparison with this much noise would call nine times in ten. The
/// estimate needs two replicates.
double smallest_change_percent(const Estimate& speedup, double threshold_percent);

}  // namespace decodebench::stats
