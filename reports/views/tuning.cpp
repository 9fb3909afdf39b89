// Builds the sections on what a tuning found and what it cost, in TVM's columns and units.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

Cell number_cell(const std::optional<double>& value, int decimals, const char* unknown = "") {
  if (!value) return unknown;
  return {fmt::format("{:.{}f}", *value, decimals), value};
}

std::optional<double> scaled(const std::optional<double>& value, double factor) {
  return value ? std::optional(*value * factor) : std::nullopt;
}

Table profile_table(const Tuning& tuning) {
  Table table{"lrr", {"Tuning time", "Time (min)", "Percentage"}};
  const auto add = [&](const std::string& name, Seconds time) {
    const bool known = tuning.length > Seconds{};
    table.rows.push_back({name, number_cell(time.count() / 60, 4),
                          known ? number_cell(100 * time / *tuning.length, 2) : ""});
  };
  for (const Tuning::Cost& cost : tuning.profile) add(cost.name, cost.time);
  if (tuning.length) add("Total", *tuning.length);
  table.has_total = tuning.length.has_value();
  return table;
}

Chart tuning_curve_chart(const Tuning& tuning) {
  Chart curve{Quantity::count,
              "trials",
              Quantity::time,
              "best weighted latency",
              {{colour_class(1), {}, true}}};
  if (tuning.curve.size() < 2) return curve;
  for (const Tuning::Step& step : tuning.curve)
    curve.datasets[0].points.push_back(
        {static_cast<double>(step.trials), step.weighted_time.count()});
  return curve;
}

}  // namespace

Table tasks_table(const Summary& summary, const Tuning& tuning) {
  Table table{"rlrrrrrrl",
              {"ID", "Name", "FLOP", "Weight", "Speed (GFLOPS)", "Latency (us)",
               "Weighted Latency (us)", "Trials", "Terminated"}};
  table.column_classes = {"", "name", "", "", "folds", "folds", "folds"};
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(tuning.variant);
    if (result == nullptr || !result->record.task) continue;
    const TaskRecord& task = *result->record.task;
    result = item.effective_result(result);
    const double weight = item.record.weight;
    const auto latency =
        result->times ? std::optional(1e6 * result->times->median.count()) : std::nullopt;
    table.rows.push_back({count_cell(task.number),
                          item.record.name,
                          number_cell(item.record.flop, 0),
                          {to_text(weight), weight},
                          number_cell(scaled(result->flop_per_s, 1e-9), 4, "N/A"),
                          number_cell(latency, 4, "N/A"),
                          number_cell(scaled(latency, weight), 4, "N/A"),
                          count_cell(task.trials),
                          task.terminated ? "Y" : ""});
  }
  return table;
}

std::string tuning_totals_text(const Summary& summary, const Tuning& tuning) {
  const auto total = std::ranges::find(summary.totals, tuning.variant, &Total::variant);
  if (total == summary.totals.end()) return "";
  const std::size_t tasks = std::ranges::count_if(summary.cases, [&](const CaseSummary& item) {
    const ResultSummary* result = item.result_of(tuning.variant);
    return result != nullptr && result->record.task;
  });
  return fmt::format(
      "{}{}, {} terminated, {}; weighted latency {:.2f} us{}.",
      summary.totals.size() > 1 ? tuning.variant + ": " : "", count_of(tasks, "task"),
      total->terminated, count_of(static_cast<std::size_t>(total->trials), "trial"),
      1e6 * total->weighted_time.count(),
      summary.run.is_measured() && total->timed == tasks
          ? fmt::format(", against {:.2f} us with the defaults",
                        1e6 * summary.totals.front().weighted_time.count())
      : total->timed < tasks ? fmt::format(", without {} that are N/A", tasks - total->timed)
                             : "");
}

void add_tunings(Blocks& blocks, const Summary& summary, const SpeedupTable& speedups) {
  const bool tuned_here = summary.run.as_tuning() != nullptr;
  // If nothing was raced or compared, the summary has begun with the totals and the tasks.
  const bool tasks_lead = !is_listed_by_case(summary.run);
  const Media details = markdown | html | (tasks_lead ? nowhere : terminal_details);
  if (tuned_here) {
    SpeedupTable raced = speedups;
    std::erase_if(raced.rows, [](const SpeedupTable::Row& row) { return !row.speedup; });
    blocks.push_back(section("Races",
                             "Each task's best setting against its default, on fresh samples.",
                             {{raced, html}, {winners_table(summary), markdown | html}}));
  }
  for (const Tuning& tuning : summary.run.tunings()) {
    const std::string title_suffix =
        summary.run.tunings().size() > 1 ? " of " + tuning.variant : "";
    blocks.push_back(
        section("Tasks" + title_suffix,
                tuned_here ? "With the settings that won their races, or else the defaults."
                           : "Each task's best latency.",
                {{Paragraph{tuning_totals_text(summary, tuning)}, tasks_lead ? nowhere : details},
                 {tasks_table(summary, tuning), details}}));
    if (tuned_here) add_knobs(blocks, summary);
    blocks.push_back(section(
        "Tuning curve" + title_suffix,
        tuned_here
            ? "The best time that the trials had seen. Luck flatters it, so the races decide."
            : "The sum over the tasks, as the trials went on.",
        {make_group(Group::Frame::panel, {{Charts{{tuning_curve_chart(tuning)}}}})}, html));
    blocks.push_back(
        section("Tuning time" + title_suffix, "Where the search spent its own time.",
                {{profile_table(tuning), terminal_details | markdown_details | html}}));
  }
}

}  // namespace decodebench::reports
