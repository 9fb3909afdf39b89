#include "core/stats/descriptive.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace decodebench::stats {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviation(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return values.size() > 1 ? std::sqrt(squares / static_cast<double>(values.size() - 1)) : 0;
}

double quantile(std::span<const double> values, double fraction) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double rank = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], rank - static_cast<double>(below));
}

std::vector<double> seconds_of(std::span<const Sample> samples) {
  std::vector<double> seconds;
  seconds.reserve(samples.size());
  for (const Sample& sample : samples) seconds.push_back(sample.timing.wall.count());
  return seconds;
}

std::optional<Times> times_of(const ResultRecord& result) {
  if (result.status != Status::ok) return std::nullopt;
  if (result.samples.empty()) return result.reported;
  const std::vector<double> seconds = seconds_of(result.samples);
  return Times{Seconds(median(seconds)), Seconds(mean(seconds)), Seconds(std::ranges::min(seconds)),
               Seconds(std::ranges::max(seconds))};
}

}  // namespace decodebench::stats
