#include "core/stats/interval.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numbers>
#include <vector>

#include "core/stats/descriptive.hpp"

namespace decodebench::stats {
namespace {

using LogsByReplicate = std::map<std::int64_t, std::vector<double>>;

double log_time(Seconds time) {
  // A clock can tick too slowly to see a call at all.
  constexpr double min_seconds = 1e-12;
  return std::log(std::max(time.count(), min_seconds));
}

double log_time(const Sample& sample) { return log_time(sample.timing.wall); }

Estimate mean_of(const std::vector<double>& logs) {
  const auto count = static_cast<double>(logs.size());
  return {.log_value = mean(logs),
          .standard_error = deviation(logs) / std::sqrt(count),
          .degrees_of_freedom = count - 1,
          .replicates = std::ssize(logs)};
}

std::optional<Estimate> mean_of_medians(const LogsByReplicate& logs) {
  if (logs.empty()) return std::nullopt;
  std::vector<double> medians;
  for (const auto& [replicate, values] : logs) medians.push_back(median(values));
  return mean_of(medians);
}

/// The numerator's and the denominator's sums in each replicate.
using Sums = std::map<std::int64_t, std::pair<double, double>>;

/// Estimates the logarithm of the ratio of the grand totals. The standard error is the jackknife's,
/// which leaves out one replicate at a time.
std::optional<Estimate> ratio_of_sums(const Sums& sums) {
  if (sums.empty()) return std::nullopt;
  double numerator = 0;
  double denominator = 0;
  for (const auto& [replicate, sum] : sums) numerator += sum.first, denominator += sum.second;
  std::vector<double> leave_one_out;
  for (const auto& [replicate, sum] : sums)
    leave_one_out.push_back(log_time(Seconds(numerator - sum.first)) -
                            log_time(Seconds(denominator - sum.second)));
  Estimate estimate = mean_of(leave_one_out);
  estimate.log_value = log_time(Seconds(numerator)) - log_time(Seconds(denominator));
  estimate.standard_error *= estimate.degrees_of_freedom;
  return estimate;
}

template <class Visit>
void for_each_pair(std::span<const Sample> baseline, std::span<const Sample> variant,
                   const Visit& visit) {
  const auto key = [](const Sample& sample) { return std::pair(sample.replicate, sample.round); };
  auto partner = baseline.begin();
  for (const Sample& sample : variant) {
    while (partner != baseline.end() && key(*partner) < key(sample)) ++partner;
    if (partner != baseline.end() && key(*partner) == key(sample)) visit(*partner, sample);
  }
}

/// Makes an estimate from the mean that another tool reported.
Estimate reported_mean(const Times& times) {
  const Seconds mean = times.mean.value_or(times.median);
  if (!times.deviation || times.count < 2) return {.log_value = log_time(mean)};
  const auto count = static_cast<double>(times.count);
  return {log_time(mean), *times.deviation / mean / std::sqrt(count), count - 1, times.count};
}

}  // namespace

std::optional<Estimate> estimate_speedup(std::span<const Sample> baseline,
                                         std::span<const Sample> variant) {
  LogsByReplicate logs;
  for_each_pair(baseline, variant, [&](const Sample& base, const Sample& sample) {
    logs[sample.replicate].push_back(log_time(base) - log_time(sample));
  });
  return mean_of_medians(logs);
}

std::optional<Estimate> estimate_total_speedup(std::span<const Sample> baseline,
                                               std::span<const Sample> variant) {
  Sums sums;
  for_each_pair(baseline, variant, [&](const Sample& base, const Sample& sample) {
    sums[sample.replicate].first += base.timing.wall.count();
    sums[sample.replicate].second += sample.timing.wall.count();
  });
  return ratio_of_sums(sums);
}

std::optional<Estimate> estimate_metric_ratio(std::span<const Sample> baseline,
                                              std::span<const Sample> variant,
                                              const std::string& name) {
  Sums sums;
  for_each_pair(baseline, variant, [&](const Sample& base, const Sample& sample) {
    const std::optional<double> numerator = sample.timing.metric(name);
    const std::optional<double> denominator = base.timing.metric(name);
    if (!numerator || !denominator) return;
    sums[sample.replicate].first += *numerator;
    sums[sample.replicate].second += *denominator;
  });
  const auto replicates_with = [&](double std::pair<double, double>::* side) {
    return std::ranges::count_if(sums, [&](const auto& sum) { return sum.second.*side > 0; });
  };
  const auto fewest = std::min(replicates_with(&Sums::mapped_type::first),
                               replicates_with(&Sums::mapped_type::second));
  std::optional<Estimate> estimate = fewest > 0 ? ratio_of_sums(sums) : std::nullopt;
  // If only one replicate has the metric, the jackknife has no ratio without it, so no interval.
  if (estimate && fewest == 1) estimate->degrees_of_freedom = 0;
  return estimate;
}

Estimate quotient(const Estimate& numerator, const Estimate& denominator, double drift) {
  // The standard error of a difference is twice that of the mean of the same two terms.
  Estimate combined = geometric_mean(std::array{numerator, denominator});
  combined.log_value = numerator.log_value - denominator.log_value;
  combined.standard_error *= 2;
  combined.core_wait *= 2;
  if (combined.overruled_median) {
    combined.overruled_median = numerator.overruled_median.value_or(numerator.log_value) -
                                denominator.overruled_median.value_or(denominator.log_value);
  }
  combined.drift = std::max(combined.drift, drift);
  return combined;
}

std::optional<Estimate> estimate_median_time(const ResultRecord& result, bool by_replicate) {
  if (by_replicate) return estimate_time(result.samples);
  const std::optional<Times> times = times_of(result);
  if (!times) return std::nullopt;
  std::vector<double> logs;
  logs.reserve(result.samples.size());
  for (const Sample& sample : result.samples) logs.push_back(log_time(sample));
  Estimate estimate = logs.empty() ? reported_mean(*times) : mean_of(logs);
  estimate.log_value = log_time(times->median);
  // This factor turns a mean's standard error into a median's, for normal noise. With heavy tails
  // the result is too large, which is safe.
  estimate.standard_error *= std::sqrt(std::numbers::pi / 2);
  return estimate;
}

std::optional<Estimate> estimate_mean_time(const ResultRecord& result, bool by_replicate) {
  if (result.samples.empty())
    return result.reported ? std::optional(reported_mean(*result.reported)) : std::nullopt;
  Sums sums;
  for (const Sample& sample : result.samples) {
    auto& [seconds, count] = sums[by_replicate ? sample.replicate : std::ssize(sums)];
    seconds += sample.timing.wall.count();
    ++count;
  }
  return ratio_of_sums(sums);
}

std::optional<Estimate> estimate_time(std::span<const Sample> samples) {
  LogsByReplicate logs;
  for (const Sample& sample : samples) logs[sample.replicate].push_back(log_time(sample));
  return mean_of_medians(logs);
}

Estimate geometric_mean(std::span<const Estimate> estimates) {
  const auto count = static_cast<double>(estimates.size());
  Estimate combined{.replicates =
                        std::ranges::min(estimates, {}, &Estimate::replicates).replicates};
  double variance = 0;
  double welch_denominator = 0;
  for (const Estimate& part : estimates) {
    combined.log_value += part.log_value / count;
    combined.core_wait += part.core_wait / count;
    combined.drift = std::max(combined.drift, part.drift);  // Drift may move all parts alike.
    const double part_variance = std::pow(part.standard_error / count, 2);
    variance += part_variance;
    if (part.replicates > 1)
      welch_denominator += part_variance * part_variance / part.degrees_of_freedom;
  }
  if (std::ranges::any_of(estimates,
                          [](const Estimate& part) { return part.overruled_median.has_value(); })) {
    combined.overruled_median = 0;
    for (const Estimate& part : estimates)
      *combined.overruled_median += part.overruled_median.value_or(part.log_value) / count;
  }
  if (combined.replicates > 1) {
    combined.standard_error = std::sqrt(variance);
    combined.degrees_of_freedom = welch_denominator > 0
                                      ? variance * variance / welch_denominator
                                      : static_cast<double>(combined.replicates - 1);
  }
  return combined;
}

std::optional<Interval> interval_of(const Estimate& estimate, std::int64_t comparisons) {
  if (estimate.degrees_of_freedom <= 0) return std::nullopt;
  const double tail = 0.025 / static_cast<double>(std::max<std::int64_t>(comparisons, 1));
  const double half_width =
      std::hypot(t_critical(estimate.degrees_of_freedom, tail) * estimate.standard_error,
                 estimate.drift, estimate.core_wait);
  return Interval{std::exp(estimate.log_value - half_width),
                  std::exp(estimate.log_value + half_width)};
}

double t_critical(double degrees_of_freedom, double tail) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), tail));
}

double half_width_percent(const Interval& interval) {
  return 100 * (std::sqrt(interval.high / interval.low) - 1);
}

}  // namespace decodebench::stats
