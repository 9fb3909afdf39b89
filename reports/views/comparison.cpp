// Builds the document that compares two runs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/advice.hpp"
#include "reports/views/headline.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

using analysis::Comparison;
using analysis::ResultPair;
using Basis = ResultPair::Basis;

std::string comparison_title(const Comparison& comparison) {
  const auto text = [](const RunRecord& run) {
    return fmt::format("{} ({}{})", run.name, run_text(run),
                       run.revision.empty() ? "" : ", " + revision_text(run.revision));
  };
  return fmt::format("Before: {}. After: {}.", text(comparison.a), text(comparison.b));
}

/// Returns a baseline that was taken as unchanged, although its time moved by more than drift
/// usually does.
const ResultPair* moved_baseline(const Comparison& comparison) {
  const auto found = std::ranges::find_if(comparison.pairings, [](const ResultPair& pairing) {
    return pairing.basis == Basis::yardstick && pairing.a.median && pairing.b.median &&
           std::abs(std::log(*pairing.a.median / *pairing.b.median)) >=
               2 * stats::default_time_drift;
  });
  return found == comparison.pairings.end() ? nullptr : &*found;
}

Conclusion conclusion_of(const Comparison& comparison, const Comparison::Overall& overall) {
  const auto in_run = [&](const RunRecord& run) {
    return fmt::format("{} in run {}", quoted_name(overall.variant), run.id);
  };
  Matchup matchup{
      .subject = in_run(comparison.b), .baseline = in_run(comparison.a), .mean = overall.speedup};
  for (const ResultPair& pairing : comparison.pairings) {
    if (pairing.variant != overall.variant) continue;
    matchup.outcomes.push_back({pairing.case_name, pairing.b.status, pairing.speedup});
    matchup.cases_in_mean += pairing.speedup ? 1 : 0;
  }
  Conclusion conclusion = headline(matchup);
  if (const ResultPair* moved = moved_baseline(comparison); moved != nullptr && overall.speedup) {
    conclusion.sentence = fmt::format("Measured against {}, whose own time changed: {}",
                                      quoted_name(moved->variant), conclusion.sentence);
  }
  conclusion.variant = overall.variant;
  return conclusion;
}

/// Returns what bears on trusting the comparison: stalls, doubts, and what only one run has.
std::vector<std::string> warnings_of(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const ResultPair& pairing : comparison.pairings) {
    if (!pairing.speedup) continue;
    if (const std::string stall = stall_note(*pairing.speedup); !stall.empty())
      notes.push_back(
          fmt::format("{} on {}: {}.", quoted_name(pairing.variant), pairing.case_name, stall));
    if (pairing.speedup->verdict != stats::Verdict::inconclusive ||
        doubt_about(*pairing.speedup) != Doubt::few_samples)
      continue;
    const std::string remedy = unpaired_remedy(*pairing.speedup);
    if (std::ranges::count(notes, remedy) == 0) notes.push_back(remedy);
  }
  for (const auto& [run, entries] : {std::pair{comparison.a.id, &comparison.only_in_a},
                                     {comparison.b.id, &comparison.only_in_b}}) {
    for (const analysis::Unpaired& entry : *entries) {
      notes.push_back(fmt::format("Only in run {}: {}{}{}", run,
                                  entry.variant.empty() ? "" : entry.variant + " on ",
                                  entry.case_name, entry.note.empty() ? "" : "; " + entry.note));
    }
  }
  if (std::ranges::count(comparison.pairings, Basis::speedup, &ResultPair::basis) > 0) {
    notes.emplace_back(
        "Where both runs have the same baseline, the speedup allows for the change in its time.");
  }
  notes.insert(notes.end(), comparison.remarks.begin(), comparison.remarks.end());
  return notes;
}

/// States a pairing's verdict, or else says why it has no verdict.
std::string pairing_verdict(const ResultPair& pairing, const Comparison& comparison) {
  if (pairing.speedup)
    return verdict_text(*pairing.speedup, false) + (pairing.coarser ? ", but coarser" : "");
  const bool in_b = pairing.b.status != Status::ok;
  if (pairing.basis == Basis::yardstick && !in_b) return "baseline, not judged";
  return fmt::format("{} in run {}", name_of((in_b ? pairing.b : pairing.a).status),
                     (in_b ? comparison.b : comparison.a).id);
}

std::string run_heading(const RunRecord& run) { return fmt::format("run {}", run.id); }

Table pairings_table(const Comparison& comparison) {
  Table table{"llrrrll",
              {"case", "variant", run_heading(comparison.a), run_heading(comparison.b), "speedup",
               "95% interval", "verdict"}};
  for (const ResultPair& pairing : comparison.pairings) {
    const std::optional<Speedup>& speedup = pairing.speedup;
    table.rows.push_back({pairing.case_name, pairing.variant, time_cell(pairing.a.median),
                          time_cell(pairing.b.median), speedup ? ratio_cell(speedup->value) : "",
                          speedup ? interval_text(*speedup) : "",
                          pairing_verdict(pairing, comparison)});
  }
  return table;
}

/// Builds the table of how each pairing was judged.
Table rules_table(const Comparison& comparison) {
  Table table{"lllrr", {"case", "variant", "compared by", "allowance for drift", "threshold"}};
  const auto percent = [](double value) { return Cell(fmt::format("{:.3g}%", value), value); };
  for (const ResultPair& pairing : comparison.pairings) {
    if (!pairing.speedup) continue;
    table.rows.push_back({pairing.case_name, pairing.variant,
                          pairing.basis == Basis::speedup ? "speedup over the baseline" : "time",
                          percent(pairing.drift_percent), percent(pairing.threshold_percent)});
  }
  return table;
}

}  // namespace

std::vector<std::string> cautions(const Comparison& comparison) {
  std::vector entries(comparison.device_cautions.begin(), comparison.device_cautions.end());
  if (!comparison.machine_differences.empty()) {
    entries.push_back(
        fmt::format("The runs were made on different machines ({}), so there are no verdicts.",
                    join(comparison.machine_differences, "; ")));
  }
  if (!comparison.setting_differences.empty()) {
    entries.push_back(fmt::format("The runs had other settings ({}), which may explain any change.",
                                  join(comparison.setting_differences, "; ")));
  }
  for (const RunRecord* run : {&comparison.a, &comparison.b}) {
    if (!run->is_complete()) entries.push_back(fmt::format("Run {} is not whole.", run->id));
  }
  if (const ResultPair* moved = moved_baseline(comparison)) {
    const double gain = moved->a.median.value_or(Seconds{}) / moved->b.median.value_or(Seconds{});
    entries.push_back(
        fmt::format("The baseline itself takes {} on {}. That is taken for drift; if its code "
                    "changed, the verdicts miss it.",
                    format_time_change(stats::improvement_percent(gain)), moved->case_name));
  }
  entries.emplace_back(
      "Two runs are weaker evidence than one paired run: a machine drifts between them, and the "
      "intervals allow for that.");
  return entries;
}

Document document_of(const Comparison& comparison) {
  SpeedupTable speedups{run_heading(comparison.a), run_heading(comparison.b), true};
  for (const ResultPair& pairing : comparison.pairings) {
    if (pairing.basis == Basis::yardstick) continue;
    speedups.rows.push_back({pairing.case_name, pairing.variant, pairing.speedup, pairing.a.median,
                             pairing.b.median, pairing_verdict(pairing, comparison),
                             pairing.b.status});
  }
  Blocks conclusions;
  for (const Comparison::Overall& overall : comparison.overall) {
    const Conclusion conclusion = conclusion_of(comparison, overall);
    conclusions.insert(conclusions.end(), {{conclusion}, {Paragraph{conclusion.sentence}, image}});
  }
  if (conclusions.empty())
    conclusions.push_back({Conclusion{.figure = "No comparison",
                                      .css_class = "plain",
                                      .sentence = "The runs have nothing that can be compared."}});
  const std::string title =
      fmt::format("{}: run {} against run {}", comparison.b.name, comparison.b.id, comparison.a.id);
  return {title,
          comparison_title(comparison),
          {{Heading{title}, markdown},
           make_group(Group::Frame::conclusions, conclusions),
           {pairings_table(comparison), textual},
           {List{cautions(comparison), true}, textual | html | image},
           section("Speedups",
                   fmt::format("More than 1x means that run {} is faster.", comparison.b.id),
                   {{speedups, html | image}}),
           section("Notes", "", {{List{warnings_of(comparison)}}}),
           section("Figures", "", {{pairings_table(comparison)}}, html),
           section("Method", "",
                   {{rules_table(comparison), terminal_details | markdown_details | html},
                    {Paragraph{comparison_title(comparison)}, markdown_details}})},
          comparison_title(comparison)};
}

}  // namespace decodebench::reports
