#include "core/stats/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace decodebench::stats {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"faster", "slower", "same", "inconclusive"};
  return names.at(static_cast<std::size_t>(verdict));
}

Speedup judge(const Estimate& estimate, const Criteria& criteria) {
  Speedup speedup{estimate, criteria, std::exp(estimate.log_value),
                  interval_of(estimate, criteria.comparisons)};
  if (!speedup.interval || estimate.replicates < fewest_replicates || !criteria.same_machine)
    return speedup;
  // The same factor to either side, so that swapping the two variants mirrors the verdict.
  const double upper = 1 + criteria.threshold_percent / 100;
  const double lower = 1 / upper;
  const auto [low, high] = *speedup.interval;
  if (low > upper) speedup.verdict = Verdict::faster;
  if (high < lower) speedup.verdict = Verdict::slower;
  if (low >= lower && high <= upper) speedup.verdict = Verdict::same;
  return speedup;
}

std::optional<Speedup> judge(const RunRecord& run, const CaseRecord& item,
                             const ResultRecord& result) {
  const auto baseline = std::ranges::find(item.results, true, &ResultRecord::baseline);
  if (baseline == item.results.end() || result.baseline) return std::nullopt;
  const std::optional<Estimate> estimate = estimate_speedup(*baseline, result, run.measured_here());
  if (!estimate) return std::nullopt;
  return judge(*estimate, {run.planned_comparisons, item.threshold_percent});
}

std::optional<std::int64_t> replicates_to_settle(const Speedup& speedup) {
  constexpr std::int64_t most = 10000;
  const Estimate& now = speedup.estimate;
  const double spread = now.standard_error * std::sqrt(now.replicates);
  for (std::int64_t count = now.replicates + 1; count <= most; count += 1 + count / 10) {
    const Estimate projected{.log_value = now.log_value,
                             .standard_error = spread / std::sqrt(count),
                             .degrees_of_freedom = static_cast<double>(count - 1),
                             .replicates = count};
    if (judge(projected, speedup.criteria).verdict != Verdict::inconclusive) return count;
  }
  return std::nullopt;
}

double smallest_change_percent(const Estimate& speedup, double threshold_percent) {
  const double errors =
      upper_t(speedup.degrees_of_freedom, 0.025) + upper_t(speedup.degrees_of_freedom, 0.1);
  return (100 + threshold_percent) * std::exp(errors * speedup.standard_error) - 100;
}

}  // namespace decodebench::stats
