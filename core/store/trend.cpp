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
std::vector<std::size_t> known_points(const Figures& figures) {
  std::vector<std::size_t> points;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (figures[i] > 0) points.push_back(i);
  }
  return points;
}

std::vector<double> values_at(const Figures& figures, std::span<const std::size_t> points) {
  std::vector<double> values;
  for (const std::size_t point : points) values.push_back(figures[point].value_or(0));
  return values;
}

Trend extract_figures(Series series) {
  Trend trend;
  std::string baseline_series;
  for (const Point& point : series.points) {
    if (!point.speedup) continue;
    baseline_series = point.baseline_series;
    trend.baseline = point.baseline;
  }
  for (const Point& point : series.points) {
    trend.seconds.push_back(point.median ? std::optional(point.median->count()) : std::nullopt);
    trend.speedups.push_back(point.baseline_series == baseline_series ? point.speedup
                                                                      : std::nullopt);
  }
  trend.series = std::move(series);
  return trend;
}

void find_changes(Trend& trend) {
  const std::vector<std::size_t> timed = known_points(trend.seconds);
  const std::vector<std::size_t> paired = known_points(trend.speedups);
  if (timed.empty()) return;
  trend.best = std::ranges::min(timed, {}, [&](std::size_t i) { return trend.seconds[i]; });
  if (!paired.empty())
    trend.best_speedup =
        std::ranges::max(paired, {}, [&](std::size_t i) { return trend.speedups[i]; });
  trend.by_speedup = 4 * paired.size() >= 3 * timed.size();

  const std::span<const std::size_t> points = trend.by_speedup ? paired : timed;
  std::vector<double> errors;
  for (const std::size_t index : points) {
    const Point& point = trend.series.points[index];
    // An interval reaches about two standard errors to either side.
    errors.push_back(
        trend.by_speedup
            ? std::log(point.speedup_high.value_or(1) / point.speedup_low.value_or(1)) / 4
            : point.time_error);
  }
  const std::vector<stats::Level> levels =
      stats::find_levels(values_at(trend.by_speedup ? trend.speedups : trend.seconds, points),
                         trend.series.threshold_percent, errors);
  const auto time_at = [&](const stats::Level& level) {
    return Seconds(
        stats::median(values_at(trend.seconds, points.subspan(level.first, level.count))));
  };
  for (std::size_t i = 1; i < levels.size(); ++i) {
    const stats::Level& before = levels[i - 1];
    const stats::Level& after = levels[i];
    const double gain =
        trend.by_speedup ? after.median / before.median : before.median / after.median;
    const std::size_t previous = points[after.earliest - 1];
    Change& change = trend.changes.emplace_back(
        Change{points[after.first], previous + 1, trend.series.points[previous].run,
               trend.series.points[previous].revision, stats::improvement_percent(gain),
               time_at(before), time_at(after)});
    if (!trend.by_speedup) continue;
    change.speedup_before = before.median;
    change.speedup_after = after.median;
  }
}

/// Adds the changes that bisections proved, since a bisection races too few commits for levels to
/// show. Each replaces any change that was detected around the same commit.
void add_proved_changes(Trend& trend) {
  const std::vector<Point>& points = trend.series.points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& point = points[i];
    if (point.slower_than.empty() || !point.speedup || !point.median ||
        point.speedup_high.value_or(1) >= 1)
      continue;
    const auto is_same_commit = [&](const Point& other) {
      return other.revision == point.revision;
    };
    std::erase_if(trend.changes, [&](const Change& change) {
      return std::ranges::any_of(
          std::span(points).subspan(change.earliest, change.point - change.earliest + 1),
          is_same_commit);
    });
    trend.changes.push_back({.point = i,
                             .earliest = i,
                             .previous_run = point.run,
                             .previous_revision = point.slower_than,
                             .improvement_percent = stats::improvement_percent(*point.speedup),
                             .time_before = *point.median * *point.speedup,
                             .time_after = *point.median,
                             .is_proved = true});
  }
  std::ranges::sort(trend.changes, {}, &Change::point);
}

/// Sorts the points by commit, leaving those without a commit in place. Returns whether there are
/// several commits.
bool order_by_commit(std::vector<Point>& points) {
  std::vector<Point> with_commit;
  std::ranges::copy_if(points, std::back_inserter(with_commit),
                       [](const Point& point) { return point.commit.has_value(); });
  // A commit is deeper than all its ancestors, whatever their clocks said.
  const bool by_depth =
      std::ranges::all_of(with_commit, [](const Point& point) { return point.commit->depth > 0; });
  std::ranges::stable_sort(with_commit, {}, [&](const Point& point) {
    return std::pair(by_depth ? point.commit->depth : 0,
                     std::string_view(point.commit->committed_at));
  });
  const bool several =
      !with_commit.empty() && with_commit.front().commit->hash != with_commit.back().commit->hash;
  auto next = with_commit.begin();
  for (Point& point : points) {
    if (point.commit) point = *next++;
  }
  return several;
}

}  // namespace

Trend trend_of(Series series) {
  const bool by_commit = order_by_commit(series.points);
  Trend trend = extract_figures(std::move(series));
  trend.by_commit = by_commit;
  find_changes(trend);
  add_proved_changes(trend);
  return trend;
}

std::optional<double> series_drift(const Series& series, bool by_speedup,
                                   std::int64_t comparisons) {
  const Trend trend = extract_figures(series);
  const Figures& figures = by_speedup ? trend.speedups : trend.seconds;
  return stats::estimate_drift(values_at(figures, known_points(figures)), comparisons);
}

}  // namespace decodebench::store
