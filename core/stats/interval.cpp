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

using ByReplicate = std::map<std::int64_t, std::vector<double>>;

double log_time(Seconds time) {
  // A clock can tick too slowly to see a call at all.
  constexpr double shortest = 1e-12;
  return std::log(std::max(time.count(), shortest));
}

double log_time(const Sample& sample) { return log_time(sample.timing.wall); }

Estimate mean_of(const std::vector<double>& logs) {
  const auto count = static_cast<double>(logs.size());
  return {.log_value = mean(logs),
          .standard_error = deviation(logs) / std::sqrt(count),
          .degrees_of_freedom = count - 1,
          .replicates = std::ssize(logs)};
}

std::optional<Estimate> over_replicates(const ByReplicate& logs) {
  if (logs.empty()) return std::nullopt;
  std::vector<double> medians;
  for (const auto& [replicate, values] : logs) medians.push_back(median(values));
  return mean_of(medians);
}

/// The numerator's and the denominator's sums in each replicate.
using Sums = std::map<std::int64_t, std::pair<double, double>>;

/// Estimates the logarithm of the ratio of the grand totals. The standard error is the jackknife's,
/// which leaves out one replicate at a time.
std::optional<Estimate> pooled(const Sums& sums) {
  if (sums.empty()) return std::nullopt;
  double above = 0;
  double below = 0;
  for (const auto& [replicate, own] : sums) above += own.first, below += own.second;
  std::vector<double> without;
  for (const auto& [replicate, own] : sums)
    without.push_back(log_time(Seconds(above - own.first)) - log_time(Seconds(below - own.second)));
  Estimate estimate = mean_of(without);
  estimate.log_value = log_time(Seconds(above)) - log_time(Seconds(below));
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
  ByReplicate logs;
  for_each_pair(baseline, variant, [&](const Sample& old, const Sample& sample) {
    logs[sample.replicate].push_back(log_time(old) - log_time(sample));
  });
  return over_replicates(logs);
}

std::optional<Estimate> estimate_total_speedup(std::span<const Sample> baseline,
                                               std::span<const Sample> variant) {
  Sums sums;
  for_each_pair(baseline, variant, [&](const Sample& old, const Sample& sample) {
    sums[sample.replicate].first += old.timing.wall.count();
    sums[sample.replicate].second += sample.timing.wall.count();
  });
  return pooled(sums);
}

std::optional<Estimate> estimate_metric_ratio(std::span<const Sample> baseline,
                                              std::span<const Sample> variant,
                                              const std::string& name) {
  Sums sums;
  for_each_pair(baseline, variant, [&](const Sample& old, const Sample& sample) {
    const std::optional<double> above = sample.timing.metric(name);
    const std::optional<double> below = old.timing.metric(name);
    if (!above || !below) return;
    sums[sample.replicate].first += *above;
    sums[sample.replicate].second += *below;
  });
  const auto replicates_with = [&](double std::pair<double, double>::* side) {
    return std::ranges::count_if(sums, [&](const auto& own) { return own.second.*side > 0; });
  };
  const auto fewest = std::min(replicates_with(&Sums::mapped_type::first),
                               replicates_with(&Sums::mapped_type::second));
  std::optional<Estimate> estimate = fewest > 0 ? pooled(sums) : std::nullopt;
  // If only one replicate has the metric, the jackknife has no ratio without it, so no interval.
  if (estimate && fewest == 1) estimate->degrees_of_freedom = 0;
  return estimate;
}

Estimate quotient(const Estimate& above, const Estimate& below, double drift) {
  // The standard error of a difference is twice that of the mean of the same two terms.
  Estimate whole = geometric_mean(std::array{above, below});
  whole.log_value = above.log_value - below.log_value;
  whole.standard_error *= 2;
  whole.core_wait *= 2;
  if (whole.overruled_median) {
    whole.overruled_median = above.overruled_median.value_or(above.log_value) -
                             below.overruled_median.value_or(below.log_value);
  }
  whole.drift = std::max(whole.drift, drift);
  return whole;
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
  return pooled(sums);
}

std::optional<Estimate> estimate_time(std::span<const Sample> samples) {
  ByReplicate logs;
  for (const Sample& sample : samples) logs[sample.replicate].push_back(log_time(sample));
  return over_replicates(logs);
}

Estimate geometric_mean(std::span<const Estimate> estimates) {
  const auto count = static_cast<double>(estimates.size());
  Estimate whole{.replicates = std::ranges::min(estimates, {}, &Estimate::replicates).replicates};
  double variance = 0;
  double spread = 0;
  for (const Estimate& part : estimates) {
    whole.log_value += part.log_value / count;
    whole.core_wait += part.core_wait / count;
    whole.drift = std::max(whole.drift, part.drift);  // Drift may move all parts alike.
    const double share = std::pow(part.standard_error / count, 2);
    variance += share;
    if (part.replicates > 1) spread += share * share / part.degrees_of_freedom;
  }
  if (std::ranges::any_of(estimates,
                          [](const Estimate& part) { return part.overruled_median.has_value(); })) {
    whole.overruled_median = 0;
    for (const Estimate& part : estimates)
      *whole.overruled_median += part.overruled_median.value_or(part.log_value) / count;
  }
  if (whole.replicates > 1) {
    whole.standard_error = std::sqrt(variance);
    whole.degrees_of_freedom =
        spread > 0 ? variance * variance / spread : static_cast<double>(whole.replicates - 1);
  }
  return whole;
}

std::optional<Interval> interval_of(const Estimate& estimate, std::int64_t comparisons) {
  if (estimate.degrees_of_freedom <= 0) return std::nullopt;
  const double tail = 0.025 / static_cast<double>(std::max<std::int64_t>(comparisons, 1));
  const double reach =
      std::hypot(upper_t(estimate.degrees_of_freedom, tail) * estimate.standard_error,
                 estimate.drift, estimate.core_wait);
  return Interval{std::exp(estimate.log_value - reach), std::exp(estimate.log_value + reach)};
}

double upper_t(double degrees_of_freedom, double tail) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), tail));
}

double half_width_percent(const Interval& interval) {
  return 100 * (std::sqrt(interval.high / interval.low) - 1);
}

}  // namespace decodebench::stats
