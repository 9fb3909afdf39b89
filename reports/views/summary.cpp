// Builds a run's document. The speedup table is made here, and the sections are put in order.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/views/advice.hpp"
#include "reports/views/conclusions.hpp"
#include "reports/views/notes.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Says why a result has no speedup. Empty if it has a time and the run compares nothing.
std::string no_speedup_reason(const Summary& summary, const CaseSummary& item,
                              const ResultSummary& result, const SpeedupTable& table) {
  const ResultRecord& record = result.record;
  if (item.record.is_benchmark() && !record.baseline) {
    if (record.excluded) return "removed";
    if (result.times && item.result_of(item.baseline)->record.excluded) return "added";
  }
  if (result.times) return table.has_speedups ? table.baseline + " has no time" : "";
  const bool unraced = summary.run.as_tuning() != nullptr && !is_failure(record.status);
  return fmt::format("{}; {}", unraced ? "not raced" : name_of(record.status),
                     record.message.substr(0, record.message.find('\n')));
}

SpeedupTable speedup_table(const Summary& summary) {
  const RunRecord& run = summary.run;
  const bool tuned = run.as_tuning() != nullptr;
  SpeedupTable table{.baseline = summary.totals.empty() ? "" : summary.totals.front().variant,
                     .time_heading = summary.overall.size() == 1 ? summary.overall[0].variant
                                     : tuned                     ? "tuned"
                                                                 : "time",
                     .has_speedups = tuned || (!summary.overall.empty() && is_listed_by_case(run))};
  std::vector<const CaseSummary*> cases = worst_first(summary);
  if (!is_suite(summary) || !summary.machines.empty())
    std::ranges::sort(cases);  // the run's own order
  for (const CaseSummary* listed : cases) {
    const CaseSummary& item = *listed;
    const ResultSummary* baseline = item.result_of(item.baseline);
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      SpeedupTable::Row& row = table.rows.emplace_back(SpeedupTable::Row{
          .case_name = item.record.name,
          .variant = record.variant,
          .speedup = result.speedup,
          .verdict = !result.speedup ? no_speedup_reason(summary, item, result, table)
                                     : verdict_text(*result.speedup, run.is_measured()) +
                                           (result.coarser ? ", but coarser" : ""),
          .status = record.status,
          .is_baseline = &result == baseline,
          .memory = result.times ? bytes_cell(record.peak_bytes).text : "",
          .output = output_text(result, item, run)});
      if (result.speedup && result.speedup->verdict == stats::Verdict::inconclusive)
        row.doubt = doubt_text(*result.speedup);
      if (baseline != nullptr && baseline->times) row.baseline_time = baseline->times->median;
      if (result.times) row.time = result.times->median;
      for (const analysis::MachineGroup& group : summary.machines) {
        if (&result == summary.cases[group.first].results.data())
          row.machine = machine_group_title(group);
      }
    }
  }
  return table;
}

/// Builds the cards with which every format begins, and their sentences for an image.
Block conclusion_cards(const Summary& summary) {
  Blocks cards;
  for (const Conclusion& conclusion : conclusions_of(summary)) {
    cards.push_back({conclusion});
    cards.push_back({Paragraph{conclusion.sentence + " " + conclusion.target}, image});
  }
  return make_group(Group::Frame::conclusions, std::move(cards));
}

/// Shows the first failures in every format. The terminal's details and the page have them all.
void add_failures(Blocks& blocks, Failures failures) {
  constexpr std::ptrdiff_t max_shown = 10;
  blocks.push_back({failures, html});
  Failures rest;
  if (std::ssize(failures.entries) > max_shown) {
    rest.entries.assign(failures.entries.begin() + max_shown, failures.entries.end());
    failures.entries.resize(max_shown);
  }
  blocks.insert(blocks.end(),
                {{failures, textual},
                 {Paragraph{fmt::format("There are {} other failures.", rest.entries.size())},
                  rest.entries.empty() ? nowhere : textual},
                 {rest, terminal_details}});
}

/// Truncates a list to a length that suits a pull request comment.
List truncated_list(std::vector<std::string> items) {
  constexpr std::size_t max_items = 25;
  if (const std::size_t count = items.size(); count > max_items) {
    items.resize(max_items);
    items.push_back(fmt::format("and {} more, which --format html shows", count - max_items));
  }
  return {std::move(items)};
}

/// Returns the table that a terminal shows without --details.
Blocks terminal_table(const Summary& summary, SpeedupTable speedups) {
  if (summary.run.as_tuning() != nullptr) return {{winners_table(summary), terminal}};
  if (is_suite(summary)) return suite_table(speedups);
  if (!is_listed_by_case(summary.run)) {
    Blocks tables;
    for (const Tuning& tuning : summary.run.tunings())
      tables.push_back({tasks_table(summary, tuning), terminal});
    return tables.empty() ? Blocks{{results_table(summary), terminal}} : tables;
  }
  // The notes name the cases that were skipped as a whole.
  std::set<std::string> attempted;
  for (const SpeedupTable::Row& row : speedups.rows) {
    if (row.status != Status::skipped) attempted.insert(row.case_name);
  }
  std::erase_if(speedups.rows, [&](const SpeedupTable::Row& row) {
    return !attempted.contains(row.case_name) && row.machine.empty();
  });
  return {{speedups, terminal}};
}

Block speedups_section(const Summary& summary, const SpeedupTable& speedups) {
  return section(speedups.has_speedups ? "Speedups" : "Times",
                 speedups.has_speedups
                     ? fmt::format("A speedup is the time of {} divided by the variant's, so more "
                                   "than 1x is faster. The interval shows how sure it is.",
                                   quoted_name(speedups.baseline))
                     : "The median time of one call.",
                 {{speedups, html | image | (summary.overall.empty() ? nowhere : markdown)}},
                 summary.run.as_tuning() != nullptr ? image : everywhere);
}

std::string summary_subtitle(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::string subtitle = run_text(run);
  if (!summary.machines.empty()) {
    subtitle += fmt::format(" · {} kinds of machine", summary.machines.size());
  } else if (!summary.cases.empty() && summary.cases.front().record.machine != Machine{}) {
    subtitle += " · " + machine_text(summary.cases.front().record.machine);
  }
  if (!run.revision.empty()) subtitle += " · " + revision_text(run.revision);
  return subtitle;
}

}  // namespace

Document document_of(const Summary& summary) {
  const RunRecord& run = summary.run;
  const SpeedupTable speedups = speedup_table(summary);
  const Notes notes = notes_of(summary);
  const std::vector<std::string> machines = conclusions_by_machine(summary);
  Blocks blocks{{Heading{run.name}, markdown},
                conclusion_cards(summary),
                {List{cautions(summary), true}, textual | html | image},
                {List{machines, true}, textual | html}};
  std::ranges::move(terminal_table(summary, speedups), std::back_inserter(blocks));

  // If nothing was compared, a tuning's own tables come first.
  const bool tunings_first = !run.tunings().empty() && summary.overall.empty();
  if (tunings_first) add_tunings(blocks, summary, speedups);
  blocks.push_back(speedups_section(summary, speedups));
  add_failures(blocks, failures_of(summary));
  blocks.push_back({List{notes.warnings}, terminal});
  blocks.push_back({truncated_list(notes.warnings), markdown});
  blocks.push_back(section("Notes", "", {{List{notes.warnings}}}, html));
  add_profiles(blocks, summary);
  add_pictures(blocks, summary);
  add_sweeps(blocks, summary);
  add_timing_charts(blocks, summary);
  add_result_tables(blocks, summary);
  add_metrics_and_layers(blocks, summary);
  if (!tunings_first) add_tunings(blocks, summary, speedups);
  add_provenance(blocks, summary, notes.method);
  return {run.name, summary_subtitle(summary), std::move(blocks),
          fmt::format("{} ({})", run.name, run_text(run))};
}

}  // namespace decodebench::reports
