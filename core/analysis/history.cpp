#include "core/analysis/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/differences.hpp"
#include "core/base/text.hpp"
#include "core/stats/changes.hpp"
#include "core/stats/descriptive.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::analysis {
namespace {

using Figures = std::vector<std::optional<double>>;

/// The points that have a figure.
std::vector<std::size_t> known(const Figures& figures) {
  std::vector<std::size_t> points;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (figures[i] > 0) points.push_back(i);
  }
  return points;
}

std::vector<double> at(const Figures& figures, std::span<const std::size_t> points) {
  std::vector<double> values;
  for (const std::size_t point : points) values.push_back(figures[point].value_or(0));
  return values;
}

SeriesHistory figures_of(store::Series series) {
  SeriesHistory one;
  std::string yardstick;
  for (const store::Point& point : series.points) {
    if (!point.speedup) continue;
    yardstick = point.baseline_series;
    one.baseline = point.baseline;
  }
  for (const store::Point& point : series.points) {
    one.seconds.push_back(point.median ? std::optional(point.median->count()) : std::nullopt);
    one.speedups.push_back(point.baseline_series == yardstick ? point.speedup : std::nullopt);
  }
  one.series = std::move(series);
  return one;
}

void find_changes(SeriesHistory& one) {
  const std::vector<std::size_t> timed = known(one.seconds);
  const std::vector<std::size_t> paired = known(one.speedups);
  if (timed.empty()) return;
  one.best = std::ranges::min(timed, {}, [&](std::size_t i) { return one.seconds[i]; });
  if (!paired.empty())
    one.best_speedup = std::ranges::max(paired, {}, [&](std::size_t i) { return one.speedups[i]; });
  one.by_speedup = 4 * paired.size() >= 3 * timed.size();

  const std::span<const std::size_t> points = one.by_speedup ? paired : timed;
  std::vector<double> errors;
  for (const std::size_t index : points) {
    const store::Point& point = one.series.points[index];
    // An interval reaches about two standard errors to either side.
    errors.push_back(
        one.by_speedup
            ? std::log(point.speedup_high.value_or(1) / point.speedup_low.value_or(1)) / 4
            : point.time_error);
  }
  const std::vector<stats::Level> levels =
      stats::find_levels(at(one.by_speedup ? one.speedups : one.seconds, points),
                         one.series.threshold_percent, errors);
  const auto time_at = [&](const stats::Level& level) {
    return Seconds(stats::median(at(one.seconds, points.subspan(level.first, level.count))));
  };
  for (std::size_t i = 1; i < levels.size(); ++i) {
    const stats::Level& before = levels[i - 1];
    const stats::Level& after = levels[i];
    const double gain =
        one.by_speedup ? after.median / before.median : before.median / after.median;
    Change& change = one.changes.emplace_back(
        Change{points[after.first], points[after.earliest - 1], stats::improvement_percent(gain),
               time_at(before), time_at(after)});
    if (!one.by_speedup) continue;
    change.speedup_before = before.median;
    change.speedup_after = after.median;
  }
}

Texts traits_of(const store::Series& series) {
  Texts traits = case_traits(series.parameters, series.fingerprints, series.settings);
  traits.merge(variant_traits(series.options, series.env));
  traits.merge(machine_traits(series.machine));
  traits.merge(Texts{{"device", series.device}, {"workload", series.workload}});
  return traits;
}

void tell_apart(const std::vector<SeriesHistory*>& namesakes) {
  std::vector<Texts> traits;
  std::map<std::string, std::set<std::string>> values;
  std::map<std::string, std::size_t> holders;
  for (const SeriesHistory* one : namesakes) {
    for (const auto& [name, text] : traits.emplace_back(traits_of(one->series))) {
      values[name].insert(text);
      ++holders[name];
    }
  }
  for (std::size_t i = 0; i < namesakes.size(); ++i) {
    std::vector<std::string> parts;
    for (const auto& [name, text] : traits[i]) {
      if (values[name].size() > 1 || holders[name] < namesakes.size())
        parts.push_back(fmt::format("{}={}", name, text));
    }
    namesakes[i]->distinction = join(parts, " ");
  }
}

}  // namespace

History trace(std::vector<store::Series> all) {
  History history;
  for (store::Series& series : all)
    find_changes(history.emplace_back(figures_of(std::move(series))));
  std::map<std::pair<std::string, std::string>, std::vector<SeriesHistory*>> by_name;
  for (SeriesHistory& one : history)
    by_name[{one.series.case_name, one.series.variant}].push_back(&one);
  for (const auto& [name, namesakes] : by_name) tell_apart(namesakes);
  return history;
}

std::optional<double> drift_in(const store::Series& series, bool by_speedup,
                               std::int64_t comparisons) {
  const SeriesHistory one = figures_of(series);
  const Figures& figures = by_speedup ? one.speedups : one.seconds;
  return stats::drift_of(at(figures, known(figures)), comparisons);
}

}  // namespace decodebench::analysis
