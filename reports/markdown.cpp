// A summary for a pull request: the answer, what matters most in one table, and the rest folded.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "reports/grids.hpp"
#include "reports/machines.hpp"
#include "reports/phrases.hpp"
#include "reports/render.hpp"

namespace decodebench::reports {
namespace {

// A comment on GitHub holds 65,536 characters.
constexpr std::size_t most_open_rows = 25;
constexpr std::size_t most_detailed_rows = 150;

Grid speedups_grid(const Summary& summary, bool slower_only) {
  Grid grid{
      "llrrrlll",
      {"case", "variant", "baseline", "time", "speedup", "95% interval", "verdict", "output"}};
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* baseline = item.result_of(item.baseline);
    for (const ResultSummary& result : item.results) {
      const std::optional<Speedup>& speedup = result.speedup;
      const bool slower = speedup && speedup->verdict == stats::Verdict::slower;
      if (&result == baseline || (slower_only && !slower)) continue;
      grid.rows.push_back(
          {item.record.name, summary.overall.size() > 1 ? result.record.variant : "",
           baseline != nullptr && baseline->times ? format_time(baseline->times->median) : "",
           result.times ? format_time(result.times->median) : "",
           speedup ? ratio_text(speedup->value) : "", speedup ? interval_text(*speedup) : "",
           verdict_text(result, summary.run), output_text(result, summary.run)});
    }
  }
  grid.headings[2] = summary.totals.front().variant;
  if (summary.overall.size() == 1) grid.headings[3] = summary.overall.front().variant;
  return grid;
}

void add_speedups(Document& document, const Summary& summary) {
  const Grid all = speedups_grid(summary, false);
  if (all.rows.size() <= most_open_rows) return document.table(all);
  document.table(speedups_grid(summary, true));
  document.fold(fmt::format("All {} comparisons", all.rows.size()));
  document.table(all);
  document.unfold();
}

/// Each once, with whom it is about.
std::vector<std::string> remarks_on_results(const Summary& summary) {
  std::map<std::string, std::vector<std::string>> subjects;
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      for (const std::string& note : result_notes(result)) {
        subjects[note].push_back(result.record.variant + " on " + item.record.name);
      }
    }
  }
  std::vector<std::string> notes;
  notes.reserve(subjects.size());
  for (const auto& [note, who] : subjects) {
    notes.push_back(
        fmt::format("{}: {}", who.size() > 1 ? count_of(who.size(), "result") : who.front(), note));
  }
  return notes;
}

void add_some(Document& document, std::vector<std::string> items) {
  if (items.size() > most_open_rows) {
    const std::size_t more = items.size() - most_open_rows;
    items.resize(most_open_rows);
    items.push_back(fmt::format("and {} more, which --format html shows", more));
  }
  document.list(items);
}

}  // namespace

std::string render_markdown(const Summary& summary) {
  const RunRecord& run = summary.run;
  Document document(Format::markdown);
  document.heading(run.name);
  for (const std::string& caution : cautions(run)) document.paragraph(caution);
  for (const Overall& overall : summary.overall) {
    document.paragraph(answer(overall, run), true);
    document.paragraph(weighted_text(overall, summary) + " " + target_text(overall, run));
  }
  for (const std::string& line : answers_by_machine(summary)) document.paragraph(line);
  add_some(document, problems(summary));
  const Grid results = results_grid(summary);
  if (!summary.overall.empty()) {
    add_speedups(document, summary);
  } else if (run.tunings().empty()) {
    document.table(results);
  }
  add_tunings(document, summary);

  document.fold("Details");
  if (!summary.overall.empty() && results.rows.size() <= most_detailed_rows)
    document.table(results);
  if (run.tunings().empty() && results.rows.size() <= most_detailed_rows)
    document.table(rates_grid(summary));
  add_some(document, remarks_on_results(summary));
  for (const std::string& note : closing_notes(summary)) document.paragraph(note);
  document.paragraph(fmt::format("From decodebench {}, {}.", run.tool_version, run_text(run)));
  document.code(repeating_command(run));
  document.unfold();
  return document.contents();
}

}  // namespace decodebench::reports
