#include "core/stats/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <vector>

#include "core/stats/descriptive.hpp"

namespace decodebench::stats {
namespace {

using ByReplicate = std::map<std::int64_t, std::vector<double>>;

double log_time(const Sample& sample) {
  // A clock can tick too slowly to see a call at all.
  constexpr double shortest = 1e-12;
  return std::log(std::max(sample.timing.wall.count(), shortest));
}

std::optional<Estimate> over_replicates(const ByReplicate& logs) {
  if (logs.empty()) return std::nullopt;
  std::vector<double> medians;
  for (const auto& [replicate, values] : logs) medians.push_back(median(values));
  const auto count = static_cast<double>(medians.size());
  const double centre = mean(medians);
  double squares = 0;
  for (const double value : medians) squares += (value - centre) * (value - centre);
  return Estimate{.log_value = centre,
                  .standard_error = count > 1 ? std::sqrt(squares / (count - 1) / count) : 0,
                  .degrees_of_freedom = count - 1,
                  .replicates = std::ssize(medians)};
}

}  // namespace

std::optional<Estimate> estimate_speedup(std::span<const Sample> baseline,
                                         std::span<const Sample> variant) {
  const auto key = [](const Sample& sample) { return std::pair(sample.replicate, sample.round); };
  ByReplicate logs;
  auto partner = baseline.begin();
  for (const Sample& sample : variant) {
    while (partner != baseline.end() && key(*partner) < key(sample)) ++partner;
    if (partner != baseline.end() && key(*partner) == key(sample)) {
      logs[sample.replicate].push_back(log_time(*partner) - log_time(sample));
    }
  }
  return over_replicates(logs);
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
    const double share = std::pow(part.standard_error / count, 2);
    variance += share;
    if (part.replicates > 1) spread += share * share / part.degrees_of_freedom;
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
  const double reach = upper_t(estimate.degrees_of_freedom, tail) * estimate.standard_error;
  return Interval{std::exp(estimate.log_value - reach), std::exp(estimate.log_value + reach)};
}

double upper_t(double degrees_of_freedom, double tail) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), tail));
}

double half_width_percent(const Interval& interval) {
  return 100 * (std::sqrt(interval.high / interval.low) - 1);
}

}  // namespace decodebench::stats
