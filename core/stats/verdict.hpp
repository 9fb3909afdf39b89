// From an estimate to a verdict. Reports, the store, gates and the tuner all get theirs here.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/records/run.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::stats {

enum class Verdict : std::uint8_t { faster, slower, same, inconclusive };
std::string_view name_of(Verdict verdict);

/// With fewer, every verdict is inconclusive.
inline constexpr std::int64_t fewest_replicates = 3;

struct Criteria {
  std::int64_t comparisons = 1;  ///< whose intervals must hold together
  double threshold_percent = 1;
  bool same_machine = true;  ///< otherwise nothing is conclusive
};

struct Speedup {
  Estimate estimate;
  Criteria criteria;
  double value = 1;
  std::optional<Interval> interval;
  Verdict verdict = Verdict::inconclusive;

  [[nodiscard]] bool is_change() const {
    return verdict == Verdict::faster || verdict == Verdict::slower;
  }
  [[nodiscard]] double improvement_percent() const { return stats::improvement_percent(value); }
  [[nodiscard]] std::optional<Interval> improvement_interval() const {
    if (!interval) return std::nullopt;
    return Interval{stats::improvement_percent(interval->low),
                    stats::improvement_percent(interval->high)};
  }
};

Speedup judge(const Estimate& estimate, const Criteria& criteria);

/// The estimate from medians, which a shared machine disturbs least; but the one from total times
/// where that contradicts it, as when a variant stalls now and then.
Estimate reconcile(const Estimate& by_median, const Estimate& by_total, const Criteria& criteria);
/// None if the two share no round.
std::optional<Estimate> paired_speedup(std::span<const Sample> baseline,
                                       std::span<const Sample> variant, const Criteria& criteria);
/// Of two results that were not measured in turn, each with its run. None unless both are `ok`.
std::optional<Estimate> unpaired_speedup(const RunRecord& old_run, const ResultRecord& before,
                                         const RunRecord& new_run, const ResultRecord& after,
                                         double drift, const Criteria& criteria);

/// A result against its case's baseline. None for the baseline, or unless both have times.
std::optional<Speedup> judge(const RunRecord& run, const CaseRecord& item,
                             const ResultRecord& result);

/// About how many replicates would give a verdict, if the estimate and its spread held. None if the
/// estimate lies so near the threshold that no practical number would.
std::optional<std::int64_t> replicates_to_settle(const Speedup& speedup);

/// The true change that one comparison with this much noise would call nine times in ten. The
/// estimate needs two replicates.
double smallest_change_percent(const Estimate& speedup, double threshold_percent);

}  // namespace decodebench::stats
