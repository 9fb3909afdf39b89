// A tuning's trials, drawn against each knob.
#include <fmt/core.h>

#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// A trial's time is the default's over its speedup, which leaves the machine's drift out.
Chart knob_chart(const TaskRecord& task, const std::string& knob, Seconds by_default) {
  std::map<Value, std::vector<const std::pair<Values, double>*>> by_value;
  for (const auto& trial : task.tried) {
    if (trial.first.contains(knob)) by_value[trial.first.at(knob)].push_back(&trial);
  }
  Chart chart{Quantity::number, knob, Quantity::time, "time"};
  Trace all{colour_of(0)};
  Trace best{colour_of(1), {}, true};
  Trace favourite{colour_of(2)};
  for (const auto& [value, trials] : by_value) {
    const auto x = static_cast<double>(chart.marks.size());
    chart.marks.push_back({x, 0, to_text(value)});
    const auto dot_of = [&](const std::pair<Values, double>& trial) {
      const Seconds time = by_default / trial.second;
      return Dot{x, time.count(), fmt::format("{}: {}", to_text(trial.first), format_time(time))};
    };
    for (const auto* trial : trials) {
      all.dots.push_back({x, dot_of(*trial).y});
      if (to_text(trial->first) == task.favourite) favourite.dots.push_back(dot_of(*trial));
    }
    best.dots.push_back(
        dot_of(*std::ranges::max(trials, {}, [](auto* one) { return one->second; })));
  }
  if (by_value.size() < 2) return chart;
  const Trace level{
      colour_of(3), {{0, by_default.count()}, {chart.marks.back().x, by_default.count()}}, true};
  chart.traces = {level, all, best, favourite};
  return chart;
}

}  // namespace

void add_knobs(Blocks& blocks, const Summary& summary) {
  Blocks cards;
  for (const CaseSummary& item : summary.cases) {
    const std::optional<TaskRecord>& task = item.results.back().record.task;
    const std::optional<Times>& by_default = item.results.front().times;
    if (!task || task->tried.size() < 2 || !by_default) continue;
    Charts charts;
    for (const auto& [knob, value] : task->tried.front().first)
      charts.charts.push_back(knob_chart(*task, knob, by_default->median));
    const std::string outcome =
        task->believed == true ? task->favourite + " won" : "the default stays";
    cards.push_back(framed(Group::Frame::card, {{charts}}, item.record.name + ": " + outcome,
                           cards.size() < 2));
  }
  if (cards.empty()) return;
  blocks.push_back(section(
      "Knobs", "The time of every right trial, against each of its knobs.",
      {{Keys{{"a trial", "the best with that value", "the setting that was raced", "the default"}}},
       framed(Group::Frame::cards, std::move(cards))},
      page));
}

}  // namespace decodebench::reports
