// A summary for the terminal.
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/grids.hpp"
#include "reports/machines.hpp"
#include "reports/phrases.hpp"
#include "reports/render.hpp"
#include "reports/table.hpp"

namespace decodebench::reports {
namespace {

std::string headline(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::string text = wrap(fmt::format("{} ({})", run.name, run_text(run)));
  for (const std::string& caution : cautions(run)) text += wrap(caution);
  if (!summary.overall.empty()) text += "\n";
  for (const Overall& overall : summary.overall) {
    text += wrap(answer(overall, run));
    for (const std::string& line : {weighted_text(overall, summary), target_text(overall, run)}) {
      if (!line.empty()) text += wrap(line, 2);
    }
  }
  for (const std::string& line : answers_by_machine(summary)) text += "\n" + wrap(line);
  return text;
}

void add_result(Table& table, const ResultSummary& result, const RunRecord& run) {
  const ResultRecord& record = result.record;
  const std::optional<Speedup>& speedup = result.speedup;
  table.row({"  " + record.variant, result.times ? format_time(result.times->median) : "",
             speedup ? ratio_text(speedup->value) : "", speedup ? interval_text(*speedup) : "",
             result.times ? bytes_text(record.peak_bytes) : "", output_text(result, run),
             verdict_text(result, run)});
  table.message(record.message, 6);
  if (is_failure(record.status)) table.quote(record.log, 6);
  for (const std::string& note : result_notes(result)) table.line(note, 6);
}

std::string case_tables(const Summary& summary) {
  Table table("lrrlrll");
  for (const CaseSummary& item : summary.cases) {
    table.line("");
    for (const MachineGroup& group : summary.machines) {
      if (&item == &summary.cases[group.first]) table.line("== " + group_title(group));
    }
    if (item.record.stopped_by == Stop::skipped && !item.results.empty()) {
      table.line(item.record.name + ": skipped; " + item.results.front().record.message);
      continue;
    }
    // Another tool's file may have nothing for a column.
    const auto heading = [&](const char* text, auto has) {
      return summary.run.measured_here() || std::ranges::any_of(item.results, has) ? text : "";
    };
    const bool compares = item.results.size() > 1;
    table.row(
        {item.record.name, "time", compares ? "speedup" : "",
         heading(compares ? "95% interval" : "",
                 [](const ResultSummary& result) {
                   return result.speedup && result.speedup->interval;
                 }),
         heading("memory",
                 [](const ResultSummary& result) { return result.record.peak_bytes.has_value(); }),
         "output", compares ? "verdict" : ""});
    for (const ResultSummary& result : item.results) add_result(table, result, summary.run);
  }
  return table.render();
}

/// The largest few, as shares of their sum.
std::string spans_text(const Numbers& spans) {
  std::multimap<double, std::string, std::greater<>> largest_first;
  double total = 0;
  for (const auto& [name, seconds] : spans) {
    if (!(seconds > 0)) continue;
    largest_first.emplace(seconds, name);
    total += seconds;
  }
  std::vector<std::string> parts;
  for (const auto& [seconds, name] : largest_first) {
    if (parts.size() < 2) parts.push_back(fmt::format("{} {:.0f}%", name, 100 * seconds / total));
  }
  return join(parts, ", ");
}

std::string details(const Summary& summary) {
  const bool own = summary.run.measured_here();
  Table table("lrrrrrrrl");
  table.line("");
  std::vector<std::string> headings{"Details", "samples", "mean", "p95"};
  if (own)
    headings.insert(headings.end(), {"set-up", "1st call", "working", "error", "time goes to"});
  table.row(headings);
  bool any = false;
  for (const CaseSummary& item : summary.cases) {
    bool named = false;
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!result.times || (!own && record.samples.size() < 2)) continue;
      if (!std::exchange(named, true)) table.line(item.record.name);
      any = true;
      table.row({"  " + record.variant, std::to_string(record.samples.size()),
                 time_text(result.times->mean),
                 result.quantiles ? format_time(result.quantiles->p95) : "",
                 time_text(result.set_up()), time_text(result.cold("first_call")),
                 bytes_text(record.working_bytes),
                 record.accuracy ? fmt::format("{:.1e}", record.accuracy->error) : "",
                 spans_text(record.spans)});
    }
  }
  return any ? table.render() : "";
}

}  // namespace

std::string render_text(const Summary& summary) {
  std::string text = headline(summary);
  Document more(Format::text);
  if (summary.is_own_tuning()) {
    more.list(problems(summary));
  } else if (summary.run.measured_here() || summary.run.planned_comparisons > 0) {
    text += case_tables(summary) + details(summary);
    const auto has_amounts = [](const CaseSummary& item) { return !item.record.amounts.empty(); };
    if (std::ranges::any_of(summary.cases, has_amounts)) more.table(rates_grid(summary));
  } else if (summary.run.tunings().empty()) {
    more.table(results_grid(summary));
    more.table(rates_grid(summary));
    more.list(problems(summary));
  }
  add_tunings(more, summary);
  more.list(closing_notes(summary));
  return more.contents().empty() ? text : text + "\n" + more.contents();
}

}  // namespace decodebench::reports
