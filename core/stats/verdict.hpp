// Turns estimates into the verdicts that reports, the store, gates and the tuner all use.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/records/run.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::stats {

enum class Verdict : std::uint8_t { faster, slower, same, inconclusive };
std::string_view name_of(Verdict verdict);

/// The number of replicates below which every verdict is inconclusive.
inline constexpr std::int64_t min_replicates = 3;

struct Criteria {
  std::int64_t comparisons = 1;  ///< The number of intervals that must hold together.
  double threshold_percent = 1;
  bool same_machine = true;  ///< Times from different machines are always inconclusive.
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

/// Returns the estimate from medians, which a shared machine disturbs least. If the total times
/// contradict it, as when a variant stalls now and then, returns the estimate from the totals.
Estimate reconcile(const Estimate& by_median, const Estimate& by_total, const Criteria& criteria);
/// Estimates the speedup from paired samples. Returns nullopt if the two share no round.
std::optional<Estimate> paired_speedup(std::span<const Sample> baseline,
                                       std::span<const Sample> variant, const Criteria& criteria);
/// Estimates the speedup between two unpaired results. Returns nullopt unless both are `ok`.
std::optional<Estimate> unpaired_speedup(const RunRecord& old_run, const ResultRecord& before,
                                         const RunRecord& new_run, const ResultRecord& after,
                                         double drift, const Criteria& criteria);

/// Judges a result against its case's baseline. Returns nullopt for the baseline itself, or unless
/// both have times.
std::optional<Speedup> judge(const RunRecord& run, const CaseRecord& item,
                             const ResultRecord& result);

/// Predicts how many replicates would give a verdict if the estimate and its spread stayed the
/// same. Returns nullopt if the estimate is so near the threshold that no practical number would.
std::optional<std::int64_t> replicates_for_verdict(const Speedup& speedup);

/// Returns the smallest true change that one comparison with this much noise would detect nine
/// times in ten. The estimate needs at least two replicates.
double smallest_change_percent(const Estimate& speedup, double threshold_percent);

}  // namespace decodebench::stats
