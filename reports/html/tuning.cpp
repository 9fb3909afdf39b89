// What a tuning found, and what it cost.
#include "reports/grids.hpp"
#include "reports/html/sections.hpp"
#include "reports/plot/charts.hpp"

namespace decodebench::reports::html {
namespace {

Markup curve_of(const Tuning& tuning) {
  if (tuning.curve.size() < 2) return {};
  plot::Chart curve{plot::Quantity::count,
                    "trials",
                    plot::Quantity::time,
                    "best weighted latency",
                    {{colour_of(1), {}, true}}};
  for (const Tuning::Step& step : tuning.curve) {
    curve.traces[0].dots.push_back({static_cast<double>(step.trials), step.weighted_time.count()});
  }
  return markup(R"(<div class="card"><div class="charts">{}</div></div>)", plot::draw(curve));
}

}  // namespace

void add_tunings(Page& page, const Summary& summary, const Markup& races) {
  Markup tasks;
  Markup curves;
  Markup costs;
  for (const Tuning& tuning : summary.run.tunings()) {
    const auto named = [&](const Markup& part) {
      return summary.run.tunings().size() > 1 && !part.empty()
                 ? markup("<h3>{}</h3>{}", tuning.variant, part)
                 : part;
    };
    tasks += named(table_of({.grid = tasks_grid(summary, tuning),
                             .columns = {"", "name", "", "", "folds", "folds", "folds", "", ""}}));
    curves += named(curve_of(tuning));
    costs +=
        named(table_of({.grid = profile_grid(tuning), .has_total = tuning.length.has_value()}));
  }
  const bool own = summary.is_own_tuning();
  page.section("Tasks",
               own ? "With the settings that won their races, or else the defaults."
                   : "Each task's best latency.",
               tasks);
  if (own) {
    page.section("Races", "Each task's favourite setting against its default, on fresh samples.",
                 races + table_of({winners_grid(summary)}));
  }
  page.section(
      "Tuning curve",
      own ? "As the trials had it. The best of many noisy trials flatters, so the races decide."
          : "The sum over the tasks, as the trials went on.",
      curves);
  page.section("Tuning time", "Where the search spent its own time.", costs);
}

}  // namespace decodebench::reports::html
