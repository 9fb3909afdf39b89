#include "core/stats/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace decodebench::stats {
namespace {

std::vector<Sample> without_core_wait(std::span<const Sample> samples) {
  std::vector<Sample> adjusted;
  for (const Sample& sample : samples) {
    const Seconds wait(sample.timing.metric(core_wait_metric).value_or(0));
    adjusted.push_back({.replicate = sample.replicate,
                        .round = sample.round,
                        .timing = {sample.timing.wall - wait}});
  }
  return adjusted;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"faster", "slower", "same", "inconclusive"};
  return names.at(static_cast<std::size_t>(verdict));
}

Speedup judge(const Estimate& estimate, const Criteria& criteria) {
  Speedup speedup{estimate, criteria, std::exp(estimate.log_value),
                  interval_of(estimate, criteria.comparisons)};
  if (!speedup.interval || estimate.replicates < min_replicates || !criteria.same_machine)
    return speedup;
  // The threshold is the same factor on both sides, so swapping the variants mirrors the verdict.
  const double upper = 1 + criteria.threshold_percent / 100;
  const double lower = 1 / upper;
  const auto [low, high] = *speedup.interval;
  if (low > upper) speedup.verdict = Verdict::faster;
  if (high < lower) speedup.verdict = Verdict::slower;
  if (low >= lower && high <= upper) speedup.verdict = Verdict::same;
  return speedup;
}

Estimate reconcile(const Estimate& by_median, const Estimate& by_total, const Criteria& criteria) {
  const Speedup median = judge(by_median, criteria);
  const Speedup total = judge(by_total, criteria);
  const double gap = std::abs(by_total.log_value - by_median.log_value);
  const bool opposite_sign = median.is_change() && by_total.log_value * by_median.log_value <= 0;
  const bool far_from_same = median.verdict == Verdict::same && gap > std::log(1.25);
  const bool disjoint =
      gap > std::log(1.05) && median.interval && total.interval &&
      (total.interval->high < median.interval->low || total.interval->low > median.interval->high);
  if (!opposite_sign && !far_from_same && !disjoint) return by_median;
  Estimate estimate = by_total;
  estimate.overruled_median = by_median.log_value;
  return estimate;
}

std::optional<Estimate> paired_speedup(std::span<const Sample> baseline,
                                       std::span<const Sample> variant, const Criteria& criteria) {
  const std::optional<Estimate> by_median = estimate_speedup(baseline, variant);
  if (!by_median) return std::nullopt;
  Estimate estimate =
      reconcile(*by_median, estimate_total_speedup(baseline, variant).value(), criteria);
  if (!variant.front().timing.metric(core_wait_metric)) return estimate;
  // Widen the interval to include the speedup that would remain without the waiting for a core.
  const auto estimator = estimate.overruled_median ? estimate_total_speedup : estimate_speedup;
  const Estimate without_wait =
      estimator(without_core_wait(baseline), without_core_wait(variant)).value();
  const double gap = std::abs(without_wait.log_value - estimate.log_value);
  estimate.core_wait = gap + std::min(gap, 2 * without_wait.standard_error);
  return estimate;
}

std::optional<Estimate> unpaired_speedup(const RunRecord& old_run, const ResultRecord& before,
                                         const RunRecord& new_run, const ResultRecord& after,
                                         double drift, const Criteria& criteria) {
  if (before.status != Status::ok || after.status != Status::ok) return std::nullopt;
  const std::optional<Estimate> old_time = estimate_median_time(before, old_run.is_measured());
  const std::optional<Estimate> new_time = estimate_median_time(after, new_run.is_measured());
  if (!old_time || !new_time) return std::nullopt;
  return reconcile(quotient(*old_time, *new_time, drift),
                   quotient(estimate_mean_time(before, old_run.is_measured()).value(),
                            estimate_mean_time(after, new_run.is_measured()).value(), drift),
                   criteria);
}

// Old runs are judged by today's rules. A verdict depends on the runs and cases that are asked for,
// so it cannot be stored, and method 1 differs only in not holding medians against total times.
std::optional<Speedup> judge(const RunRecord& run, const CaseRecord& item,
                             const ResultRecord& result) {
  const ResultRecord* baseline = item.baseline();
  if (baseline == nullptr || result.baseline || baseline->status != Status::ok ||
      result.status != Status::ok)
    return std::nullopt;
  const Criteria criteria{run.planned_comparisons, item.threshold_percent};
  const std::optional<Estimate> estimate =
      run.is_measured()
          ? paired_speedup(baseline->samples, result.samples, criteria)
          : unpaired_speedup(run, *baseline, run, result, default_time_drift, criteria);
  return estimate ? std::optional(judge(*estimate, criteria)) : std::nullopt;
}

std::optional<std::int64_t> replicates_for_verdict(const Speedup& speedup) {
  constexpr std::int64_t max_replicates = 10000;
  const Estimate& current = speedup.estimate;
  const double spread = current.standard_error * std::sqrt(current.replicates);
  for (std::int64_t count = current.replicates + 1; count <= max_replicates;
       count += 1 + count / 10) {
    const Estimate projected{.log_value = current.log_value,
                             .standard_error = spread / std::sqrt(count),
                             .degrees_of_freedom = static_cast<double>(count - 1),
                             .replicates = count};
    if (judge(projected, speedup.criteria).verdict != Verdict::inconclusive) return count;
  }
  return std::nullopt;
}

double smallest_change_percent(const Estimate& speedup, double threshold_percent) {
  const double standard_errors =
      t_critical(speedup.degrees_of_freedom, 0.025) + t_critical(speedup.degrees_of_freedom, 0.1);
  return (100 + threshold_percent) * std::exp(standard_errors * speedup.standard_error) - 100;
}

}  // namespace decodebench::stats
