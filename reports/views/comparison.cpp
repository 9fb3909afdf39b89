// Builds the document that compares two runs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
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
  return fmt::format("A: {}. B: {}.", text(comparison.a), text(comparison.b));
}

std::string overall_sentence(const Comparison::Overall& overall) {
  if (!overall.speedup) {
    return fmt::format("{} failed in B on {} of {}.", overall.variant, overall.failures,
                       count_of(overall.cases, "case"));
  }
  const Speedup& speedup = *overall.speedup;
  constexpr std::array<std::string_view, 4> relation{"is faster in B", "is slower in B",
                                                     "is the same in B", "is inconclusive"};
  std::string text = fmt::format(
      "{} {}: {}{}, {}", overall.variant, relation.at(static_cast<std::size_t>(speedup.verdict)),
      ratio_text(speedup.value), speedup.interval ? " " + interval_text(speedup) : "",
      format_time_change(speedup.improvement_percent()));
  text += overall.cases > 1 ? fmt::format(", over {} cases.", overall.cases) : ".";
  text += stall_sentence(speedup);
  if (overall.slower > 0 && speedup.verdict != stats::Verdict::slower) {
    text += fmt::format(" It is slower on {}.", count_of(overall.slower, "case"));
  }
  return text;
}

std::vector<std::string> closing_notes(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const auto& [letter, entries] :
       {std::pair{"A", &comparison.only_in_a}, {"B", &comparison.only_in_b}}) {
    for (const analysis::Unpaired& entry : *entries) {
      notes.push_back(fmt::format("Only in {}: {}{}{}", letter,
                                  entry.variant.empty() ? "" : entry.variant + " on ",
                                  entry.case_name, entry.note.empty() ? "" : "; " + entry.note));
    }
  }
  if (std::ranges::any_of(comparison.pairings, [](const ResultPair& pairing) {
        return pairing.speedup && pairing.speedup->estimate.replicates < stats::min_replicates;
      })) {
    notes.emplace_back(
        "A verdict needs 3 replicates in each run, or 3 samples in an imported one.");
  }
  if (std::ranges::count(comparison.pairings, Basis::speedup, &ResultPair::basis) > 0) {
    notes.emplace_back(
        "'By speedup' compares each run's speedup over its own baseline, which cancels most drift. "
        "Unless the baseline is known to be another build, a change in its own time counts as "
        "drift.");
  }
  notes.insert(notes.end(), comparison.remarks.begin(), comparison.remarks.end());
  return notes;
}

/// States a pairing's verdict, or else says why it has no verdict.
std::string pairing_verdict(const ResultPair& pairing) {
  if (pairing.speedup)
    return verdict_text(*pairing.speedup, false) + (pairing.coarser ? ", but coarser" : "");
  if (pairing.basis == Basis::yardstick) return "baseline, not judged";
  const bool in_b = pairing.b.status != Status::ok;
  return fmt::format("{} in {}", name_of((in_b ? pairing.b : pairing.a).status), in_b ? "B" : "A");
}

Table pairings_table(const Comparison& comparison) {
  Table table{"llrrlrlrrl",
              {"case", "variant", "A", "B", "by", "B's gain", "95% interval", "drift", "threshold",
               "verdict"}};
  for (const ResultPair& pairing : comparison.pairings) {
    const std::optional<Speedup>& speedup = pairing.speedup;
    const auto percent = [&](double value) {
      return speedup ? Cell(fmt::format("{:.3g}%", value), value) : "";
    };
    table.rows.push_back({pairing.case_name, pairing.variant, time_cell(pairing.a.median),
                          time_cell(pairing.b.median), speedup ? name_of(pairing.basis) : "",
                          speedup ? ratio_cell(speedup->value) : "",
                          speedup ? interval_text(*speedup) : "", percent(pairing.drift_percent),
                          percent(pairing.threshold_percent), pairing_verdict(pairing)});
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
  for (const ResultPair& pairing : comparison.pairings) {
    if (pairing.basis != Basis::yardstick || !pairing.a.median || !pairing.b.median) continue;
    const double gain = *pairing.a.median / *pairing.b.median;
    if (std::abs(std::log(gain)) < 2 * stats::default_time_drift) continue;
    entries.push_back(
        fmt::format("The baseline itself takes {} on {}. That is taken for drift; if its code "
                    "changed, the verdicts miss it.",
                    format_time_change(stats::improvement_percent(gain)), pairing.case_name));
    break;
  }
  entries.emplace_back(
      "Two runs are weaker evidence than one paired run: a machine drifts between them, and the "
      "intervals allow for that.");
  return entries;
}

Document document_of(const Comparison& comparison) {
  SpeedupTable speedups{"run A", "run B", true};
  for (const ResultPair& pairing : comparison.pairings) {
    if (pairing.basis == Basis::yardstick) continue;
    speedups.rows.push_back({pairing.case_name, pairing.variant, pairing.speedup, pairing.a.median,
                             pairing.b.median, pairing_verdict(pairing), pairing.b.status});
  }
  Blocks conclusions;
  for (const Comparison::Overall& overall : comparison.overall) {
    conclusions.push_back(
        {Conclusion{overall.variant, overall.speedup, "Failed",
                    verdict_class(overall.speedup, true), overall_sentence(overall)}});
    conclusions.push_back({Paragraph{overall_sentence(overall)}, image});
  }
  if (conclusions.empty())
    conclusions.push_back({Conclusion{.figure = "No comparison",
                                      .css_class = "plain",
                                      .sentence = "The runs have nothing that can be compared."}});
  return {fmt::format("{}: run {} (B) against run {} (A)", comparison.b.name, comparison.b.id,
                      comparison.a.id),
          comparison_title(comparison),
          {{Heading{comparison_title(comparison)}, textual},
           make_group(Group::Frame::conclusions, conclusions),
           {List{cautions(comparison), true}, textual | html | image},
           section("Speedups",
                   "Of run B over run A. Where both have a baseline, this compares their speedups "
                   "over it, and not the two times.",
                   {{speedups, html | image}}),
           section("Figures", "", {{pairings_table(comparison)}}),
           section("Notes", "", {{List{closing_notes(comparison)}}})}};
}

}  // namespace decodebench::reports
