// Estimates times and speedups from samples, with intervals. docs/method.md gives the reasons.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/records/result.hpp"

namespace decodebench::stats {

/// The version of the method, which every run records. Raise it when the same samples could give
/// another interval or verdict.
inline constexpr std::int64_t method_version = 2;

/// An estimate of the logarithm of a time or a ratio, usually a mean over replicates.
struct Estimate {
  double log_value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;  ///< 0 for a single replicate, which has no interval.
  std::int64_t replicates = 0;
  /// An allowance for errors in the logarithm that the samples cannot show, as when the two sides
  /// ran at different times.
  double drift = 0;
  /// The logarithm that the medians gave. It is set only if the total times contradicted the
  /// medians, and the estimate is therefore based on the totals.
  std::optional<double> overruled_median = {};
  /// An allowance for the error in the logarithm from the variants' waiting for a core.
  double core_wait = 0;
};

struct Interval {
  double low = 0;
  double high = 0;
};

/// Estimates the baseline's time divided by the variant's, from each replicate's median paired log
/// ratio. Returns nullopt if the two share no round.
std::optional<Estimate> estimate_speedup(std::span<const Sample> baseline,
                                         std::span<const Sample> variant);

/// Estimates the same ratio from the sums of the paired times, so that rare stalls count in full.
std::optional<Estimate> estimate_total_speedup(std::span<const Sample> baseline,
                                               std::span<const Sample> variant);

/// Estimates the variant's metric divided by the baseline's, from the sums over the rounds in which
/// both have the metric. Returns nullopt if either sum is 0.
std::optional<Estimate> estimate_metric_ratio(std::span<const Sample> baseline,
                                              std::span<const Sample> variant,
                                              const std::string& name);

/// The allowances for drift when nothing better is known. docs/history.md justifies them.
inline constexpr double default_time_drift = 0.07;
inline constexpr double default_speedup_drift = 0.02;

/// Estimates the ratio of two independent estimates.
Estimate quotient(const Estimate& above, const Estimate& below, double drift);

/// Estimates a result's median time, or returns nullopt if it has no times. `by_replicate` is false
/// for an import, whose samples each count as a replicate. An import without samples gives its
/// reported median, which has an interval only if a deviation and a count came with it.
std::optional<Estimate> estimate_median_time(const ResultRecord& result, bool by_replicate);

/// Estimates a result's mean time in the same way, from its samples or its reported mean.
std::optional<Estimate> estimate_mean_time(const ResultRecord& result, bool by_replicate);

/// Estimates a variant's time from each replicate's median. Returns nullopt without samples.
std::optional<Estimate> estimate_time(std::span<const Sample> samples);

/// Averages independent estimates geometrically, with Welch-Satterthwaite degrees of freedom.
Estimate geometric_mean(std::span<const Estimate> estimates);

/// Returns a t interval with Bonferroni's correction, so that all `comparisons` intervals hold
/// together 95% of the time. The allowances are added in quadrature. Returns nullopt for an
/// estimate without degrees of freedom.
std::optional<Interval> interval_of(const Estimate& estimate, std::int64_t comparisons);

/// Returns the value above which the fraction `tail` of Student's t distribution lies.
double t_critical(double degrees_of_freedom, double tail);

/// Returns how far the interval reaches to either side of its geometric centre.
double half_width_percent(const Interval& interval);

/// Returns the percentage of the old time that a speedup saves.
inline double improvement_percent(double speedup) { return 100 * (1 - 1 / speedup); }

}  // namespace decodebench::stats
