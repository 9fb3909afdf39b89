#include "core/stats/changes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <set>

#include "core/stats/descriptive.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::stats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Estimates the standard deviation of the logarithm's step from one value to the next. It uses the
/// steps' upper tercile, which ignores a few changes and spikes but sees more of a heavy tail than
/// the median would.
double step_deviation(std::span<const double> values) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    steps.push_back(std::abs(std::log(values[i] / values[i - 1])));
  }
  std::ranges::sort(steps);
  constexpr double normal_tercile = 0.9674;
  return steps[2 * (steps.size() - 1) / 3] / normal_tercile;
}

/// Returns how much of each step is reversed within a few values before or after it, largest first.
/// Spikes and a coarse clock give large excursions, and lasting changes do not.
std::vector<double> excursions(std::span<const double> values) {
  constexpr std::size_t window = 5;
  std::vector<double> all;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double step = std::log(values[i] / values[i - 1]);
    double reversed = 0;
    for (std::size_t j = i - std::min(i, window + 1); j < std::min(i + window + 1, values.size());
         ++j) {
      const double back = j >= i ? values[i] / values[j] : values[j] / values[i - 1];
      reversed = std::max(reversed, std::copysign(1.0, step) * std::log(back));
    }
    all.push_back(std::min(std::abs(step), reversed));
  }
  std::ranges::sort(all, std::greater());
  return all;
}

/// Estimates the resolution to which the values were rounded, if they flicker between neighbouring
/// rounded values. Returns 0 otherwise.
double rounding_step(std::span<const double> values) {
  const std::vector<double> flickers = excursions(values);
  double minimum = flickers.size() >= 4 ? flickers[3] : 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] != values[i - 1])
      minimum = std::min(minimum, std::abs(std::log(values[i] / values[i - 1])));
  }
  return minimum;
}

/// The values' logarithms in units of the series' noise, each with a weight of at most 1.
struct Scores {
  std::vector<double> values;
  std::vector<double> weights;

  [[nodiscard]] double cost(std::size_t i, double level) const {
    constexpr double cap = 16;
    return std::min(weights[i] * (values[i] - level) * (values[i] - level), cap);
  }
};

Scores scores_of(std::span<const double> values, std::span<const double> errors, double noise) {
  // The noise already includes a typical value's error, so only the excess lowers a weight.
  const double typical_error = errors.empty() ? 0 : median(errors);
  Scores scores;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double excess =
        errors.empty() ? 0 : std::max(errors[i] * errors[i] - typical_error * typical_error, 0.0);
    scores.values.push_back(std::log(values[i]) / noise);
    scores.weights.push_back(noise * noise / (noise * noise + excess));
  }
  return scores;
}

/// Widens the change between two levels to every index that fits about as well as the best.
void widen_change(const Scores& scores, double noise, Level& before, Level& after) {
  constexpr double cost_margin = 4;  // This is two standard errors, squared.
  const std::size_t end = after.first + after.count;
  std::vector<double> costs{0};  // The cost of a change at each index after `before.first`.
  for (std::size_t i = before.first + 1; i + 1 < end; ++i) {
    costs.push_back(costs.back() + scores.cost(i, std::log(before.median) / noise) -
                    scores.cost(i, std::log(after.median) / noise));
  }
  const auto fits = [best = std::ranges::min(costs)](double cost) {
    return cost <= best + cost_margin;
  };
  after.earliest = before.first + 1 + (std::ranges::find_if(costs, fits) - costs.begin());
  after.first = end - 1 - (std::find_if(costs.rbegin(), costs.rend(), fits) - costs.rbegin());
  after.count = end - after.first;
  before.count = after.first - before.first;
}

/// Returns where each segment starts in the cheapest partition, with a penalty for each change.
std::vector<std::size_t> segment_starts(const Scores& all) {
  const std::vector<double>& scores = all.values;
  const double penalty = 2 + 4 * std::log(static_cast<double>(scores.size()));
  struct Path {
    double cost = infinity;
    std::size_t start = 0;  // The start of the path's last segment.
  };
  std::set<double> levels;
  for (const double score : scores) {
    for (const double offset : {-0.5, 0.0, 0.5}) levels.insert(std::round(2 * score) / 2 + offset);
  }
  std::vector<Path> at_level(levels.size());
  std::vector<Path> best(scores.size() + 1);  // Indexed by the number of values covered.
  best[0].cost = -penalty;
  for (std::size_t end = 2; end <= scores.size(); ++end) {
    auto path = at_level.begin();
    for (const double level : levels) {
      const double restart_cost = best[end - 2].cost + penalty + all.cost(end - 2, level);
      if (restart_cost < path->cost) *path = {restart_cost, end - 2};
      path->cost += all.cost(end - 1, level);
      if (path->cost < best[end].cost) best[end] = *path;
      ++path;
    }
  }
  std::vector<std::size_t> starts;
  for (std::size_t end = scores.size(); end > 0; end = best[end].start) {
    starts.insert(starts.begin(), best[end].start);
  }
  return starts;
}

}  // namespace

std::vector<Level> find_levels(std::span<const double> values, double threshold_percent,
                               std::span<const double> errors) {
  if (values.empty()) return {};
  const auto level_of = [&](std::size_t first, std::size_t end) {
    return Level{first, end - first, median(values.subspan(first, end - first)), first};
  };
  if (values.size() < 4) return {level_of(0, values.size())};

  const double threshold = std::log1p(threshold_percent / 100);
  const auto count = static_cast<double>(values.size());
  // This factor allows for the uncertainty of the noise in a short series.
  const double inflation = 1 + (4 + 12 / count) / count;
  const double noise = std::max({inflation * step_deviation(values) / std::numbers::sqrt2,
                                 rounding_step(values) / 2, threshold / 4, 1e-3});
  const Scores scores = scores_of(values, errors, noise);
  std::vector<std::size_t> starts = segment_starts(scores);
  starts.push_back(values.size());

  std::vector<Level> levels;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    Level next = level_of(starts[i], starts[i + 1]);
    if (!levels.empty() && std::abs(std::log(next.median / levels.back().median)) <= threshold) {
      next = level_of(levels.back().first, starts[i + 1]);
      levels.pop_back();
    }
    levels.push_back(next);
  }
  for (std::size_t i = 1; i < levels.size(); ++i)
    widen_change(scores, noise, levels[i - 1], levels[i]);
  return levels;
}

std::optional<double> estimate_drift(std::span<const double> values, std::int64_t comparisons) {
  constexpr std::size_t min_values = 10;
  if (values.size() < min_values) return std::nullopt;
  // A quantile of overlapping steps is about as precise as half as many independent values.
  const double degrees_of_freedom = static_cast<double>(values.size() - 1) / 2;
  const double tail = 0.025 / static_cast<double>(std::max<std::int64_t>(comparisons, 1));
  constexpr double minimum = 1e-3;
  // Noise need not be normal, so the allowance also covers all but the rarest excursions seen.
  const std::vector<double> observed = excursions(values.first(values.size() - 1));
  const double rare_excursion = observed[std::max<std::size_t>(1, observed.size() / 20)];
  return std::max({t_critical(degrees_of_freedom, tail) * step_deviation(values),
                   1.25 * rare_excursion, minimum});
}

}  // namespace decodebench::stats
