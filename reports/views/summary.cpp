// The document of a summary: its answers, its speedups, and the order of the rest.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Why a result has no speedup, where that needs saying.
std::string absence_text(const Summary& summary, const ResultSummary& result,
                         const Speedups& table) {
  const ResultRecord& record = result.record;
  if (result.times) return table.compares ? table.baseline + " has no time" : "";
  const bool unraced = summary.run.as_tuning() != nullptr && !is_failure(record.status);
  return fmt::format("{}; {}", unraced ? "not raced" : name_of(record.status),
                     record.message.substr(0, record.message.find('\n')));
}

Speedups speedups_of(const Summary& summary) {
  const RunRecord& run = summary.run;
  const bool tuned = run.as_tuning() != nullptr;
  Speedups table{.baseline = summary.totals.empty() ? "" : summary.totals.front().variant,
                 .subject = summary.overall.size() == 1 ? summary.overall[0].variant
                            : tuned                     ? "tuned"
                                                        : "time",
                 .compares = tuned || (!summary.overall.empty() &&
                                       (run.measured_here() || run.planned_comparisons > 0)),
                 .imported = !run.measured_here()};
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* baseline = item.result_of(item.baseline);
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      Speedups::Row& row = table.rows.emplace_back(Speedups::Row{
          .case_name = item.record.name,
          .variant = record.variant,
          .speedup = result.speedup,
          .verdict = !result.speedup ? absence_text(summary, result, table)
                                     : verdict_text(*result.speedup, run.measured_here()) +
                                           (result.coarser ? ", but coarser" : ""),
          .status = record.status,
          .is_baseline = &result == baseline,
          .case_is_skipped = item.record.stopped_by == Stop::skipped,
          .memory = result.times ? bytes_cell(record.peak_bytes).text : "",
          .output = output_text(result, run),
          .message = record.message,
          .log = record.log,
          .debug_command = record.debug_command,
          .notes = result_notes(result)});
      if (baseline != nullptr && baseline->times) row.baseline_time = baseline->times->median;
      if (result.times) row.time = result.times->median;
      for (const analysis::MachineGroup& group : summary.machines) {
        if (&result == summary.cases[group.first].results.data()) row.machine = group_title(group);
      }
    }
  }
  return table;
}

/// With nothing to compare, a page leads with each variant's total.
Block answers_of(const Summary& summary) {
  const RunRecord& run = summary.run;
  Blocks cards;
  bool on_page = false;
  for (const Overall& overall : summary.overall) {
    const bool telling = run.tunings().empty() || overall.compared > 0;
    on_page = on_page || telling;
    cards.push_back(
        {Answer{overall.variant, overall.speedup, overall.failures > 0 ? "Failed" : "No comparison",
                tone_of(overall.speedup, overall.failures > 0), answer(overall, run),
                weighted_text(overall, summary), target_text(overall, run),
                overall.target_met.value_or(false), worst_psnr_text(summary, overall.variant)},
         prose | (telling ? page : 0)});
  }
  for (const Total& total : summary.totals) {
    const auto tuning = std::ranges::find(run.tunings(), total.variant, &Tuning::variant);
    const bool is_tuned = tuning != run.tunings().end();
    if (on_page || (run.as_tuning() != nullptr && !is_tuned)) continue;
    cards.push_back(
        {Answer{.figure = total.timed > 0 ? format_time(total.weighted_time) : "No time",
                .tone = "plain",
                .sentence =
                    is_tuned ? tuning_totals(summary, *tuning)
                             : fmt::format(
                                   "{}, {} {} of {}. There is no other variant to compare it with.",
                                   total.variant, total.cases == 1 ? "on" : "summed over",
                                   total.timed, count_of(total.cases, "case")),
                .detail = run.as_tuning() != nullptr ? run.as_tuning()->outcome : ""},
         page});
  }
  return framed(Group::Frame::answers, std::move(cards));
}

/// A sentence for each result that failed, and then for each that was skipped.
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

/// As many as suit a comment.
List some_of(std::vector<std::string> items) {
  constexpr std::size_t most = 25;
  if (const std::size_t count = items.size(); count > most) {
    items.resize(most);
    items.push_back(fmt::format("and {} more, which --format html shows", count - most));
  }
  return {std::move(items)};
}

/// Each once, with whom it is about.
List notes_list(const Speedups& speedups) {
  std::map<std::string, std::vector<std::string>> subjects;
  for (const Speedups::Row& row : speedups.rows) {
    for (const std::string& note : row.notes)
      subjects[note].push_back(row.variant + " on " + row.case_name);
  }
  std::vector<std::string> notes;
  notes.reserve(subjects.size());
  for (const auto& [note, who] : subjects) {
    notes.push_back(
        fmt::format("{}: {}", who.size() > 1 ? count_of(who.size(), "result") : who.front(), note));
  }
  return some_of(notes);
}

Block notes_table(const Speedups& speedups) {
  Grid grid{"lll", {"case", "variant", "note"}};
  for (const Speedups::Row& row : speedups.rows) {
    std::vector<std::string> notes = row.notes;
    if (row.status == Status::skipped) notes.push_back("skipped; " + row.message);
    if (!notes.empty()) grid.rows.push_back({row.case_name, row.variant, join(notes, ". ")});
  }
  return framed(Group::Frame::aside, {{grid, page}}, count_of(grid.rows.size(), "note"),
                grid.rows.size() <= 3);
}

std::string subtitle_of(const Summary& summary) {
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
  const Speedups speedups = speedups_of(summary);
  const bool tuned = run.as_tuning() != nullptr;
  const bool by_case = !tuned && (run.measured_here() || run.planned_comparisons > 0);
  Blocks blocks{
      {Heading{fmt::format("{} ({})", run.name, run_text(run)), cautions(summary)}, terminal},
      {Heading{run.name, cautions(summary)}, comment},
      answers_of(summary),
      {List{cautions(summary), true}, page},
      {List{answers_by_machine(summary), true}, page}};
  for (const std::string& line : answers_by_machine(summary))
    blocks.push_back({Paragraph{line}, prose});
  if (speedups.compares) {
    for (const Overall& overall : summary.overall)
      blocks.push_back(
          {Paragraph{answer(overall, run) + " " + target_text(overall, run)}, picture});
  }
  if (tuned) blocks.push_back({List{winners_text(summary)}, page});
  blocks.insert(blocks.end(), {{Failures{speedups.rows}, page},
                               {some_of(problems(summary)), comment},
                               {List{problems(summary)}, tuned ? terminal : 0}});

  // With nothing compared, a tuning's own tables come first.
  const bool tunings_lead = !by_case && summary.overall.empty();
  if (tunings_lead) add_tunings(blocks, summary, speedups);
  blocks.push_back(section(
      speedups.compares ? "Speedups" : "Times",
      speedups.compares ? "Over " + speedups.baseline +
                              ". A verdict needs the whole interval to clear the case's threshold."
                        : "The median time of one call.",
      {{speedups,
        page | picture | (by_case ? terminal : 0) | (summary.overall.empty() ? 0 : comment)},
       {some_of(pairing_text(summary)), page | terminal | folded},
       notes_table(speedups)},
      tuned ? picture : prose | page | picture));
  add_pictures(blocks, summary);
  add_sweeps(blocks, summary);
  add_evidence(blocks, summary);
  add_figures(blocks, summary);
  add_reasons(blocks, summary);
  if (!tunings_lead) add_tunings(blocks, summary, speedups);
  blocks.insert(blocks.end(),
                {{List{problems(summary)}, !by_case && run.tunings().empty() ? terminal : 0},
                 {notes_list(speedups), folded}});
  blocks.push_back({List{cautions(summary)}, picture});
  add_provenance(blocks, summary);
  return {run.name, subtitle_of(summary), std::move(blocks)};
}

}  // namespace decodebench::reports
