// States what a tuning found: the winning settings, and how they fared against the defaults.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "reports/views/conclusions.hpp"
#include "reports/views/headline.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Returns the tasks whose best setting won its race, the largest gain first.
std::vector<const CaseSummary*> won_tasks(const Summary& summary) {
  std::vector<const CaseSummary*> tasks = worst_first(summary);
  std::erase_if(tasks, [](const CaseSummary* item) {
    const ResultSummary& tuned = item->results.back();
    return !tuned.speedup || !tuned.record.task || tuned.record.task->believed != true;
  });
  return tasks;
}

/// Says how far the search got, if it ended before it had finished every task.
std::string unfinished_text(const Summary& summary) {
  const Total& total = summary.totals.back();
  if (total.terminated == std::ssize(summary.cases)) return "";
  return fmt::format(
      " The search stopped after {}. The same command goes on from there, and --time or --trials "
      "gives it longer.",
      count_of(static_cast<std::size_t>(total.trials), "trial"));
}

Conclusion tuned_conclusion(const Summary& summary, const TuningRun& run) {
  Matchup defaults{.subject = "The default setting"};
  for (const CaseSummary& item : summary.cases)
    defaults.outcomes.push_back({telling_name(item), item.results.front().record.status});
  const bool has_failed = std::ranges::any_of(defaults.outcomes, is_failure, &CaseOutcome::status);
  const std::vector<const CaseSummary*> won = won_tasks(summary);
  // The winners of a case's parts are dropped if the whole case does not gain from them.
  if (won.empty() || !run.outcome.starts_with("Settings are stored")) {
    if (has_failed) return headline(defaults);
    return {.figure = "No gain",
            .css_class = "plain",
            .sentence = run.outcome,
            .detail = std::string(trim(unfinished_text(summary)))};
  }
  const ResultSummary& best = won.front()->results.back();
  const std::string name = telling_name(*won.front());
  std::string sentence = verdict_sentence(best.record.task.value().favourite, "the default",
                                          best.speedup.value(), name.empty() ? "" : " on " + name);
  if (summary.cases.size() > 1) {
    sentence += fmt::format(" A better setting was found for {} of {}.", won.size(),
                            count_of(summary.cases.size(), "task"));
  }
  if (has_failed) sentence += " " + headline(defaults).sentence;
  return {.speedup = best.speedup,
          .css_class = verdict_class(best.speedup, false),
          .sentence = sentence,
          .detail = run.outcome + unfinished_text(summary)};
}

}  // namespace

std::vector<Conclusion> tuning_conclusions(const Summary& summary) {
  if (summary.cases.empty()) return {};
  if (const TuningRun* run = summary.run.as_tuning()) return {tuned_conclusion(summary, *run)};
  std::vector<Conclusion> conclusions;
  for (const Tuning& tuning : summary.run.tunings()) {
    const auto total = std::ranges::find(summary.totals, tuning.variant, &Total::variant);
    if (total == summary.totals.end()) continue;
    conclusions.push_back(
        {.figure = total->timed > 0 ? format_time(total->weighted_time) : "No time",
         .css_class = "plain",
         .sentence = tuning_totals_text(summary, tuning)});
  }
  return conclusions;
}

Table winners_table(const Summary& summary) {
  Table table{"lrrrlll",
              {"task", "default", "tuned", "speedup", "95% interval", "verdict", "setting"}};
  const auto median = [](const ResultSummary& result) {
    return result.times ? time_cell(result.times->median) : Cell();
  };
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary& tuned = item.results.back();
    const std::optional<TaskRecord>& task = tuned.record.task;
    if (!task || task->favourite.empty()) continue;
    table.rows.push_back({item.record.name, median(item.results.front()), median(tuned),
                          tuned.speedup ? ratio_cell(tuned.speedup->value) : "",
                          tuned.speedup ? interval_text(*tuned.speedup) : "",
                          std::string(tuned.speedup ? stats::name_of(tuned.speedup->verdict)
                                                    : name_of(tuned.record.status)),
                          task->favourite + (task->believed == true ? "" : " (not kept)")});
  }
  return table;
}

}  // namespace decodebench::reports
