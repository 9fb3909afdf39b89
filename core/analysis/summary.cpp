#include "core/analysis/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/analysis/machines.hpp"
#include "core/base/text.hpp"
#include "core/stats/descriptive.hpp"

namespace decodebench::analysis {
namespace {

using stats::Estimate;
using stats::Speedup;
using stats::Verdict;

void add_time_figures(ResultSummary& summary, const ResultRecord& result, const CaseRecord& item) {
  if (const std::vector<double> seconds = stats::seconds_of(result.samples); !seconds.empty()) {
    const auto at = [&](double share) { return Seconds(stats::quantile(seconds, share)); };
    summary.quantiles = {at(0.25), at(0.75), at(0.95)};
    summary.deviation = Seconds(stats::deviation(seconds));
  }
  std::vector<double> device;
  std::map<std::string, std::vector<double>> metrics;
  for (const Sample& sample : result.samples) {
    if (sample.timing.device) device.push_back(sample.timing.device->count());
    for (const auto& [name, metric] : sample.timing.metrics) {
      metrics[name].push_back(metric.value);
      summary.metrics[name].unit = metric.unit;
    }
  }
  for (const auto& [name, values] : metrics) {
    summary.metrics[name].value = stats::median(values);
    summary.metric_means[name] = stats::mean(values);
  }
  if (!device.empty()) summary.device_median = Seconds(stats::median(device));
  if (!times_run_stage(item)) return;
  const double median = summary.times->median.count();
  if (item.flop) summary.flop_per_s = *item.flop / median;
  if (item.bytes) summary.bytes_per_s = *item.bytes / median;
  if (summary.bytes_per_s && result.peak_bytes_per_s)
    summary.share_of_peak = *summary.bytes_per_s / *result.peak_bytes_per_s;
  for (const auto& [name, amount] : item.amounts) summary.per_second[name] = amount / median;
}

ResultSummary summarise_result(ResultRecord result, const CaseRecord& item) {
  ResultSummary summary;
  std::set<std::int64_t> replicates;
  for (const Sample& sample : result.samples) {
    replicates.insert(sample.replicate);
    summary.throttled_samples += sample.timing.throttled() ? 1 : 0;
    summary.sliced_samples += sample.timing.sliced() ? 1 : 0;
  }
  summary.replicates = std::ssize(replicates);
  summary.times = stats::times_of(result);
  if (summary.times) add_time_figures(summary, result, item);
  std::map<std::string, std::vector<double>> cold;
  for (const ColdTime& time : result.cold) cold[time.stage].push_back(time.time.count());
  for (const auto& [stage, seconds] : cold) summary.cold_seconds[stage] = stats::median(seconds);
  summary.approximate = result.status == Status::ok && result.accuracy &&
                        result.accuracy->exact_error > item.fine_tolerance;
  summary.record = std::move(result);
  return summary;
}

void add_second_speedups(CaseSummary& item, const RunRecord& run) {
  item.second_baseline =
      find_value<std::string>(item.record.settings, second_baseline_key).value_or("");
  const ResultSummary* second = item.result_of(item.second_baseline);
  if (second == nullptr || !second->times) return;
  const stats::Criteria criteria{run.planned_comparisons, item.record.threshold_percent};
  for (ResultSummary& result : item.results) {
    if (!result.speedup || &result == second) continue;
    if (const auto estimate =
            stats::paired_speedup(second->record.samples, result.record.samples, criteria))
      result.second_speedup = stats::judge(*estimate, criteria);
  }
}

CaseSummary summarise_case(CaseRecord record, const RunRecord& run) {
  CaseSummary item;
  std::vector<std::optional<Speedup>> speedups;
  speedups.reserve(record.results.size());
  for (const ResultRecord& result : record.results)
    speedups.push_back(stats::judge(run, record, result));
  for (ResultRecord& result : std::exchange(record.results, {})) {
    if (result.baseline) item.baseline = result.variant;
    item.results.push_back(summarise_result(std::move(result), record));
    item.results.back().speedup = speedups[item.results.size() - 1];
  }
  const ResultSummary* baseline = item.result_of(item.baseline);
  for (ResultSummary& result : item.results) {
    if (!result.speedup || !run.is_measured()) continue;
    result.coarser = is_coarser(result.record, baseline->record, record.fine_tolerance);
    for (const auto& [name, median] : result.metrics) {
      if (name == "slices" || name == "throttled") continue;
      if (const auto ratio =
              stats::estimate_metric_ratio(baseline->record.samples, result.record.samples, name))
        result.metric_ratios[name] = stats::judge(*ratio, result.speedup->criteria);
    }
    result.total_speedup = std::exp(
        stats::estimate_total_speedup(baseline->record.samples, result.record.samples)->log_value);
  }
  item.record = std::move(record);
  add_second_speedups(item, run);
  return item;
}

/// Returns why the variant misses the target on this case, or an empty string if it meets it.
std::string target_miss_reason(const RunRecord& run, const CaseSummary& item,
                               const ResultSummary& result) {
  const Target& target = *run.target;
  const std::string& name = item.record.name;
  if (!item.record.is_finished()) return fmt::format("{} was not finished", name);
  if (result.record.status != Status::ok) {
    return fmt::format("its status on {} is {}", name, name_of(result.record.status));
  }
  if (!result.speedup) return fmt::format("{} has no time for {}", item.baseline, name);
  if (result.coarser && !target.allow_coarser) {
    return fmt::format(
        "on {} it is coarser than {}; 'allow_coarser: true' in the target accepts that", name,
        item.baseline);
  }
  const auto interval = result.speedup->improvement_interval();
  if (interval && interval->low < target.low_percent) {
    return fmt::format("on {} the interval starts at {:.1f}%", name, interval->low);
  }
  if (result.speedup->verdict == Verdict::inconclusive) {
    return fmt::format("{} is inconclusive", name);
  }
  if (result.total_speedup &&
      stats::improvement_percent(*result.total_speedup) < target.low_percent) {
    return fmt::format("on {} its calls together take {}", name,
                       format_time_change(stats::improvement_percent(*result.total_speedup)));
  }
  if (!run.is_measured()) return "nothing shows that its output was right";
  return "";
}

/// Returns whether the speedup of the summed times is beyond the threshold in a direction that the
/// mean's verdict denies.
bool contradicts(const Speedup& mean, double total) {
  const double limit = 1 + mean.criteria.threshold_percent / 100;
  return mean.verdict != Verdict::inconclusive &&
         ((total > limit && mean.verdict != Verdict::faster) ||
          (total < 1 / limit && mean.verdict != Verdict::slower));
}

Overall summarise_variant(const std::string& variant, const Summary& summary,
                          std::span<const CaseSummary> cases) {
  Overall overall;
  overall.variant = variant;
  std::vector<Estimate> estimates;
  double threshold = 0;
  Seconds paired_time{};
  // If any case times the run stage, only such cases count towards the mean. Otherwise microseconds
  // of planning could outweigh the calls that they speed up.
  const bool run_stage_only = std::ranges::any_of(cases, [](const CaseSummary& item) {
    return times_run_stage(item.record) && item.record.stopped_by != Stop::skipped;
  });
  for (const CaseSummary& item : cases) {
    const ResultSummary* result = item.result_of(variant);
    if (result == nullptr || item.record.stopped_by == Stop::skipped) continue;
    overall.baseline = item.baseline;
    ++overall.cases;
    overall.failures += is_failure(result->record.status) ? 1 : 0;
    const auto is_faster = [](const std::optional<Speedup>& speedup) {
      return speedup && speedup->verdict == Verdict::faster;
    };
    overall.declined += item.record.stopped_by == Stop::declined ? 1 : 0;
    overall.right += result->record.status == Status::ok ? 1 : 0;
    overall.faster += is_faster(result->speedup) ? 1 : 0;
    overall.faster_than_second += is_faster(result->second_speedup) ? 1 : 0;
    overall.coarser += result->coarser ? 1 : 0;
    if (summary.run.target && overall.target_reason.empty()) {
      overall.target_reason = target_miss_reason(summary.run, item, *result);
    }
    const ResultSummary* baseline = item.result_of(item.baseline);
    if (!result->speedup || !result->times || !baseline->times) continue;
    overall.slower += result->speedup->verdict == Verdict::slower ? 1 : 0;
    if (run_stage_only && !times_run_stage(item.record)) continue;
    overall.weighted_time += item.record.weight * result->times->median;
    overall.baseline_weighted_time += item.record.weight * baseline->times->median;
    paired_time += item.record.weight * baseline->times->median / result->speedup->value;
    threshold = std::max(threshold, item.record.threshold_percent);
    estimates.push_back(result->speedup->estimate);
  }
  overall.compared = estimates.size();
  if (!estimates.empty() && overall.failures == 0) {
    overall.speedup = stats::judge(stats::geometric_mean(estimates),
                                   {summary.run.planned_comparisons, threshold});
    const double total = overall.baseline_weighted_time / paired_time;
    if (contradicts(*overall.speedup, total)) {
      overall.conflicting_total = total;
      overall.speedup->verdict = Verdict::inconclusive;
    }
  }
  if (summary.run.target) {
    if (overall.cases == 0) overall.target_reason = "no case was measured";
    const RunRecord& run = summary.run;
    if (run.measured().sharding && !run.is_shard() && !run.is_complete())
      overall.target_reason = "shards are missing";
    overall.target_met = overall.target_reason.empty();
  }
  return overall;
}

Total total_of(const std::string& variant, const Summary& summary) {
  Total total{.variant = variant};
  double flop = 0;
  bool all_have_flop = true;
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(variant);
    if (result == nullptr || item.record.stopped_by == Stop::skipped) continue;
    ++total.cases;
    if (const std::optional<TaskRecord>& task = result->record.task) {
      total.trials += task->trials;
      total.terminated += task->terminated ? 1 : 0;
    }
    result = item.effective_result(result);
    if (!result->times) continue;
    ++total.timed;
    total.weighted_time += item.record.weight * result->times->median;
    flop += item.record.weight * item.record.flop.value_or(0);
    all_have_flop = all_have_flop && result->flop_per_s;
  }
  if (all_have_flop && flop > 0) total.flop_per_s = flop / total.weighted_time.count();
  return total;
}

}  // namespace

std::optional<Seconds> ResultSummary::cold(const std::string& stage) const {
  const auto found = cold_seconds.find(stage);
  return found == cold_seconds.end() ? std::nullopt : std::optional(Seconds(found->second));
}

std::optional<Seconds> ResultSummary::set_up() const {
  if (!cold("prepare")) return std::nullopt;
  return cold("load").value_or(Seconds{}) + cold("plan").value_or(Seconds{}) + *cold("prepare");
}

const ResultSummary* CaseSummary::result_of(const std::string& variant) const {
  const auto found = std::ranges::find_if(
      results, [&](const ResultSummary& result) { return result.record.variant == variant; });
  return found == results.end() ? nullptr : &*found;
}

const ResultSummary* CaseSummary::effective_result(const ResultSummary* result) const {
  const bool rejected = result->record.task && result->record.task->believed == false;
  return rejected && result_of(baseline) != nullptr ? result_of(baseline) : result;
}

bool Summary::is_weighted() const {
  return std::ranges::any_of(cases,
                             [](const CaseSummary& item) { return item.record.weight != 1; });
}

bool Summary::has_failure() const {
  return std::ranges::any_of(cases, [](const CaseSummary& item) {
    return std::ranges::any_of(
        item.results, [](const ResultSummary& result) { return is_failure(result.record.status); });
  });
}

bool is_coarser(const ResultRecord& result, const ResultRecord& other, double fine_tolerance) {
  const Accuracy accuracy = result.accuracy.value_or(Accuracy{});
  const Accuracy other_accuracy = other.accuracy.value_or(Accuracy{});
  // Two roundings of one approximation differ too, so allow 12% more error, which is 1 dB.
  if (accuracy.exact_error && other_accuracy.exact_error)
    return *accuracy.exact_error > fine_tolerance &&
           *accuracy.exact_error > 1.12 * *other_accuracy.exact_error;
  // Without the exact answer, any difference in how the two computed must count as coarser.
  return result.used != other.used || result.precision != other.precision ||
         accuracy.error > std::max(accuracy.tolerance, 1.12 * other_accuracy.error);
}

bool times_run_stage(const CaseRecord& item) {
  return find_value<std::string>(item.settings, "stage").value_or("run") == "run";
}

Summary summarise(RunRecord run) {
  Summary summary;
  summary.device_cautions = run.device_cautions();
  std::string baseline;
  std::vector<std::string> variants;
  for (CaseRecord& record : std::exchange(run.cases, {})) {
    for (const ResultRecord& result : record.results) {
      if (result.baseline) baseline = result.variant;
      if (!result.baseline && std::ranges::count(variants, result.variant) == 0) {
        variants.push_back(result.variant);
      }
    }
    summary.cases.push_back(summarise_case(std::move(record), run));
  }
  summary.run = std::move(run);
  if (summary.run.is_measured()) summary.machines = group_by_machine(summary.cases);
  if (!baseline.empty()) summary.totals.push_back(total_of(baseline, summary));
  for (const std::string& variant : variants) {
    // A mean over the tasks that happened to be raced would say nothing of a tuning.
    if (summary.run.as_tuning() == nullptr)
      summary.overall.push_back(summarise_variant(variant, summary, summary.cases));
    summary.totals.push_back(total_of(variant, summary));
    for (MachineGroup& group : summary.machines) {
      group.overall.push_back(summarise_variant(
          variant, summary, std::span(summary.cases).subspan(group.first, group.count)));
    }
  }
  return summary;
}

}  // namespace decodebench::analysis
