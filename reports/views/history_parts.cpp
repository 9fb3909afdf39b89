#include "reports/views/history_parts.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

using store::Change;

/// A cross marks a failure. Its height spans at least 10%, so that noise looks flat.
std::string sparkline(const SeriesHistory& one, const std::vector<std::optional<double>>& figures) {
  constexpr std::size_t widest = 24;
  constexpr std::array<std::string_view, 8> bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  struct Column {
    double logs = 0;
    int count = 0;
    bool failed = false;
  };
  std::vector<Column> columns(std::min(figures.size(), widest));
  for (std::size_t i = 0; i < figures.size(); ++i) {
    Column& column = columns[i * columns.size() / figures.size()];
    column.failed = column.failed || is_failure(one.series.points[i].status);
    if (!(figures[i] > 0)) continue;
    column.logs += std::log(*figures[i]);
    ++column.count;
  }
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (Column& column : columns) {
    if (column.count == 0) continue;
    column.logs /= column.count;
    low = std::min(low, column.logs);
    high = std::max(high, column.logs);
  }
  if (low > high && &figures == &one.speedups) return "";
  std::string line;
  for (const Column& column : columns) {
    if (column.count == 0) {
      line += column.failed ? "×" : "·";
    } else {
      line += bars.at(std::lround(7 * (column.logs - low) / std::max(high - low, 0.1)));
    }
  }
  return line;
}

}  // namespace

Cell leading_to(Cell cell, const std::string& page_name, bool linked) {
  if (linked) cell.link = page_name;
  return cell;
}

Grid series_grid(std::span<const SeriesHistory> history, bool linked) {
  Grid grid{"lllrlrrlrr",
            {"series", "case", "variant", "runs", "time", "latest", "best (run)", "speedup",
             "latest", "best (run)"}};
  grid.styles = {"minor", "", "", "minor", "spark", "", "minor", "spark minor", "minor", "minor"};
  for (const SeriesHistory& one : history) {
    const std::vector<store::Point>& points = one.series.points;
    const auto with_run = [&](Cell cell, std::size_t point) {
      cell.text += fmt::format(" ({})", points[point].run);
      return cell;
    };
    const store::Point& latest = points.back();
    grid.rows.push_back(
        {one.series.identity.substr(0, 8),
         leading_to(one.title(), series_page(one.series.identity), linked), one.series.variant,
         count_cell(std::ssize(points)), sparkline(one, one.seconds),
         latest.median ? time_cell(latest.median) : std::string(name_of(latest.status)),
         one.best ? with_run(time_cell(points[*one.best].median), *one.best) : "",
         sparkline(one, one.speedups), ratio_cell(one.speedups.back()),
         one.best_speedup ? with_run(ratio_cell(one.speedups[*one.best_speedup]), *one.best_speedup)
                          : ""});
  }
  return grid;
}

Grid changes_grid(std::span<const SeriesHistory> history, bool linked) {
  Grid grid{"llrllrlll",
            {"case", "variant", "from run", "started (UTC)", "commits", "change", "time", "speedup",
             "subject"}};
  grid.styles = {
      "",      "",     linked ? "minor" : "", "minor", linked ? "minor" : "", "toned", "minor",
      "minor", "minor"};
  for (const SeriesHistory& one : history) {
    for (const Change& change : one.changes) {
      const store::Point& point = one.series.points[change.point];
      const store::Point& earliest = one.series.points[change.earliest];
      const std::string& good = change.previous_revision;
      const bool spans_commits = !good.empty() && !point.revision.empty() && good != point.revision;
      grid.tones.emplace_back(change.improvement_percent > 0 ? "faster" : "slower");
      grid.rows.push_back(
          {leading_to(one.title(), series_page(one.series.identity), linked),
           one.series.variant,
           leading_to({(&earliest == &point ? "" : fmt::format("{} to ", earliest.run)) +
                           std::to_string(point.run),
                       static_cast<double>(point.run)},
                      run_page(point.run), linked),
           one.by_commit ? "" : readable_time(point.started_at),
           (spans_commits ? revision_text(good) + ".." : "") + revision_text(point.revision),
           {change_text(change.improvement_percent) + (change.is_proved ? ", proved by bisect"
                                                       : one.by_speedup
                                                           ? ", against " + one.baseline
                                                           : ""),
            change.improvement_percent},
           format_time(change.time_before) + " to " + format_time(change.time_after),
           change.speedup_before
               ? ratio_text(*change.speedup_before) + " to " + ratio_text(*change.speedup_after)
               : "",
           shortened(point.subject(), 60)});
    }
  }
  return grid;
}

Grid points_grid(const SeriesHistory& one, bool linked) {
  Grid grid{"rlllrrlll",
            {"run", "started (UTC)", "label", "revision", "time", "speedup", "against", "note",
             "subject"}};
  for (std::size_t i = one.series.points.size(); i-- > 0;) {
    const store::Point& point = one.series.points[i];
    const bool changed = std::ranges::count(one.changes, i, &Change::point) > 0;
    grid.rows.push_back({leading_to(count_cell(point.run), run_page(point.run), linked),
                         readable_time(point.started_at), point.label,
                         revision_text(point.revision), time_cell(point.median),
                         ratio_cell(point.speedup), point.speedup ? point.baseline : "",
                         std::string(point.status != Status::ok ? name_of(point.status)
                                     : changed                  ? "change point"
                                     : one.best == i            ? "best"
                                                                : ""),
                         shortened(point.subject(), 60)});
  }
  return grid;
}

/// Points go across in their order, since a store's run ids need not follow the dates.
Chart chart_of(const SeriesHistory& one, bool speedups, bool linked) {
  const std::vector<store::Point>& points = one.series.points;
  const std::vector<std::optional<double>>& figures = speedups ? one.speedups : one.seconds;
  Chart chart{
      Quantity::count,
      one.by_commit
          ? fmt::format("runs in commit order, {} to {}", points.front().revision.substr(0, 7),
                        points.back().revision.substr(0, 7))
          : fmt::format("nth run, from {} to {}", points.front().started_at.substr(0, 10),
                        points.back().started_at.substr(0, 10)),
      speedups ? Quantity::speedup : Quantity::time,
      speedups ? "speedup" : "time",
      {{colour_of(1), {}, true}, {"faster"}}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!figures[i]) continue;
    const store::Point& point = points[i];
    const double reach = std::exp(2 * point.time_error);
    const Dot dot{static_cast<double>(i + 1),
                  *figures[i],
                  fmt::format("run {}, {} {} {} {}: {}", point.run, readable_time(point.started_at),
                              point.label, revision_text(point.revision), point.subject(),
                              speedups ? ratio_text(*figures[i]) : time_cell(point.median).text),
                  speedups ? point.speedup_low.value_or(0) : *figures[i] / reach,
                  speedups ? point.speedup_high.value_or(0) : *figures[i] * reach,
                  linked ? run_page(point.run) : ""};
    chart.traces[0].dots.push_back(dot);
    if (i == (speedups ? one.best_speedup : one.best)) chart.traces[1].dots.push_back(dot);
  }
  for (const Change& change : one.changes) {
    chart.rules.push_back({static_cast<double>(change.point) + 0.5, 0,
                           one.by_commit ? points[change.point].revision.substr(0, 7)
                                         : fmt::format("run {}", points[change.point].run)});
  }
  return chart;
}

Answer lead_of(std::span<const SeriesHistory> history) {
  std::size_t changes = 0;
  std::size_t worse = 0;
  std::size_t failing = 0;
  for (const SeriesHistory& one : history) {
    changes += one.changes.size();
    worse += !one.changes.empty() && one.changes.back().improvement_percent < 0 ? 1 : 0;
    failing += is_failure(one.series.points.back().status) ? 1 : 0;
  }
  std::string sentence = fmt::format("In {} series.", history.size());
  if (worse > 0) sentence += fmt::format(" In {}, the latest change is for the worse.", worse);
  if (failing > 0) sentence += fmt::format(" In {}, the latest run failed.", failing);
  return {.figure = changes == 0 ? "No change points" : count_of(changes, "change point"),
          .tone = worse + failing > 0 ? "slower" : "plain",
          .sentence = sentence};
}

std::string where_measured(const SeriesHistory& one) {
  return fmt::format("{}, on {}{}", one.series.campaign, machine_text(one.series.machine),
                     one.baseline.empty() ? "" : ", against " + one.baseline);
}

Grid runs_grid(std::span<const store::RunListing> runs, bool linked) {
  Grid grid{"rlllrrrllll",
            {"run", "started (UTC)", "campaign", "label", "cases", "variants", "failed", "state",
             "machine", "revision", "subject"}};
  grid.styles = {"",      "",      "",      "minor", "minor", "minor",
                 "minor", "minor", "minor", "minor", "minor"};
  for (const store::RunListing& listing : runs) {
    const RunRecord& run = listing.run;
    grid.rows.push_back(
        {leading_to(count_cell(run.id), run_page(run.id), linked), readable_time(run.started_at),
         run.name, run.label, std::to_string(listing.cases), std::to_string(listing.variants),
         std::to_string(listing.failures),
         run.measured_here() || !run.is_complete() ? name_of(run.state) : "imported", listing.host,
         revision_text(run.revision),
         linked && run.commit ? shortened(run.commit->subject, 60) : ""});
  }
  return grid;
}

}  // namespace decodebench::reports
