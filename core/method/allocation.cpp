#include "core/method/allocation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/method/rules.hpp"
#include "core/stats/verdict.hpp"

namespace decodebench::method {
namespace {

/// Estimates the speedup of each variant that has times beside the baseline's.
std::vector<stats::Estimate> speedups_in(const CaseRecord& record,
                                         const stats::Criteria& criteria) {
  std::vector<stats::Estimate> estimates;
  const ResultRecord& baseline = *record.baseline();
  for (const ResultRecord& result : record.results) {
    if (result.baseline || result.status != Status::ok || baseline.status != Status::ok) continue;
    if (const auto estimate = stats::paired_speedup(baseline.samples, result.samples, criteria))
      estimates.push_back(*estimate);
  }
  return estimates;
}

}  // namespace

std::optional<Stop> reason_to_settle(const CaseRecord& record, const campaign::Settings& settings,
                                     std::int64_t comparisons) {
  if (record.progress.replicates < least_replicates(settings)) return std::nullopt;
  if (settings.iterations) return Stop::iterations;
  // Looking after every replicate gives chance many tries. So a verdict ends the measuring only if
  // it would also hold among ten times as many comparisons.
  const stats::Criteria strict{10 * comparisons, settings.threshold_percent};
  const std::vector<stats::Estimate> estimates = speedups_in(record, strict);
  if (settings.replicates || estimates.empty()) return Stop::replicates;
  const auto is_decided = [&](const stats::Estimate& estimate) {
    return stats::judge(estimate, strict).verdict != stats::Verdict::inconclusive;
  };
  if (std::ranges::all_of(estimates, is_decided)) return Stop::verdict;
  const auto is_precise = [&](const stats::Estimate& estimate) {
    const std::optional<stats::Interval> interval = stats::interval_of(estimate, comparisons);
    return interval && stats::half_width_percent(*interval) < settings.precision_percent;
  };
  if (std::ranges::all_of(estimates, is_precise)) return Stop::precision;
  return std::nullopt;
}

double plausible_change(const CaseRecord& record) {
  double largest = 0;
  for (const stats::Estimate& estimate : speedups_in(record, {}))
    largest = std::max(largest, std::abs(estimate.log_value) + 2 * estimate.standard_error);
  return largest;
}

std::vector<std::size_t> most_doubtful(std::span<const double> plausible_changes) {
  std::vector<std::size_t> chosen(plausible_changes.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](std::size_t index) { return plausible_changes[index]; });
  chosen.resize((chosen.size() + 3) / 4);
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace decodebench::method
