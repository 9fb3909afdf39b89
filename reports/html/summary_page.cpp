// The pages of a summary and of a comparison, which open alike: with the answer.
#include <algorithm>

#include "core/base/text.hpp"
#include "reports/grids.hpp"
#include "reports/html/pages.hpp"
#include "reports/html/sections.hpp"
#include "reports/machines.hpp"
#include "reports/phrases.hpp"
#include "reports/plot/by_case.hpp"

namespace decodebench::reports::html {
namespace {

Markup answer_card(const std::string& variant, const std::optional<Speedup>& speedup, bool failed,
                   const std::string& sentence, const Markup& more) {
  const std::string tone(speedup ? name_of(speedup->verdict) : failed ? "failed" : "plain");
  const Markup figure =
      speedup
          ? markup(R"(<b>{}</b> <span class="interval">{}</span> <span class="badge">{}</span>)",
                   ratio_text(speedup->value),
                   speedup->interval ? interval_text(*speedup) : "no interval", tone)
          : markup("<b>{}</b>", failed ? "Failed" : "No comparison");
  return markup(
      R"(<div class="answer {}"><div class="figure"><span class="who">{}</span>{}</div><p>{}</p>{}</div>)",
      tone, shortened(variant, 48), figure, sentence, more);
}

Markup answers_of(const Summary& summary) {
  Markup cards;
  for (const Overall& overall : summary.overall) {
    if (!summary.run.tunings().empty() && overall.compared == 0) continue;
    Markup more;
    if (const std::string text = weighted_text(overall, summary); !text.empty())
      more += markup("<p>{}</p>", text);
    if (overall.target_met) {
      more += markup(R"(<p class="target {}">{}</p>)", *overall.target_met ? "faster" : "failed",
                     target_text(overall, summary.run));
    }
    cards += answer_card(overall.variant, overall.speedup, overall.failures > 0,
                         answer(overall, summary.run), more);
  }
  if (!cards.empty()) return markup(R"(<div class="answers">{}</div>)", cards);
  // A tuning's last remark says what it stored.
  const Markup outcome = summary.is_own_tuning() && !summary.run.remarks.empty()
                             ? markup("<p>{}</p>", summary.run.remarks.back())
                             : Markup();
  for (const Total& total : summary.totals) {
    const auto tuning = std::ranges::find(summary.run.tunings(), total.variant, &Tuning::variant);
    if (summary.is_own_tuning() && tuning == summary.run.tunings().end()) continue;
    const std::string sentence =
        tuning != summary.run.tunings().end()
            ? tuning_totals(summary, *tuning)
            : fmt::format("{}, {} {} of {}. There is no other variant to compare it with.",
                          total.variant, total.cases == 1 ? "on" : "summed over", total.timed,
                          count_of(total.cases, "case"));
    cards +=
        markup(R"(<div class="answer plain"><div class="figure"><b>{}</b></div><p>{}</p>{}</div>)",
               total.timed > 0 ? format_time(total.weighted_time) : "No time", sentence, outcome);
  }
  return markup(R"(<div class="answers">{}</div>)", cards);
}

Markup failures_of(const Summary& summary) {
  constexpr std::size_t most_in_view = 5;
  std::size_t count = 0;
  Markup first;
  Markup rest;
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!is_failure(record.status)) continue;
      (count++ < most_in_view ? first : rest) +=
          markup(R"(<li><span class="badge">{}</span> <b>{}</b> on <b>{}</b>: {}{}</li>)",
                 name_of(record.status), record.variant, item.record.name, record.message,
                 record.log.empty()
                     ? Markup()
                     : markup("<details><summary>Its last output</summary><pre>{}</pre></details>",
                              record.log));
    }
  }
  if (count == 0) return {};
  return markup(R"(<div class="failures failed"><h2>{}</h2><ul>{}</ul>{}</div>)",
                count_of(count, "failure"), first,
                rest.empty() ? rest
                             : markup("<details><summary>{} more</summary><ul>{}</ul></details>",
                                      count - most_in_view, rest));
}

Markup by_case_table(const plot::ByCase& plot, const std::string& own) {
  const plot::Axis axis = plot.axis();
  const bool several = plot.has_several_variants();
  const bool compares = !plot.against.empty();
  Table table{
      .grid = {"llrrlrr",
               {"case", "variant", "speedup", "95% interval", "verdict",
                shortened(plot.against, 24), shortened(own, 24)}},
      .drawn_before = 2,
      .drawn_heading = markup(R"(<svg aria-hidden="true">{}</svg>)", plot::tick_labels(axis)),
      .columns = {"", "", "strong", "minor", "toned", "minor", compares ? "minor" : ""}};
  for (const plot::ByCase::Row& row : plot.rows) {
    const std::optional<Speedup>& speedup = row.speedup;
    table.grid.rows.push_back(
        {row.case_name, several ? row.variant : "",
         speedup ? Grid::Cell(ratio_text(speedup->value), speedup->value) : "",
         speedup && speedup->interval ? Grid::Cell(interval_text(*speedup), speedup->interval->low)
                                      : "",
         speedup ? row.verdict : "", time_cell(compares ? row.baseline_time : std::nullopt),
         time_cell(row.time)});
    const Markup bar = plot::bar_of(plot, row, axis);
    table.drawings.push_back(
        bar.empty() ? markup(R"(<span title="{}">{}</span>)", row.verdict,
                             shortened(row.verdict.substr(0, row.verdict.find(';')), 28))
                    : markup(R"(<svg role="img"><title>{}</title>{}</svg>)",
                             row.reason.empty() ? row.verdict : row.reason, bar));
    table.tones.push_back(plot::tone_of(row));
  }
  return table_of(table);
}

Markup notes_table(const Summary& summary) {
  Table table{.grid = {"lll", {"case", "variant", "note"}}};
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      std::vector<std::string> notes = result_notes(result);
      if (result.record.status == Status::skipped)
        notes.push_back("skipped; " + result.record.message);
      if (!notes.empty())
        table.grid.rows.push_back({item.record.name, result.record.variant, join(notes, ". ")});
    }
  }
  if (table.grid.rows.empty()) return {};
  return markup(R"(<details class="aside"{}><summary>{}</summary>{}</details>)",
                table.grid.rows.size() <= 3 ? " open" : "",
                count_of(table.grid.rows.size(), "note"), table_of(table));
}

void add_by_case(Page& page, const Summary& summary, const plot::ByCase& plot) {
  const Markup table =
      by_case_table(plot, summary.overall.size() == 1 ? summary.overall[0].variant : "time") +
      notes_table(summary);
  if (plot.against.empty()) {
    page.section("Times", "The median time of one call.", table);
  } else {
    page.section("Speedups",
                 "Over " + plot.against +
                     ". A verdict needs the whole interval to clear the case's threshold.",
                 table);
  }
}

}  // namespace

std::string page_of(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::string subtitle = run_text(run);
  if (!summary.machines.empty()) {
    subtitle += fmt::format(" · {} kinds of machine", summary.machines.size());
  } else if (!summary.cases.empty() && summary.cases.front().record.machine != Machine{}) {
    subtitle += " · " + machine_text(summary.cases.front().record.machine);
  }
  if (!run.revision.empty()) subtitle += " · " + revision_text(run.revision);
  Page page(run.name, subtitle);
  page.lead(answers_of(summary) + list_of(cautions(run), "cautions") +
            list_of(answers_by_machine(summary), "cautions") + failures_of(summary));
  plot::ByCase plot = plot::by_case(summary);
  if (summary.is_own_tuning()) {
    std::erase_if(plot.rows, [](const plot::ByCase::Row& row) { return !row.speedup; });
    add_tunings(page, summary, by_case_table(plot, "tuned"));
  } else {
    add_tunings(page, summary, {});
    add_by_case(page, summary, plot);
  }
  add_evidence(page, summary);
  add_provenance(page, summary);
  return page.contents();
}

std::string page_of(const Comparison& comparison) {
  const plot::ByCase plot = plot::by_case(comparison);
  Page page(plot.title, title_of(comparison));
  Markup cards;
  for (const Comparison::Overall& overall : comparison.overall) {
    cards +=
        answer_card(overall.variant, overall.speedup, overall.failures > 0, answer(overall), {});
  }
  if (cards.empty())
    cards = answer_card("", {}, false, "The runs have nothing that can be compared.", {});
  page.lead(markup(R"(<div class="answers">{}</div>)", cards) +
            list_of(cautions(comparison), "cautions"));
  page.section("Speedups",
               "Of run B over run A. Where both have a baseline, this compares their speedups over "
               "it, and not the two times.",
               by_case_table(plot, "run B"));
  page.section("Figures", "", table_of({pairings_grid(comparison)}));
  page.section("Notes", "", list_of(closing_notes(comparison)));
  return page.contents();
}

}  // namespace decodebench::reports::html
