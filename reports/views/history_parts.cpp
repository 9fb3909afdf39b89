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

/// Draws a series' values as block characters, with a cross for a failure. The full height spans at
/// least 10%, so that noise looks flat. A series that has no speedups gets no speedup sparkline.
std::string sparkline(const SeriesHistory& trend,
                      const std::vector<std::optional<double>>& values) {
  constexpr std::size_t max_columns = 24;
  constexpr std::array<std::string_view, 8> bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  struct Column {
    double log_mean = 0;
    int count = 0;
    bool failed = false;
  };
  std::vector<Column> columns(std::min(values.size(), max_columns));
  for (std::size_t i = 0; i < values.size(); ++i) {
    Column& column = columns[i * columns.size() / values.size()];
    column.failed = column.failed || is_failure(trend.series.points[i].status);
    if (!(values[i] > 0)) continue;
    column.log_mean += std::log(*values[i]);
    ++column.count;
  }
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (Column& column : columns) {
    if (column.count == 0) continue;
    column.log_mean /= column.count;
    low = std::min(low, column.log_mean);
    high = std::max(high, column.log_mean);
  }
  if (low > high && &values == &trend.speedups) return "";
  std::string line;
  for (const Column& column : columns) {
    if (column.count == 0) {
      line += column.failed ? "×" : "·";
    } else {
      line += bars.at(std::lround(7 * (column.log_mean - low) / std::max(high - low, 0.1)));
    }
  }
  return line;
}

}  // namespace

Cell with_link(Cell cell, const std::string& page_name, bool linked) {
  if (linked) cell.link = page_name;
  return cell;
}

Table series_table(std::span<const SeriesHistory> history, bool linked) {
  Table table{"llrlrrlrrl",
              {"case", "variant", "runs", "times", "latest", "best (run)", "speedups", "latest",
               "best (run)", "series"}};
  table.column_classes = {"",      "",      "minor", "spark", "", "minor", "spark minor",
                          "minor", "minor", "minor"};
  for (const SeriesHistory& trend : history) {
    const std::vector<store::Point>& points = trend.series.points;
    const auto with_run = [&](Cell cell, std::size_t point) {
      cell.text += fmt::format(" ({})", points[point].run);
      return cell;
    };
    const store::Point& latest = points.back();
    table.rows.push_back(
        {with_link(trend.title(), series_page(trend.series.identity), linked), trend.series.variant,
         count_cell(std::ssize(points)), sparkline(trend, trend.seconds),
         latest.median ? time_cell(latest.median) : std::string(name_of(latest.status)),
         trend.best ? with_run(time_cell(points[*trend.best].median), *trend.best) : "",
         sparkline(trend, trend.speedups), ratio_cell(trend.speedups.back()),
         trend.best_speedup
             ? with_run(ratio_cell(trend.speedups[*trend.best_speedup]), *trend.best_speedup)
             : "",
         trend.series.identity.substr(0, 8)});
  }
  return table;
}

Table changes_table(std::span<const SeriesHistory> history, bool linked) {
  Table table{"lllllllll",
              {"case", "variant", "change", "commit", "time", "speedup", "from run",
               "started (UTC)", "revisions"}};
  table.column_classes = {"", "", "toned", "minor", "minor", "minor", "minor", "minor", "minor"};
  for (const SeriesHistory& trend : history) {
    for (const Change& change : trend.changes) {
      const store::Point& point = trend.series.points[change.point];
      const store::Point& earliest = trend.series.points[change.earliest];
      const std::string& previous = change.previous_revision;
      const bool spans_commits =
          !previous.empty() && !point.revision.empty() && previous != point.revision;
      table.row_classes.emplace_back(change.improvement_percent > 0 ? "faster" : "slower");
      table.rows.push_back(
          {with_link(trend.title(), series_page(trend.series.identity), linked),
           trend.series.variant,
           {change_text(speedup_of(change)) + (change.is_proved   ? ", proved by bisect"
                                               : trend.by_speedup ? ", against " + trend.baseline
                                                                  : ""),
            change.improvement_percent},
           shortened(point.subject(), 60),
           format_time(change.time_before) + " to " + format_time(change.time_after),
           change.speedup_before
               ? ratio_text(*change.speedup_before) + " to " + ratio_text(*change.speedup_after)
               : "",
           with_link({(&earliest == &point ? "" : fmt::format("{} to ", earliest.run)) +
                          std::to_string(point.run),
                      static_cast<double>(point.run)},
                     run_page(point.run), linked),
           trend.by_commit ? "" : readable_time(point.started_at),
           (spans_commits ? revision_text(previous) + ".." : "") + revision_text(point.revision)});
    }
  }
  return table;
}

Table points_table(const SeriesHistory& trend, bool linked) {
  Table table{"rllrrllll",
              {"run", "started (UTC)", "label", "time", "speedup", "against", "note", "commit",
               "revision"}};
  for (std::size_t i = trend.series.points.size(); i-- > 0;) {
    const store::Point& point = trend.series.points[i];
    const bool changed = std::ranges::count(trend.changes, i, &Change::point) > 0;
    table.rows.push_back({with_link(count_cell(point.run), run_page(point.run), linked),
                          readable_time(point.started_at), point.label, time_cell(point.median),
                          ratio_cell(point.speedup), point.speedup ? point.baseline : "",
                          std::string(point.status != Status::ok ? name_of(point.status)
                                      : changed                  ? "change point"
                                      : trend.best == i          ? "best"
                                                                 : ""),
                          shortened(point.subject(), 60), revision_text(point.revision)});
  }
  return table;
}

/// Charts a series' times or speedups. The x axis is the position in the series, since run ids need
/// not follow the dates.
Chart series_chart(const SeriesHistory& trend, bool plot_speedups, bool linked) {
  const std::vector<store::Point>& points = trend.series.points;
  const std::vector<std::optional<double>>& values = plot_speedups ? trend.speedups : trend.seconds;
  Chart chart{
      Quantity::count,
      trend.by_commit
          ? fmt::format("runs in commit order, {} to {}", points.front().revision.substr(0, 7),
                        points.back().revision.substr(0, 7))
          : fmt::format("nth run, from {} to {}", points.front().started_at.substr(0, 10),
                        points.back().started_at.substr(0, 10)),
      plot_speedups ? Quantity::speedup : Quantity::time,
      plot_speedups ? "speedup" : "time",
      {{colour_class(1), {}, true}, {"faster"}}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!values[i]) continue;
    const store::Point& point = points[i];
    const double error_factor = std::exp(2 * point.time_error);
    const DataPoint plotted{
        static_cast<double>(i + 1),
        *values[i],
        fmt::format("run {}, {} {} {} {}: {}", point.run, readable_time(point.started_at),
                    point.label, revision_text(point.revision), point.subject(),
                    plot_speedups ? ratio_text(*values[i]) : time_cell(point.median).text),
        plot_speedups ? point.speedup_low.value_or(0) : *values[i] / error_factor,
        plot_speedups ? point.speedup_high.value_or(0) : *values[i] * error_factor,
        linked ? run_page(point.run) : ""};
    chart.datasets[0].points.push_back(plotted);
    if (i == (plot_speedups ? trend.best_speedup : trend.best))
      chart.datasets[1].points.push_back(plotted);
  }
  for (const Change& change : trend.changes) {
    chart.vertical_lines.push_back({static_cast<double>(change.point) + 0.5, 0,
                                    trend.by_commit
                                        ? points[change.point].revision.substr(0, 7)
                                        : fmt::format("run {}", points[change.point].run)});
  }
  return chart;
}

std::string series_subtitle(const SeriesHistory& trend) {
  return fmt::format("{}, on {}{}", trend.series.campaign, machine_text(trend.series.machine),
                     trend.baseline.empty() ? "" : ", against " + trend.baseline);
}

Table runs_table(std::span<const store::RunListing> runs, bool linked) {
  Table table{"rlllrrrllll",
              {"run", "started (UTC)", "campaign", "label", "cases", "variants", "failed", "state",
               "machine", "commit", "revision"}};
  table.column_classes = {"",      "",      "",      "minor", "minor", "minor",
                          "minor", "minor", "minor", "minor", "minor"};
  for (const store::RunListing& listing : runs) {
    const RunRecord& run = listing.run;
    table.rows.push_back(
        {with_link(count_cell(run.id), run_page(run.id), linked), readable_time(run.started_at),
         run.name, run.label, std::to_string(listing.cases), std::to_string(listing.variants),
         std::to_string(listing.failures),
         run.is_measured() || !run.is_complete() ? name_of(run.state) : "imported", listing.host,
         linked && run.commit ? shortened(run.commit->subject, 60) : "",
         revision_text(run.revision)});
  }
  return table;
}

}  // namespace decodebench::reports
