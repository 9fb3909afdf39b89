#include "core/store/trend.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/changes.hpp"
#include "core/stats/descriptive.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::store {
namespace {

using Figures = std::vector<std::optional<double>>;

/// Returns the indices of the points that have a positive figure.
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

Trend figures_of(Series series) {
  Trend one;
  std::string yardstick;
  for (const Point& point : series.points) {
    if (!point.speedup) continue;
    yardstick = point.baseline_series;
    one.baseline = point.baseline;
  }
  for (const Point& point : series.points) {
    one.seconds.push_back(point.median ? std::optional(point.median->count()) : std::nullopt);
    one.speedups.push_back(point.baseline_series == yardstick ? point.speedup : std::nullopt);
  }
  one.series = std::move(series);
  return one;
}

void find_changes(Trend& one) {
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
    const Point& point = one.series.points[index];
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
    const std::size_t previous = points[after.earliest - 1];
    Change& change = one.changes.emplace_back(
        Change{points[after.first], previous + 1, one.series.points[previous].run,
               one.series.points[previous].revision, stats::improvement_percent(gain),
               time_at(before), time_at(after)});
    if (!one.by_speedup) continue;
    change.speedup_before = before.median;
    change.speedup_after = after.median;
  }
}

/// Adds the changes that bisections proved, since a bisection races too few commits for levels to
/// show. Each replaces any change that was detected around the same commit.
void add_proved_changes(Trend& one) {
  const std::vector<Point>& points = one.series.points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& point = points[i];
    if (point.slower_than.empty() || !point.speedup || !point.median ||
        point.speedup_high.value_or(1) >= 1)
      continue;
    const auto is_same_commit = [&](const Point& other) {
      return other.revision == point.revision;
    };
    std::erase_if(one.changes, [&](const Change& change) {
      return std::ranges::any_of(
          std::span(points).subspan(change.earliest, change.point - change.earliest + 1),
          is_same_commit);
    });
    one.changes.push_back({.point = i,
                           .earliest = i,
                           .previous_run = point.run,
                           .previous_revision = point.slower_than,
                           .improvement_percent = stats::improvement_percent(*point.speedup),
                           .time_before = *point.median * *point.speedup,
                           .time_after = *point.median,
                           .is_proved = true});
  }
  std::ranges::sort(one.changes, {}, &Change::point);
}

/// Sorts the points by commit, leaving those without a commit in place. Returns whether there are
/// several commits.
bool order_by_commit(std::vector<Point>& points) {
  std::vector<Point> placed;
  std::ranges::copy_if(points, std::back_inserter(placed),
                       [](const Point& point) { return point.commit.has_value(); });
  // A commit is deeper than all its ancestors, whatever their clocks said.
  const bool by_depth =
      std::ranges::all_of(placed, [](const Point& point) { return point.commit->depth > 0; });
  std::ranges::stable_sort(placed, {}, [&](const Point& point) {
    return std::pair(by_depth ? point.commit->depth : 0,
                     std::string_view(point.commit->committed_at));
  });
  const bool several = !placed.empty() && placed.front().commit->hash != placed.back().commit->hash;
  auto next = placed.begin();
  for (Point& point : points) {
    if (point.commit) point = *next++;
  }
  return several;
}

}  // namespace

Trend trend_of(Series series) {
  const bool by_commit = order_by_commit(series.points);
  Trend trend = figures_of(std::move(series));
  trend.by_commit = by_commit;
  find_changes(trend);
  add_proved_changes(trend);
  return trend;
}

std::optional<double> drift_in(const Series& series, bool by_speedup, std::int64_t comparisons) {
  const Trend one = figures_of(series);
  const Figures& figures = by_speedup ? one.speedups : one.seconds;
  return stats::drift_of(at(figures, known(figures)), comparisons);
}

}  // namespace decodebench::store
