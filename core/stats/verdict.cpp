#include "core/stats/verdict.hpp"

#include <array>
#include <cmath>

namespace decodebench::stats {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"faster", "slower", "same", "inconclusive"};
  return names.at(static_cast<std::size_t>(verdict));
}

Verdict judge(const Estimate& speedup, std::int64_t comparisons, double threshold_percent) {
  const std::optional<Interval> interval = interval_of(speedup, comparisons);
  if (!interval || speedup.replicates < fewest_replicates) return Verdict::inconclusive;
  // The same factor to either side, so that swapping the two variants mirrors the verdict.
  const double upper = 1 + threshold_percent / 100;
  const double lower = 1 / upper;
  if (interval->low > upper) return Verdict::faster;
  if (interval->high < lower) return Verdict::slower;
  if (interval->low >= lower && interval->high <= upper) return Verdict::same;
  return Verdict::inconclusive;
}

std::optional<std::int64_t> replicates_to_settle(const Estimate& speedup, std::int64_t comparisons,
                                                 double threshold_percent) {
  constexpr std::int64_t most = 10000;
  const double spread = speedup.standard_error * std::sqrt(speedup.replicates);
  for (std::int64_t count = speedup.replicates + 1; count <= most; count += 1 + count / 10) {
    const Estimate projected{.log_value = speedup.log_value,
                             .standard_error = spread / std::sqrt(count),
                             .degrees_of_freedom = static_cast<double>(count - 1),
                             .replicates = count};
    if (judge(projected, comparisons, threshold_percent) != Verdict::inconclusive) return count;
  }
  return std::nullopt;
}

double smallest_change_percent(const Estimate& speedup, double threshold_percent) {
  const double errors =
      upper_t(speedup.degrees_of_freedom, 0.025) + upper_t(speedup.degrees_of_freedom, 0.1);
  return (100 + threshold_percent) * std::exp(errors * speedup.standard_error) - 100;
}

}  // namespace decodebench::stats
