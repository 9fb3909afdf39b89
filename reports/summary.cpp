#include "reports/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "core/stats/descriptive.hpp"

namespace decodebench::reports {
namespace {

using stats::Estimate;
using stats::Verdict;

Times times_of(const ResultRecord& result, const CaseRecord& item) {
  const std::vector<double> seconds = stats::seconds_of(result.samples);
  Times times;
  times.median = Seconds(stats::median(seconds));
  times.mean = Seconds(stats::mean(seconds));
  times.p95 = Seconds(stats::quantile(seconds, 0.95));
  times.min = Seconds(std::ranges::min(seconds));
  times.max = Seconds(std::ranges::max(seconds));
  std::vector<double> device;
  for (const Sample& sample : result.samples) {
    if (sample.timing.device) device.push_back(sample.timing.device->count());
  }
  if (!device.empty()) times.device_median = Seconds(stats::median(device));
  const bool timed_run = find_value<std::string>(item.settings, "stage").value_or("run") == "run";
  if (item.flop && timed_run) times.flop_per_s = *item.flop / times.median.count();
  return times;
}

std::string why_inconclusive(const Estimate& estimate, std::int64_t comparisons, double threshold) {
  if (estimate.replicates < stats::fewest_replicates) {
    return fmt::format("only {}; a verdict needs {}, so raise iterations or replicates",
                       count_of(static_cast<std::size_t>(estimate.replicates), "replicate"),
                       stats::fewest_replicates);
  }
  if (const auto needed = stats::replicates_to_settle(estimate, comparisons, threshold)) {
    return fmt::format(
        "the interval crosses the {}% threshold; about {} replicates, not {}, should "
        "settle it (raise time_budget, or both replicates and iterations)",
        threshold, *needed, estimate.replicates);
  }
  return fmt::format("the change is too near the {}% threshold to call; change threshold_percent",
                     threshold);
}

Speedup speedup_of(const Estimate& estimate, std::int64_t comparisons, double threshold) {
  Speedup speedup;
  speedup.value = std::exp(estimate.log_value);
  speedup.interval = stats::interval_of(estimate, comparisons);
  speedup.improvement_percent = stats::improvement_percent(speedup.value);
  if (speedup.interval) {
    speedup.improvement_interval = {stats::improvement_percent(speedup.interval->low),
                                    stats::improvement_percent(speedup.interval->high)};
  }
  speedup.verdict = stats::judge(estimate, comparisons, threshold);
  if (speedup.verdict == Verdict::inconclusive) {
    speedup.reason = why_inconclusive(estimate, comparisons, threshold);
  }
  speedup.replicates = estimate.replicates;
  return speedup;
}

std::optional<Estimate> estimate_of(const ResultRecord& baseline, const ResultRecord& result) {
  if (baseline.status != Status::ok || result.status != Status::ok) return std::nullopt;
  return stats::estimate_speedup(baseline.samples, result.samples);
}

ResultSummary summarise_result(ResultRecord result, const CaseRecord& item) {
  ResultSummary summary;
  std::set<std::int64_t> replicates;
  for (const Sample& sample : result.samples) {
    replicates.insert(sample.replicate);
    summary.throttled_samples += sample.timing.throttled ? 1 : 0;
  }
  summary.replicates = std::ssize(replicates);
  if (result.status == Status::ok && !result.samples.empty())
    summary.times = times_of(result, item);
  std::map<std::string, std::vector<double>> cold;
  for (const ColdTime& time : result.cold) cold[time.stage].push_back(time.time.count());
  for (const auto& [stage, seconds] : cold) summary.cold_seconds[stage] = stats::median(seconds);
  summary.approximate = result.status == Status::ok && result.accuracy &&
                        result.accuracy->exact_error > item.fine_tolerance;
  summary.record = std::move(result);
  return summary;
}

const ResultSummary* result_of(const CaseSummary& item, const std::string& variant) {
  const auto found = std::ranges::find_if(
      item.results, [&](const ResultSummary& result) { return result.record.variant == variant; });
  return found == item.results.end() ? nullptr : &*found;
}

CaseSummary summarise_case(CaseRecord record, std::int64_t comparisons) {
  CaseSummary item;
  for (ResultRecord& result : std::exchange(record.results, {})) {
    if (result.baseline) item.baseline = result.variant;
    item.results.push_back(summarise_result(std::move(result), record));
  }
  const ResultSummary* baseline = result_of(item, item.baseline);
  for (ResultSummary& result : item.results) {
    if (baseline == nullptr || &result == baseline) continue;
    const std::optional<Estimate> estimate = estimate_of(baseline->record, result.record);
    if (!estimate) continue;
    result.speedup = speedup_of(*estimate, comparisons, record.threshold_percent);
    // Two roundings of one approximation differ too; 12% more error is 1 dB.
    const std::optional<double> ours = result.record.accuracy.value_or(Accuracy{}).exact_error;
    const std::optional<double> theirs = baseline->record.accuracy.value_or(Accuracy{}).exact_error;
    // Without the exact answer, any difference in how they computed must be taken for the worse.
    result.coarser = ours && theirs ? result.approximate && *ours > 1.12 * *theirs
                                    : result.record.used != baseline->record.used ||
                                          result.record.precision != baseline->record.precision;
  }
  item.record = std::move(record);
  return item;
}

/// Why this case keeps the variant from the target; empty if it does not.
std::string target_obstacle(const Target& target, const CaseSummary& item,
                            const ResultSummary& result) {
  const std::string& name = item.record.name;
  if (item.record.stopped_by.empty()) return fmt::format("{} was not finished", name);
  if (result.record.status != Status::ok) {
    return fmt::format("its status on {} is {}", name, name_of(result.record.status));
  }
  if (!result.speedup) return fmt::format("{} has no time for {}", item.baseline, name);
  if (result.coarser && !target.allow_coarser) {
    return fmt::format(
        "on {} it is coarser than {}; 'allow_coarser: true' in the target accepts that", name,
        item.baseline);
  }
  const auto& interval = result.speedup->improvement_interval;
  if (interval && interval->low < target.low_percent) {
    return fmt::format("on {} the interval starts at {:.1f}%", name, interval->low);
  }
  if (result.speedup->verdict == Verdict::inconclusive) {
    return fmt::format("{} is inconclusive", name);
  }
  return "";
}

Overall summarise_variant(const std::string& variant, const Summary& summary) {
  Overall overall;
  overall.variant = variant;
  std::vector<Estimate> estimates;
  double threshold = 0;
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = result_of(item, variant);
    if (result == nullptr || item.record.stopped_by == "skipped") continue;
    overall.baseline = item.baseline;
    ++overall.cases;
    overall.failures += is_failure(result->record.status) ? 1 : 0;
    overall.coarser += result->coarser ? 1 : 0;
    if (summary.run.target && overall.target_reason.empty()) {
      overall.target_reason = target_obstacle(*summary.run.target, item, *result);
    }
    const ResultSummary* baseline = result_of(item, item.baseline);
    if (!result->speedup || !result->times || !baseline->times) continue;
    overall.slower += result->speedup->verdict == Verdict::slower ? 1 : 0;
    overall.weighted_time += item.record.weight * result->times->median;
    overall.baseline_weighted_time += item.record.weight * baseline->times->median;
    threshold = std::max(threshold, item.record.threshold_percent);
    estimates.push_back(estimate_of(baseline->record, result->record).value_or(Estimate{}));
  }
  overall.compared = estimates.size();
  if (!estimates.empty() && overall.failures == 0) {
    overall.speedup =
        speedup_of(stats::geometric_mean(estimates), summary.run.planned_comparisons, threshold);
  }
  if (summary.run.target) {
    if (overall.cases == 0) overall.target_reason = "no case was measured";
    overall.target_met = overall.target_reason.empty();
  }
  return overall;
}

}  // namespace

bool Summary::has_failure() const {
  return std::ranges::any_of(cases, [](const CaseSummary& item) {
    return std::ranges::any_of(
        item.results, [](const ResultSummary& result) { return is_failure(result.record.status); });
  });
}

Summary summarise(RunRecord run) {
  Summary summary;
  std::vector<std::string> variants;
  for (CaseRecord& record : std::exchange(run.cases, {})) {
    for (const ResultRecord& result : record.results) {
      if (!result.baseline && std::ranges::count(variants, result.variant) == 0) {
        variants.push_back(result.variant);
      }
    }
    summary.cases.push_back(summarise_case(std::move(record), run.planned_comparisons));
  }
  summary.run = std::move(run);
  for (const std::string& variant : variants) {
    summary.overall.push_back(summarise_variant(variant, summary));
  }
  return summary;
}

}  // namespace decodebench::reports
