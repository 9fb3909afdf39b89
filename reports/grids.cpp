#include "reports/grids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "reports/phrases.hpp"

namespace decodebench::reports {
namespace {

Grid::Cell figure(const std::optional<double>& value, int decimals, const char* unknown = "") {
  if (!value) return unknown;
  return {fmt::format("{:.{}f}", *value, decimals), value};
}

std::optional<double> scaled(const std::optional<double>& value, double factor) {
  return value ? std::optional(*value * factor) : std::nullopt;
}

Grid::Cell variant_cell(const Summary& summary, const ResultRecord& record) {
  return summary.totals.size() > 1 || summary.run.measured_here() ? record.variant : "";
}

Grid::Cell error_cell(const ResultRecord& record) {
  if (!record.accuracy) return "";
  return {fmt::format("{:.1e}", record.accuracy->error), record.accuracy->error};
}

std::vector<Grid::Cell> result_row(const Summary& summary, const CaseSummary& item,
                                   const ResultSummary& result) {
  const ResultRecord& record = result.record;
  const std::optional<Times>& times = result.times;
  return {
      item.record.name,
      variant_cell(summary, record),
      time_cell(times ? std::optional(times->median) : std::nullopt),
      time_cell(times && record.samples.size() != 1 ? times->mean : std::nullopt),
      time_cell(result.quantiles && record.samples.size() > 1 ? std::optional(result.quantiles->p95)
                                                              : std::nullopt),
      times && !record.samples.empty() ? count_cell(std::ssize(record.samples)) : "",
      bytes_cell(times ? record.peak_bytes : std::nullopt),
      bytes_cell(times ? record.working_bytes : std::nullopt),
      error_cell(record),
      output_text(result, summary.run),
      summary.machines.empty() ? "" : item.record.machine.host};
}

}  // namespace

Grid::Cell time_cell(const std::optional<Seconds>& time) {
  return time ? Grid::Cell(format_time(*time), time->count()) : "";
}

Grid::Cell bytes_cell(const std::optional<std::int64_t>& bytes) {
  return bytes ? Grid::Cell(format_bytes(*bytes), static_cast<double>(*bytes)) : "";
}

Grid::Cell count_cell(std::int64_t count) {
  return {std::to_string(count), static_cast<double>(count)};
}

Grid results_grid(const Summary& summary) {
  Grid grid{"llrrrrrrrll",
            {"case", "variant", "time", "mean", "p95", "samples", "memory", "working", "error",
             "output", "host"}};
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results)
      grid.rows.push_back(result_row(summary, item, result));
  }
  return grid;
}

Grid rates_grid(const Summary& summary) {
  std::set<std::string> amounts;
  for (const CaseSummary& item : summary.cases) {
    for (const auto& [name, amount] : item.record.amounts) amounts.insert(name);
  }
  Grid grid{"lll" + std::string(amounts.size() + 2, 'r'),
            {"case", "variant", "precision", "error"}};
  for (const std::string& name : amounts) grid.headings.push_back(name + "/s");
  grid.headings.emplace_back("GFLOP/s");
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      if (result.per_second.empty() && !result.flop_per_s) continue;
      const ResultRecord& record = result.record;
      auto& row = grid.rows.emplace_back(std::vector<Grid::Cell>{
          item.record.name, variant_cell(summary, record), record.precision, error_cell(record)});
      for (const std::string& name : amounts) {
        const auto rate = result.per_second.find(name);
        row.push_back(rate == result.per_second.end()
                          ? Grid::Cell()
                          : Grid::Cell(figure_text(rate->second), rate->second));
      }
      row.emplace_back(rate_text(result.flop_per_s), result.flop_per_s);
    }
  }
  return grid;
}

Grid weighted_grid(const Summary& summary) {
  Grid grid{"lr" + std::string(summary.totals.size(), 'r'), {"case", "weight"}};
  std::vector<Grid::Cell> sums{"Total", ""};
  for (const Total& total : summary.totals) {
    grid.headings.push_back(total.variant);
    sums.push_back(total.timed == 0 ? "" : time_cell(total.weighted_time));
    if (total.timed < total.cases)
      sums.back().text += fmt::format(" ({} of {})", total.timed, count_of(total.cases, "case"));
  }
  for (const CaseSummary& item : summary.cases) {
    const double weight = item.record.weight;
    auto& row = grid.rows.emplace_back(
        std::vector<Grid::Cell>{item.record.name, {to_text(weight), weight}});
    for (const Total& total : summary.totals) {
      const ResultSummary* result = item.result_of(total.variant);
      row.push_back(result != nullptr && result->times ? time_cell(weight * result->times->median)
                                                       : "");
    }
  }
  grid.rows.push_back(std::move(sums));
  return grid;
}

std::vector<std::string> problems(const Summary& summary) {
  std::vector<std::string> failed;
  std::vector<std::string> skipped;
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      const bool unraced = item.record.stopped_by == Stop::trials;
      if (record.status == Status::ok || (unraced && !record.baseline)) continue;
      const bool whole_case = item.record.stopped_by == Stop::skipped || summary.totals.size() == 1;
      (is_failure(record.status) ? failed : skipped)
          .push_back(fmt::format("{}{}: {}; {}", whole_case ? "" : record.variant + " on ",
                                 item.record.name, name_of(record.status),
                                 join(split(record.message, '\n'), " ")));
      if (whole_case) break;
    }
  }
  failed.insert(failed.end(), skipped.begin(), skipped.end());
  return failed;
}

Grid tasks_grid(const Summary& summary, const Tuning& tuning) {
  Grid grid{"rlrrrrrrl",
            {"ID", "Name", "FLOP", "Weight", "Speed (GFLOPS)", "Latency (us)",
             "Weighted Latency (us)", "Trials", "Terminated"}};
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(tuning.variant);
    if (result == nullptr || !result->record.task) continue;
    const TaskRecord& task = *result->record.task;
    result = &item.in_use(*result);
    const double weight = item.record.weight;
    const auto latency =
        result->times ? std::optional(1e6 * result->times->median.count()) : std::nullopt;
    grid.rows.push_back({count_cell(task.number),
                         item.record.name,
                         figure(item.record.flop, 0),
                         {to_text(weight), weight},
                         figure(scaled(result->flop_per_s, 1e-9), 4, "N/A"),
                         figure(latency, 4, "N/A"),
                         figure(scaled(latency, weight), 4, "N/A"),
                         count_cell(task.trials),
                         task.terminated ? "Y" : ""});
  }
  return grid;
}

Grid profile_grid(const Tuning& tuning) {
  Grid grid{"lrr", {"Tuning time", "Time (min)", "Percentage"}};
  const auto add = [&](const std::string& name, Seconds time) {
    const bool known = tuning.length > Seconds{};
    grid.rows.push_back(
        {name, figure(time.count() / 60, 4), known ? figure(100 * time / *tuning.length, 2) : ""});
  };
  for (const Tuning::Cost& cost : tuning.profile) add(cost.name, cost.time);
  if (tuning.length) add("Total", *tuning.length);
  return grid;
}

std::string tuning_totals(const Summary& summary, const Tuning& tuning) {
  const auto total = std::ranges::find(summary.totals, tuning.variant, &Total::variant);
  if (total == summary.totals.end()) return "";
  const std::size_t tasks = tasks_grid(summary, tuning).rows.size();
  return fmt::format(
      "{}{}, {} terminated, {}; weighted latency {:.2f} us{}.",
      summary.totals.size() > 1 ? tuning.variant + ": " : "", count_of(tasks, "task"),
      total->terminated, count_of(static_cast<std::size_t>(total->trials), "trial"),
      1e6 * total->weighted_time.count(),
      summary.run.measured_here() && total->timed == tasks
          ? fmt::format(", against {:.2f} us with the defaults",
                        1e6 * summary.totals.front().weighted_time.count())
      : total->timed < tasks ? fmt::format(", without {} that are N/A", tasks - total->timed)
                             : "");
}

Grid winners_grid(const Summary& summary) {
  Grid grid{"lrlll", {"raced", "speedup", "95% interval", "verdict", "setting"}};
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary& tuned = item.results.back();
    const std::optional<TaskRecord>& task = tuned.record.task;
    if (!task || task->favourite.empty()) continue;
    grid.rows.push_back({item.record.name, tuned.speedup ? ratio_text(tuned.speedup->value) : "",
                         tuned.speedup ? interval_text(*tuned.speedup) : "",
                         std::string(tuned.speedup ? stats::name_of(tuned.speedup->verdict)
                                                   : name_of(tuned.record.status)),
                         task->favourite + (task->believed == true ? "" : " (not kept)")});
  }
  return grid;
}

void add_tunings(Document& document, const Summary& summary) {
  for (const Tuning& tuning : summary.run.tunings()) {
    document.paragraph(tuning_totals(summary, tuning), true);
    document.table(tasks_grid(summary, tuning));
    if (summary.run.measured_here()) document.table(winners_grid(summary));
    document.table(profile_grid(tuning));
  }
}

}  // namespace decodebench::reports
