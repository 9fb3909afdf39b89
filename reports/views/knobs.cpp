// Builds the HTML section that charts a tuning's trials against each knob.
#include <fmt/core.h>

#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Charts the trials' times against one knob. Each time is the default's time divided by the
/// trial's speedup, which cancels the machine's drift.
Chart knob_chart(const TaskRecord& task, const std::string& knob, Seconds default_time) {
  std::map<Value, std::vector<const std::pair<Values, double>*>> by_value;
  for (const auto& trial : task.tried) {
    if (trial.first.contains(knob)) by_value[trial.first.at(knob)].push_back(&trial);
  }
  Chart chart{Quantity::number, knob, Quantity::time, "time"};
  DataSet every_trial{colour_class(0)};
  DataSet best{colour_class(1), {}, true};
  DataSet raced{colour_class(2)};
  for (const auto& [value, trials] : by_value) {
    const auto x = static_cast<double>(chart.x_ticks.size());
    chart.x_ticks.push_back({x, 0, to_text(value)});
    const auto point_of = [&](const std::pair<Values, double>& trial) {
      const Seconds time = default_time / trial.second;
      return DataPoint{x, time.count(),
                       fmt::format("{}: {}", to_text(trial.first), format_time(time))};
    };
    for (const auto* trial : trials) {
      every_trial.points.push_back({x, point_of(*trial).y});
      if (to_text(trial->first) == task.favourite) raced.points.push_back(point_of(*trial));
    }
    best.points.push_back(
        point_of(*std::ranges::max(trials, {}, [](auto* trial) { return trial->second; })));
  }
  if (by_value.size() < 2) return chart;
  const DataSet default_line{
      colour_class(3),
      {{0, default_time.count()}, {chart.x_ticks.back().x, default_time.count()}},
      true};
  chart.datasets = {default_line, every_trial, best, raced};
  return chart;
}

}  // namespace

void add_knobs(Blocks& blocks, const Summary& summary) {
  Blocks cards;
  for (const CaseSummary& item : summary.cases) {
    const std::optional<TaskRecord>& task = item.results.back().record.task;
    const std::optional<Times>& default_time = item.results.front().times;
    if (!task || task->tried.size() < 2 || !default_time) continue;
    Charts charts;
    for (const auto& [knob, value] : task->tried.front().first)
      charts.charts.push_back(knob_chart(*task, knob, default_time->median));
    const std::string outcome =
        task->believed == true ? task->favourite + " won" : "the default stays";
    cards.push_back(make_group(Group::Frame::card, {{charts}}, item.record.name + ": " + outcome,
                               cards.size() < 2));
  }
  if (cards.empty()) return;
  blocks.push_back(section("Knobs", "The time of every right trial, against each of its knobs.",
                           {{Legend{{"a trial", "the best with that value",
                                     "the setting that was raced", "the default"}}},
                            make_group(Group::Frame::cards, std::move(cards))},
                           html));
}

}  // namespace decodebench::reports
