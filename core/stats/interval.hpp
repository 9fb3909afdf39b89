// From samples to a speedup and its interval. docs/method.md gives the reasons.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/records/result.hpp"

namespace decodebench::stats {

/// Stored with every run. It rises when the same samples could give another interval or verdict.
inline constexpr std::int64_t method_version = 2;

/// The mean, over replicates, of a logarithm.
struct Estimate {
  double log_value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;  ///< 0 for a single replicate, which has no interval
  std::int64_t replicates = 0;
  /// How far the logarithm may be off for reasons that the samples cannot show, as when the two
  /// sides ran at different times.
  double drift = 0;
  /// Where this goes by the total time, because that contradicts the medians: their logarithm.
  std::optional<double> overruled_median = {};
  /// How far the logarithm may be off because the variants waited for a core.
  double core_wait = 0;
};

struct Interval {
  double low = 0;
  double high = 0;
};

/// The baseline's time over the variant's, from the median paired log ratio of each replicate. None
/// if the two share no round.
std::optional<Estimate> estimate_speedup(std::span<const Sample> baseline,
                                         std::span<const Sample> variant);

/// The same, from the sums of all the paired times, in which a rare stall counts in full.
std::optional<Estimate> estimate_total_speedup(std::span<const Sample> baseline,
                                               std::span<const Sample> variant);

/// The variant's metric over the baseline's, from its sums in the rounds where both have it. None
/// if either sum is 0.
std::optional<Estimate> estimate_metric_ratio(std::span<const Sample> baseline,
                                              std::span<const Sample> variant,
                                              const std::string& name);

/// The allowance for drift where nothing better is known. docs/history.md gives the grounds.
inline constexpr double usual_time_drift = 0.07;
inline constexpr double usual_speedup_drift = 0.02;

/// The first over the second, where the two are independent.
Estimate quotient(const Estimate& above, const Estimate& below, double drift);

/// The median of a result's samples, each taken as a replicate; or its reported median, which has
/// an interval only if a deviation and a count came with it. None without either.
std::optional<Estimate> estimate_unpaired_time(const ResultRecord& result);

/// The mean of a result's samples, or its reported mean. `by_replicate` is false for an import.
std::optional<Estimate> estimate_mean_time(const ResultRecord& result, bool by_replicate);

/// A variant's own time, from the median of each replicate. None without samples.
std::optional<Estimate> estimate_time(std::span<const Sample> samples);

/// The geometric mean of independent estimates, with Welch-Satterthwaite degrees of freedom.
Estimate geometric_mean(std::span<const Estimate> estimates);

/// The t interval that, with those of the other `comparisons`, is right 95% of the time
/// (Bonferroni). The drift is added to it in quadrature.
std::optional<Interval> interval_of(const Estimate& estimate, std::int64_t comparisons);

/// The t that a share `tail` of Student's distribution lies above.
double upper_t(double degrees_of_freedom, double tail);

/// How far the interval reaches to either side of its centre.
double half_width_percent(const Interval& interval);

/// The share of the old time that a speedup saves.
inline double improvement_percent(double speedup) { return 100 * (1 - 1 / speedup); }

}  // namespace decodebench::stats
