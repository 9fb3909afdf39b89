#include "core/operations/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/method/race.hpp"
#include "core/operations/estimate.hpp"
#include "core/stats/verdict.hpp"
#include "core/system/machine.hpp"
#include "core/tuning/budget.hpp"
#include "core/tuning/explore.hpp"
#include "core/tuning/profiled_bench.hpp"
#include "core/tuning/subjects.hpp"
#include "core/workers/worker_bench.hpp"

namespace decodebench::operations {
namespace {

using campaign::Plan;

constexpr const char* tuned_name = "tuned";

/// Returns a plan that has its one variant twice, as "default" and as "tuned".
Plan two_sided_plan(Plan plan, const Winner& winner) {
  plan.variants.push_back(tuning::with_winner(plan.variants.front(), winner));
  plan.variants[0].name = "default";
  plan.variants[1].name = tuned_name;
  return plan;
}

std::optional<stats::Speedup> speedup_in(const CaseRecord& pair, const RunRecord& run) {
  return stats::judge(run, pair, pair.results[1]);
}

bool wins(const std::optional<stats::Speedup>& speedup) {
  return speedup && speedup->verdict == stats::Verdict::faster;
}

class Tuner {
 public:
  Tuner(const Plan& plan, std::size_t variant, const tuning::TuningRequest& request,
        const RunOrigin& origin, store::Store& store)
      : request_(request), origin_(origin), store_(store), budget_(request.time) {
    const tuning::TimeProfile::Scope scope(profile_, tuning::Activity::planning);
    work_ = tuning::plan_work(plan, variant, request.search_path, origin.machine,
                              std::min(request.trial_time / 4, Seconds(10)));
    Plan bare = plan;
    bare.cases.clear();
    bare.target.reset();
    header_ = describe_run(bare, origin);
    header_.name = fmt::format("{}: tuning {}", plan.name, plan.variants[variant].name);
    // The record must not match the campaign, or `run --resume` would pick it up.
    header_.mutable_measured().campaign_path.clear();
    header_.mutable_measured().campaign_text.insert(0, "# decodebench tune\n");
    for (const tuning::Task& task : work_.tasks) {
      progress_.emplace_back(task, header_.measured().seed + progress_.size(), request.exhaustive);
      blank_cases_.push_back(blank_case(two_sided_plan(task.plan, {})));
      task_races_.push_back(race_length(task.plan));
      for (const PluginRecord& plugin : task.plan.plugins) {
        if (std::ranges::count(header_.measured().plugins, plugin.path, &PluginRecord::path) == 0)
          header_.mutable_measured().plugins.push_back(plugin);
      }
    }
    for (const tuning::TunedCase& item : work_.cases) case_races_.push_back(race_length(item.plan));
  }

  std::int64_t run() {
    const std::vector<Tuning::Step> curve = tuning::explore(
        progress_, request_, store_, profile_,
        [&] { return budget_.ends_search(profile_.length(), pending_races()); },
        [&] { request_.on_progress([&] { return current_record(true); }); });
    RunRecord run = current_record(false);
    run.planned_comparisons = std::ranges::count_if(
        progress_,
        [](const tuning::TaskProgress& task) { return task.best_setting().has_value(); });
    confirm_tasks(run);

    std::vector<std::pair<const tuning::TunedCase*, Winner>> winners;
    for (const tuning::TunedCase& item : work_.cases) {
      if (std::optional<Winner> winner = confirm_case(item, run))
        winners.emplace_back(&item, *winner);
    }
    const bool has_trials = std::ranges::any_of(
        progress_, [](const tuning::TaskProgress& task) { return task.trials() > 1; });
    const bool is_exhausted = std::ranges::all_of(progress_, &tuning::TaskProgress::is_finished);
    run.remarks.push_back(
        !winners.empty() ? fmt::format("Settings are stored for {} of {}; --tuned applies them.",
                                       winners.size(), count_of(work_.cases.size(), "case"))
        : has_trials     ? "Nothing beat the defaults, so no settings were stored."
        : is_exhausted
            ? "These cases allow no setting but the default, so none were stored."
            : "No setting but the default was tried, so none were stored; allow more time "
              "or trials.");
    run.kind = TuningRun{header_.measured(),
                         {tuned_name, curve, profile_.costs(), profile_.length()},
                         run.remarks.back()};
    const std::int64_t id = save(std::move(run));
    for (auto& [item, winner] : winners) {
      if (winner.run == 0) winner.run = id;
      store_.save_winner(item->subject, winner);
    }
    return id;
  }

 private:
  [[nodiscard]] CaseRecord blank_case(Plan pair) const {
    pair.path.clear();
    return describe_run(pair, origin_).cases.front();
  }

  [[nodiscard]] Seconds race_length(const Plan& plan) const {
    const Plan pair = two_sided_plan(plan, {});
    return estimate_campaign(pair, {.cases = {blank_case(pair)}}, nullptr).front().length().time;
  }

  [[nodiscard]] tuning::PendingRaces pending_races() const {
    const auto has_race = [&](std::size_t task) {
      return progress_[task].best_setting().has_value();
    };
    tuning::PendingRaces pending;
    for (std::size_t task = 0; task < progress_.size(); ++task)
      pending.tasks += has_race(task) ? task_races_[task] : Seconds{};
    for (std::size_t item = 0; item < work_.cases.size(); ++item) {
      if (std::ranges::any_of(work_.cases[item].parts | std::views::values, has_race))
        pending.cases += case_races_[item];
    }
    return pending;
  }

  std::int64_t save(RunRecord run) {
    run.state = RunState::complete;
    run.finished_at = timestamp_now();
    const std::int64_t id = store_.add_run(run);
    store_.refresh_changes();
    return id;
  }

  /// Returns a run whose cases are the tasks, with their trials' times. The best settings' times
  /// are included only while the search is `live`; afterwards, only a race may give them.
  [[nodiscard]] RunRecord current_record(bool live) const {
    RunRecord run = header_;
    for (const tuning::TaskProgress& task : progress_) {
      CaseRecord& record = run.cases.emplace_back(blank_cases_[run.cases.size()]);
      record.position = std::ssize(run.cases) - 1;
      record.weight = task.task().weight;
      record.stopped_by = Stop::trials;
      for (ResultRecord& result : record.results) {
        const std::optional<Seconds> time =
            result.baseline ? task.default_time() : task.best_time();
        result.message = !time                 ? "the budget ended before its first trial"
                         : task.best_setting() ? "it has not been raced yet"
                                               : "no setting beat the default";
        if (task.failure()) {
          result.status = task.failure()->status;
          result.message = task.failure()->message;
        } else if (time && (live || result.baseline)) {
          result.status = Status::ok;
          result.message.clear();
          result.reported = Times{*time};
        }
      }
      count_trials(record, task, live);
    }
    run.kind = TuningRun{header_.measured(), {tuned_name}};
    return run;
  }

  static void count_trials(CaseRecord& record, const tuning::TaskProgress& task, bool confirmed) {
    record.results[1].task = {record.position, task.trials(), task.is_finished(),
                              task.failures(), confirmed,     "",
                              task.tried()};
  }

  /// Races on new workers and fresh inputs, as in any run. It is never cut short, since without it
  /// the search would have been in vain.
  CaseRecord race(Plan pair, std::int64_t comparisons, double time_scale) {
    campaign::PlannedCase& item = pair.cases.front();
    item.settings.time_budget *= time_scale;
    item.settings.sample_time =
        std::max(item.settings.sample_time * time_scale,
                 std::min<Seconds>(item.settings.sample_time, std::chrono::milliseconds(1)));
    CaseRecord record = blank_case(pair);
    request_.on_race(item.name);
    const tuning::TimeProfile::Scope scope(profile_, tuning::Activity::building);
    workers::WorkerBench bench(pair, item, [] {});
    tuning::ProfiledBench booked(bench, profile_);
    method::race({item.settings, comparisons, header_.measured().seed + ++races_}, booked, record,
                 {});
    return record;
  }

  void confirm_tasks(RunRecord& run) {
    const tuning::PendingRaces pending = pending_races();
    const Seconds end = budget_.end_of_task_races(profile_.length(), pending);
    const double time_scale = tuning::Budget::time_scale(pending.tasks, end - profile_.length());
    for (std::size_t index = 0; index < progress_.size(); ++index)
      confirm_task(index, run, time_scale);
  }

  void confirm_task(std::size_t index, RunRecord& run, double time_scale) {
    const tuning::TaskProgress& task = progress_[index];
    const std::optional<Values> setting = task.best_setting();
    if (!setting) return;
    CaseRecord record =
        race(two_sided_plan(task.task().plan, {*setting}), run.planned_comparisons, time_scale);
    const std::optional<stats::Speedup> speedup = speedup_in(record, run);
    const bool confirmed = wins(speedup);
    if (confirmed) confirmed_[index] = {*setting, {}, speedup->value};
    record.results[1].remarks.push_back(to_text(*setting) + (confirmed ? "" : " (not kept)"));
    record.position = run.cases[index].position;
    record.weight = run.cases[index].weight;
    count_trials(record, task, confirmed);
    record.results[1].task->favourite = to_text(*setting);
    run.cases[index] = std::move(record);
  }

  /// Races a whole case with its confirmed settings. Parts that won alone may lose together, where
  /// they share the caches with other layers.
  std::optional<Winner> confirm_case(const tuning::TunedCase& item, RunRecord& tuning) {
    Winner winner;
    if (item.own_task && confirmed_.contains(*item.own_task))
      winner = confirmed_.at(*item.own_task);
    for (const auto& [name, task] : item.parts) {
      if (!confirmed_.contains(task)) continue;
      for (const auto& [knob, value] : confirmed_.at(task).options)
        winner.tasks[fmt::format("tuned.{}.{}", name, knob)] = value;
    }
    if (winner.tasks.empty()) return winner.options.empty() ? std::nullopt : std::optional(winner);

    RunRecord run = header_;
    run.uuid = system::new_uuid();
    run.name += ", as a whole";
    run.planned_comparisons = 1;
    // This case and those after it share what is left.
    const auto place = static_cast<std::size_t>(&item - work_.cases.data());
    const Seconds wanted =
        std::reduce(case_races_.begin() + static_cast<std::ptrdiff_t>(place), case_races_.end());
    run.cases = {race(two_sided_plan(item.plan, winner), 1,
                      tuning::Budget::time_scale(wanted, budget_.end() - profile_.length()))};
    const std::optional<stats::Speedup> speedup = speedup_in(run.cases.front(), run);
    winner.run = save(run);
    std::string outcome = "failed with its winners";
    if (speedup) {
      winner.speedup = speedup->value;
      const std::optional<stats::Interval>& range = speedup->interval;
      outcome =
          fmt::format("is {:.3f}x{} with its winners, and the verdict is '{}'", speedup->value,
                      range ? fmt::format(" [{:.3f}, {:.3f}]", range->low, range->high) : "",
                      name_of(speedup->verdict));
    }
    tuning.remarks.push_back(fmt::format("{} as a whole {} (run {}), so they are {}.",
                                         item.subject.name, outcome, winner.run,
                                         wins(speedup) ? "kept" : "not kept"));
    return wins(speedup) ? std::optional(winner) : std::nullopt;
  }

  const tuning::TuningRequest& request_;
  const RunOrigin& origin_;
  store::Store& store_;
  tuning::Budget budget_;
  tuning::TimeProfile profile_;
  tuning::Work work_;
  RunRecord header_;
  std::vector<tuning::TaskProgress> progress_;
  std::vector<CaseRecord> blank_cases_;
  std::vector<Seconds> task_races_;  // the estimated length of each task's race
  std::vector<Seconds> case_races_;  // the same for each whole case
  std::map<std::size_t, Winner> confirmed_;
  std::uint64_t races_ = 0;
};

}  // namespace

std::int64_t tune(const Plan& plan, std::size_t variant, const tuning::TuningRequest& request,
                  const RunOrigin& origin, store::Store& store) {
  return Tuner(plan, variant, request, origin, store).run();
}

}  // namespace decodebench::operations
