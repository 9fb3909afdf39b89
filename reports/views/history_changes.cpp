// Puts into sentences what has changed in a history.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/headline.hpp"
#include "reports/views/history_parts.hpp"
#include "reports/views/phrases.hpp"

namespace decodebench::reports {
namespace {

std::string series_name(const SeriesHistory& trend) {
  const std::string variant = quoted_name(trend.series.variant);
  if (trend.series.variant == "each commit") return quoted_name(trend.title());
  return trend.title() == trend.series.workload ? variant
                                                : variant + " on " + shortened(trend.title(), 80);
}

/// Says when a change came: by its commit's subject if that is known, and else by its run.
std::string when_text(const SeriesHistory& trend, const store::Change& change) {
  const store::Point& point = trend.series.points[change.point];
  // Only a bisection shows that no commit between two runs is the cause.
  const char* certainty = change.is_proved ? "proved by bisect" : "first seen";
  if (point.subject().empty())
    return fmt::format("{} in run {} ({})", certainty, point.run, point.started_at.substr(0, 10));
  return fmt::format("{} at \"{}\" ({})", certainty, shortened(point.subject(), 60),
                     point.revision.substr(0, 7));
}

Conclusion change_conclusion(const SeriesHistory& trend, const store::Change& change) {
  const double speedup = speedup_of(change);
  const char* direction = speedup > 1 ? "faster" : "slower";
  // If the variant's own time explains less than half of the change, the baseline may be the cause.
  if (change.speedup_before && change.speedup_after && !change.is_proved &&
      std::log(change.time_before / change.time_after) / std::log(speedup) < 0.5) {
    return {.figure = speedup > 1 ? "Gained ground" : "Lost ground",
            .css_class = direction,
            .sentence =
                fmt::format("{} {} {}, {}: its speedup went from {:.2f}x to {:.2f}x, and its own "
                            "time from {} to {}.",
                            series_name(trend), speedup > 1 ? "gained ground on" : "lost ground to",
                            quoted_name(trend.baseline), when_text(trend, change),
                            *change.speedup_before, *change.speedup_after,
                            format_time(change.time_before), format_time(change.time_after))};
  }
  return {.figure = change_text(speedup),
          .css_class = direction,
          .sentence = fmt::format("{} got {}: {}, {}.", series_name(trend), direction,
                                  change_text(speedup), when_text(trend, change))};
}

/// Reports the series whose latest run failed, of which there must be at least one.
Conclusion failures_conclusion(const std::vector<const SeriesHistory*>& failing) {
  const std::string name = series_name(*failing.front());
  const store::Point& latest = failing.front()->series.points.back();
  if (failing.size() == 1) {
    return {.figure = failure_title(latest.status),
            .css_class = "failed",
            .sentence = fmt::format("{} {} in its latest run, run {}.", name,
                                    failure_verb(latest.status), latest.run)};
  }
  return {.figure = fmt::format("{} failing", failing.size()),
          .css_class = "failed",
          .sentence = fmt::format("{} series failed in their latest run, such as {}.",
                                  failing.size(), name)};
}

/// Returns the failures, and then each other series' latest change. Slowdowns come before gains,
/// and each kind has its largest first.
std::vector<Conclusion> latest_news(std::span<const SeriesHistory> history) {
  std::vector<const SeriesHistory*> failing;
  std::multimap<std::pair<bool, double>, Conclusion> ranked;
  for (const SeriesHistory& trend : history) {
    if (is_failure(trend.series.points.back().status)) {
      failing.push_back(&trend);
    } else if (!trend.changes.empty()) {
      const double size = std::log(speedup_of(trend.changes.back()));
      ranked.emplace(std::pair(size > 0, -std::abs(size)),
                     change_conclusion(trend, trend.changes.back()));
    }
  }
  std::vector<Conclusion> news;
  if (!failing.empty()) news.push_back(failures_conclusion(failing));
  for (const auto& [rank, conclusion] : ranked) news.push_back(conclusion);
  return news;
}

Conclusion no_news(std::span<const SeriesHistory> history) {
  if (history.empty()) return {.figure = "No runs", .css_class = "plain", .sentence = "No series."};
  constexpr std::size_t min_runs = 4;
  const bool is_short = std::ranges::all_of(
      history, [](const SeriesHistory& trend) { return trend.series.points.size() < min_runs; });
  return {.figure = is_short ? "Too few runs" : "No change",
          .css_class = "plain",
          .sentence =
              is_short
                  ? fmt::format("It takes at least {} runs of a case to find a change.", min_runs)
                  : "Nothing got slower or faster and stayed so."};
}

}  // namespace

Block history_conclusions(std::span<const SeriesHistory> history) {
  constexpr std::size_t max_shown = 6;
  std::vector<Conclusion> news = latest_news(history);
  if (news.empty()) news = {no_news(history)};
  if (const std::size_t count = news.size(); count > max_shown) {
    news.resize(max_shown);
    news.back().detail = fmt::format("{} other series changed too.", count - max_shown);
  }
  Blocks cards;
  for (Conclusion& conclusion : news) cards.push_back({std::move(conclusion)});
  return make_group(Group::Frame::conclusions, std::move(cards));
}

}  // namespace decodebench::reports
