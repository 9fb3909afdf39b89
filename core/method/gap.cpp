#include "core/method/gap.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/stats/descriptive.hpp"

namespace decodebench::method {
namespace {

using Challengers = std::span<const std::span<const Sample>>;

// All of these are logarithms of ratios, which are close to fractions.
constexpr double least_large_gap = 0.08;
constexpr double half_width_per_gap = 0.25;
constexpr double widest_half_width = 0.1;
/// The total times may differ from the medians by this much, even where the interval is narrower.
constexpr double usual_skew = 0.05;
constexpr std::int64_t replicates_to_judge_stalls = 4;

/// Counts the replicates that have nearly as many samples as the longest.
std::int64_t long_replicates_in(std::span<const Sample> samples) {
  std::map<std::int64_t, std::int64_t> lengths;
  std::int64_t longest = 0;
  for (const Sample& sample : samples) longest = std::max(longest, ++lengths[sample.replicate]);
  return std::ranges::count_if(
      lengths, [&](const auto& length) { return 10 * length.second >= 9 * longest; });
}

/// Whether the untimed work around some call, which includes a Python function's warm-up calls,
/// stalled for long enough to change the total if it had been timed.
bool stalled_off_the_clock(std::span<const Sample> samples) {
  constexpr Seconds longest_hiccup = std::chrono::milliseconds(50);
  std::vector<double> untimed;
  Seconds timed{};
  for (const Sample& sample : samples) {
    untimed.push_back(sample.timing.untimed.count() * static_cast<double>(sample.calls));
    timed += sample.timing.wall * static_cast<double>(sample.calls);
  }
  const double usual = stats::median(untimed);
  Seconds stalled{};
  for (const double time : untimed) {
    if (time > 3 * usual + longest_hiccup.count()) stalled += Seconds(time - usual);
  }
  return stalled > half_width_per_gap * timed;
}

/// Returns the distance from one speedup to the nearest figure that it must be told apart from.
double gap_of(std::size_t index, std::span<const stats::Estimate> speedups,
              const stats::Criteria& criteria, const std::optional<Target>& target) {
  const double own = speedups[index].log_value;
  double gap = std::abs(own) - std::log1p(criteria.threshold_percent / 100);
  for (std::size_t other = 0; other < speedups.size(); ++other) {
    if (other != index) gap = std::min(gap, std::abs(own - speedups[other].log_value));
  }
  if (target) gap = std::min(gap, std::abs(own + std::log1p(-target->low_percent / 100)));
  return gap;
}

Gap judge_samples(std::span<const Sample> baseline, Challengers challengers,
                  const stats::Criteria& criteria, const std::optional<Target>& target) {
  std::vector<stats::Estimate> speedups;
  for (const std::span<const Sample> samples : challengers) {
    const std::optional<stats::Estimate> speedup =
        stats::paired_speedup(baseline, samples, criteria);
    if (!speedup || speedup->overruled_median) return Gap::small;
    if (stalled_off_the_clock(baseline) || stalled_off_the_clock(samples)) return Gap::small;
    speedups.push_back(*speedup);
  }
  Gap smallest = speedups.empty() ? Gap::small : Gap::measured;
  for (std::size_t index = 0; index < speedups.size(); ++index) {
    const double gap = gap_of(index, speedups, criteria, target);
    const double allowed = std::min(half_width_per_gap * gap, widest_half_width);
    // One stall moves the total. Only long replicates can show whether it is the variant's habit,
    // in which case the total overrules the median, or the machine's noise.
    const double total =
        stats::estimate_total_speedup(baseline, challengers[index]).value().log_value;
    if (std::abs(total - speedups[index].log_value) > std::max(allowed, usual_skew) &&
        long_replicates_in(challengers[index]) < replicates_to_judge_stalls)
      return Gap::small;
    const auto interval = stats::interval_of(speedups[index], criteria.comparisons);
    if (interval && std::log(interval->high / interval->low) / 2 < allowed) continue;
    smallest = std::min(smallest, gap < least_large_gap ? Gap::small : Gap::large);
  }
  return smallest;
}

}  // namespace

Gap judge_gaps(std::span<const Sample> baseline, Challengers challengers,
               const stats::Criteria& criteria, const std::optional<Target>& target) {
  const Gap now = judge_samples(baseline, challengers, criteria, target);
  if (now != Gap::measured) return now;
  // A race that stopped at its first narrow interval would favour intervals that are narrow by
  // luck, and those miss the truth too often. So one more replicate must follow it.
  const auto last =
      std::ranges::lower_bound(baseline, baseline.back().replicate, {}, &Sample::replicate);
  const Gap before = judge_samples({baseline.begin(), last}, challengers, criteria, target);
  return before == Gap::measured ? Gap::measured : Gap::large;
}

}  // namespace decodebench::method
