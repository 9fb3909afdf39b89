// Builds a run's document. The conclusions and the speedup table are made here, and the other
// sections are put in order.
#include <fmt/core.h>

#include "core/base/text.hpp"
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
                     .has_speedups = tuned || (!summary.overall.empty() && is_listed_by_case(run)),
                     .imported = !run.is_measured()};
  std::vector<const CaseSummary*> cases = worst_first(summary);
  if (!is_suite(summary) || !summary.machines.empty())
    std::ranges::sort(cases);  // the run's own order
  for (const CaseSummary* listed : cases) {
    const CaseSummary& item = *listed;
    const bool is_benchmark = item.record.is_benchmark();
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
          .case_is_skipped = item.record.stopped_by == Stop::skipped,
          .memory = result.times ? bytes_cell(record.peak_bytes).text : "",
          .output = output_text(result, item, run),
          .message = record.message,
          .log = record.log,
          .debug_command = record.debug_command,
          .notes = is_benchmark ? std::vector<std::string>{} : result_notes(result, item)});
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

/// Builds a card for each variant's overall result. If nothing was compared, HTML shows each
/// variant's total time instead.
Block conclusion_cards(const Summary& summary) {
  const RunRecord& run = summary.run;
  Blocks cards;
  bool has_html_card = false;
  for (const Overall& overall : summary.overall) {
    const bool is_informative = run.tunings().empty() || overall.compared > 0;
    has_html_card = has_html_card || is_informative;
    if (is_suite(summary)) {
      cards.push_back({suite_conclusion(overall, summary)});
      continue;
    }
    cards.push_back({Conclusion{overall.variant, overall.speedup,
                                overall.failures > 0 ? "Failed" : "No comparison",
                                verdict_class(overall.speedup, overall.failures > 0),
                                headline_text(overall, summary), weighted_text(overall, summary),
                                target_text(overall, run), overall.target_met.value_or(false),
                                worst_psnr_text(summary, overall.variant)},
                     textual | (is_informative ? html : nowhere)});
  }
  for (const Total& total : summary.totals) {
    const auto tuning = std::ranges::find(run.tunings(), total.variant, &Tuning::variant);
    const bool is_tuned = tuning != run.tunings().end();
    if (has_html_card || (run.as_tuning() != nullptr && !is_tuned)) continue;
    cards.push_back(
        {Conclusion{
             .figure = total.timed > 0 ? format_time(total.weighted_time) : "No time",
             .css_class = "plain",
             .sentence =
                 is_tuned
                     ? tuning_totals_text(summary, *tuning)
                     : fmt::format("{}, {} {} of {}. There is no other variant to compare it with.",
                                   total.variant, total.cases == 1 ? "on" : "summed over",
                                   total.timed, count_of(total.cases, "case")),
             .detail = run.as_tuning() != nullptr ? run.as_tuning()->outcome : ""},
         html});
  }
  return make_group(Group::Frame::conclusions, std::move(cards));
}

/// Returns a sentence for each result that failed, and then for each that was skipped.
std::vector<std::string> failure_and_skip_notes(const Summary& summary) {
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

/// Truncates a list to a length that suits a pull request comment.
List truncated_list(std::vector<std::string> items) {
  constexpr std::size_t max_items = 25;
  if (const std::size_t count = items.size(); count > max_items) {
    items.resize(max_items);
    items.push_back(fmt::format("and {} more, which --format html shows", count - max_items));
  }
  return {std::move(items)};
}

/// Lists each distinct note once, prefixed with the result that has it, or the number of results.
List notes_list(const SpeedupTable& speedups) {
  std::map<std::string, std::vector<std::string>> results_by_note;
  for (const SpeedupTable::Row& row : speedups.rows) {
    for (const std::string& note : row.notes)
      results_by_note[note].push_back(row.variant + " on " + row.case_name);
  }
  std::vector<std::string> notes;
  notes.reserve(results_by_note.size());
  for (const auto& [note, results] : results_by_note) {
    notes.push_back(fmt::format(
        "{}: {}", results.size() > 1 ? count_of(results.size(), "result") : results.front(), note));
  }
  return truncated_list(notes);
}

Block notes_table(const SpeedupTable& speedups) {
  Table table{"lll", {"case", "variant", "note"}};
  for (const SpeedupTable::Row& row : speedups.rows) {
    std::vector<std::string> notes = row.notes;
    if (row.status == Status::skipped) notes.push_back("skipped; " + row.message);
    if (!notes.empty()) table.rows.push_back({row.case_name, row.variant, join(notes, ". ")});
  }
  return make_group(Group::Frame::aside, {{table, html}}, count_of(table.rows.size(), "note"),
                    table.rows.size() <= 3);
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
  const bool tuned = run.as_tuning() != nullptr;
  const bool by_case = !tuned && is_listed_by_case(run);
  Blocks blocks{
      {Heading{fmt::format("{} ({})", run.name, run_text(run)), cautions(summary)}, terminal},
      {Heading{run.name, cautions(summary)}, markdown},
      conclusion_cards(summary),
      {List{cautions(summary), true}, html},
      {List{conclusions_by_machine(summary), true}, html}};
  for (const std::string& line : conclusions_by_machine(summary))
    blocks.push_back({Paragraph{line}, textual});
  if (speedups.has_speedups) {
    for (const Overall& overall : summary.overall)
      blocks.push_back({Paragraph{(is_suite(summary) ? suite_conclusion(overall, summary).sentence
                                                     : headline_text(overall, summary)) +
                                  " " + target_text(overall, run)},
                        image});
  }
  if (tuned) blocks.push_back({List{winner_notes(summary)}, html});
  blocks.insert(blocks.end(),
                {{Failures{speedups.rows}, html},
                 {truncated_list(failure_and_skip_notes(summary)), markdown},
                 {List{failure_and_skip_notes(summary)}, tuned ? terminal : nowhere}});

  // If nothing was compared, a tuning's own tables come first.
  const bool tunings_first = !by_case && summary.overall.empty();
  if (tunings_first) add_tunings(blocks, summary, speedups);
  blocks.push_back(
      section(speedups.has_speedups ? "Speedups" : "Times",
              speedups.has_speedups
                  ? "Over " + speedups.baseline +
                        ". A verdict needs the whole interval to clear the case's threshold."
                  : "The median time of one call.",
              {{speedups, html | image | (by_case && !is_suite(summary) ? terminal : nowhere) |
                              (summary.overall.empty() ? nowhere : markdown)},
               {truncated_list(slicing_notes(summary)), html | terminal | markdown_details},
               notes_table(speedups)},
              tuned ? image : textual | html | image));
  if (is_suite(summary)) std::ranges::move(suite_tables(speedups), std::back_inserter(blocks));
  add_profiles(blocks, summary);
  add_pictures(blocks, summary);
  add_sweeps(blocks, summary);
  add_timing_charts(blocks, summary);
  add_result_tables(blocks, summary);
  add_metrics_and_layers(blocks, summary);
  if (!tunings_first) add_tunings(blocks, summary, speedups);
  blocks.insert(blocks.end(), {{List{failure_and_skip_notes(summary)},
                                !by_case && run.tunings().empty() ? terminal : nowhere},
                               {notes_list(speedups), markdown_details}});
  blocks.push_back({List{cautions(summary)}, image});
  add_provenance(blocks, summary);
  return {run.name, summary_subtitle(summary), std::move(blocks)};
}

}  // namespace decodebench::reports
