// Decides whether a race's variants are so far apart that measuring can end early.
#pragma once

#include <optional>
#include <span>

#include "core/records/run.hpp"
#include "core/stats/verdict.hpp"

namespace decodebench::method {

/// What the gaps between a race's variants say about how much more measuring it needs.
enum class Gap : std::uint8_t {
  small,    ///< Some variants are close, or one's total time disagrees with its median.
  large,    ///< All are far apart, so short replicates will do.
  measured  ///< Every interval is narrow beside its gap, so the race may stop.
};

/// Judges the gaps from each challenger to the baseline, to the other challengers and to the
/// target. Each span holds one variant's samples, in the order in which they were taken.
Gap judge_gaps(std::span<const Sample> baseline,
               std::span<const std::span<const Sample>> challengers,
               const stats::Criteria& criteria, const std::optional<Target>& target);

}  // namespace decodebench::method
