// A comparison of two runs in each format.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/csv.hpp"
#include "reports/grids.hpp"
#include "reports/html/pages.hpp"
#include "reports/json_writing.hpp"
#include "reports/phrases.hpp"
#include "reports/plot/by_case.hpp"
#include "reports/plot/raster.hpp"
#include "reports/render.hpp"

namespace decodebench::reports {
namespace {

using Basis = Pairing::Basis;

std::string basis_name(Basis basis) {
  return std::array{"time", "speedup", "yardstick"}.at(static_cast<std::size_t>(basis));
}

Json pairing_json(const Pairing& pairing) {
  Json json{{"case", pairing.case_name},
            {"parameters", pairing.parameters},
            {"variant", pairing.variant},
            {"basis", basis_name(pairing.basis)}};
  add_speedup(json, pairing.speedup);
  json["threshold_percent"] = pairing.threshold_percent;
  json["drift_percent"] = pairing.speedup ? Json(pairing.drift_percent) : Json();
  for (const auto& [letter, side] : {std::pair{"a", &pairing.a}, {"b", &pairing.b}}) {
    json[fmt::format("{}_status", letter)] = name_of(side->status);
    json[fmt::format("{}_median_s", letter)] = side->median;
    json[fmt::format("{}_speedup", letter)] = side->speedup;
  }
  return json;
}

Json unpaired_json(const std::vector<Unpaired>& all) {
  Json list = Json::array();
  for (const Unpaired& one : all) {
    list += Json{{"case", one.case_name},
                 {"parameters", one.parameters},
                 {"variant", text_or_null(one.variant)},
                 {"note", text_or_null(one.note)}};
  }
  return list;
}

std::string json_of(const Comparison& comparison) {
  Json document{{"schema", json_schema},
                {"a", run_json(comparison.a)},
                {"b", run_json(comparison.b)},
                {"cautions", cautions(comparison)},
                {"machine_differences", comparison.machine_differences},
                {"overall", Json::array()},
                {"comparisons", Json::array()},
                {"not_judged", Json::array()},
                {"only_in_a", unpaired_json(comparison.only_in_a)},
                {"only_in_b", unpaired_json(comparison.only_in_b)},
                {"remarks", comparison.remarks}};
  for (const Comparison::Overall& overall : comparison.overall) {
    Json json{
        {"variant", overall.variant}, {"cases", overall.cases}, {"failures", overall.failures}};
    add_speedup(json, overall.speedup);
    document["overall"] += json;
  }
  for (const Pairing& pairing : comparison.pairings) {
    document[pairing.speedup ? "comparisons" : "not_judged"] += pairing_json(pairing);
  }
  return dump(document);
}

std::string csv_of(const Comparison& comparison) {
  Csv csv({"case", "variant", "basis", "a_status", "b_status", "a_median_s", "b_median_s",
           "a_speedup", "b_speedup", "speedup", "speedup_low", "speedup_high",
           "improvement_percent", "verdict", "threshold_percent", "drift_percent", "parameters"});
  for (const Pairing& pairing : comparison.pairings) csv.add_fields(pairing_json(pairing));
  for (const auto& [lacking, all] :
       {std::pair{"b_status", &comparison.only_in_a}, {"a_status", &comparison.only_in_b}}) {
    for (const Unpaired& one : *all) {
      Json row = pairing_json({one.case_name, one.parameters, one.variant});
      for (const char* unknown : {"basis", "a_status", "b_status", "threshold_percent"})
        row[unknown] = nullptr;
      row[lacking] = "absent";
      csv.add_fields(row);
    }
  }
  return csv.contents();
}

std::string document_of(const Comparison& comparison, Format format) {
  Document document(format);
  document.heading(title_of(comparison));
  for (const Comparison::Overall& overall : comparison.overall)
    document.paragraph(answer(overall), true);
  if (comparison.overall.empty())
    document.paragraph("The runs have nothing that can be compared.", true);
  document.list(cautions(comparison));
  document.table(pairings_grid(comparison));
  document.list(closing_notes(comparison));
  return document.contents();
}

}  // namespace

std::string title_of(const Comparison& comparison) {
  const auto text = [](const RunRecord& run) {
    return fmt::format("{} ({}{})", run.name, run_text(run),
                       run.revision.empty() ? "" : ", " + revision_text(run.revision));
  };
  return fmt::format("A: {}. B: {}.", text(comparison.a), text(comparison.b));
}

std::string answer(const Comparison::Overall& overall) {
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
      change_text(speedup.improvement_percent()));
  text += overall.cases > 1 ? fmt::format(", over {} cases.", overall.cases) : ".";
  if (overall.slower > 0 && speedup.verdict != stats::Verdict::slower) {
    text += fmt::format(" It is slower on {}.", count_of(overall.slower, "case"));
  }
  return text;
}

std::vector<std::string> cautions(const Comparison& comparison) {
  std::vector<std::string> all;
  if (!comparison.machine_differences.empty()) {
    all.push_back(
        fmt::format("The runs were made on different machines ({}), so there are no verdicts.",
                    join(comparison.machine_differences, "; ")));
  }
  for (const RunRecord* run : {&comparison.a, &comparison.b}) {
    if (!run->is_complete()) all.push_back(fmt::format("Run {} is not whole.", run->id));
  }
  for (const Pairing& pairing : comparison.pairings) {
    if (pairing.basis != Basis::yardstick || !pairing.a.median || !pairing.b.median) continue;
    const double gain = *pairing.a.median / *pairing.b.median;
    if (std::abs(std::log(gain)) < 2 * stats::usual_time_drift) continue;
    all.push_back(
        fmt::format("The baseline itself takes {} on {}. That is taken for drift; if its code "
                    "changed, the verdicts miss it.",
                    change_text(stats::improvement_percent(gain)), pairing.case_name));
    break;
  }
  all.emplace_back(
      "Two runs are weaker evidence than one paired run: a machine drifts between them, and the "
      "intervals allow for that.");
  return all;
}

std::vector<std::string> closing_notes(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const auto& [letter, all] :
       {std::pair{"A", &comparison.only_in_a}, {"B", &comparison.only_in_b}}) {
    for (const Unpaired& one : *all) {
      notes.push_back(fmt::format("Only in {}: {}{}{}", letter,
                                  one.variant.empty() ? "" : one.variant + " on ", one.case_name,
                                  one.note.empty() ? "" : "; " + one.note));
    }
  }
  if (std::ranges::any_of(comparison.pairings, [](const Pairing& pairing) {
        return pairing.speedup && pairing.speedup->estimate.replicates < stats::fewest_replicates;
      })) {
    notes.emplace_back(
        "A verdict needs 3 replicates in each run, or 3 samples in an imported one.");
  }
  if (std::ranges::count(comparison.pairings, Basis::speedup, &Pairing::basis) > 0) {
    notes.emplace_back(
        "'By speedup' compares each run's speedup over its own baseline, which cancels most drift. "
        "Unless the baseline is known to be another build, a change in its own time counts as "
        "drift.");
  }
  notes.insert(notes.end(), comparison.remarks.begin(), comparison.remarks.end());
  return notes;
}

std::string absence_text(const Pairing& pairing) {
  if (pairing.basis == Basis::yardstick) return "baseline, not judged";
  const bool in_b = pairing.b.status != Status::ok;
  return fmt::format("{} in {}", name_of((in_b ? pairing.b : pairing.a).status), in_b ? "B" : "A");
}

Grid pairings_grid(const Comparison& comparison) {
  Grid grid{"llrrlrlrrl",
            {"case", "variant", "A", "B", "by", "B's gain", "95% interval", "drift", "threshold",
             "verdict"}};
  for (const Pairing& pairing : comparison.pairings) {
    const std::optional<Speedup>& speedup = pairing.speedup;
    const auto percent = [&](double value) {
      return speedup ? Grid::Cell(fmt::format("{:.3g}%", value), value) : "";
    };
    grid.rows.push_back({pairing.case_name, pairing.variant, time_cell(pairing.a.median),
                         time_cell(pairing.b.median), speedup ? basis_name(pairing.basis) : "",
                         speedup ? Grid::Cell(ratio_text(speedup->value), speedup->value) : "",
                         speedup ? interval_text(*speedup) : "", percent(pairing.drift_percent),
                         percent(pairing.threshold_percent),
                         speedup ? verdict_text(*speedup, false) : absence_text(pairing)});
  }
  return grid;
}

std::string render(const Comparison& comparison, Format format) {
  switch (format) {
    case Format::json: return json_of(comparison);
    case Format::csv: return csv_of(comparison);
    case Format::html: return html::page_of(comparison);
    case Format::svg: return plot::svg_of(plot::by_case(comparison));
    case Format::png: return plot::rasterise(plot::svg_of(plot::by_case(comparison)));
    default: return document_of(comparison, format);
  }
}

}  // namespace decodebench::reports
