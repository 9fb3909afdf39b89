#include "core/tuning/explore.hpp"

#include <algorithm>

#include "core/tuning/trial_bench.hpp"

namespace decodebench::tuning {
namespace {

/// The trials that one task gets before the next is chosen.
constexpr std::int64_t trials_in_a_visit = 6;

/// Keeps each task's bench while memory allows, since inputs, answers and workers are costly.
class BenchCache {
 public:
  BenchCache(TimeProfile& profile, std::size_t memory_limit)
      : profile_(profile), memory_limit_(memory_limit) {}

  TrialBench& of(const Task& task) {
    const TimeProfile::Scope scope(profile_, Activity::inputs);
    for (auto& [other, bench] : benches_) {
      // A GPU's free memory is unknown here, so only one task at a time keeps workers on it.
      if (other != &task && (!bench.is_on_cpu() || is_over_limit())) bench.stop_workers();
    }
    if (is_over_limit())
      std::erase_if(benches_, [&](const auto& held) { return held.first != &task; });
    return benches_.try_emplace(&task, task, profile_).first->second;
  }

  void release(const Task& task) {
    const TimeProfile::Scope scope(profile_, Activity::building);
    benches_.erase(&task);
  }

 private:
  [[nodiscard]] bool is_over_limit() const {
    // Each bench has up to three processes, with their descriptors.
    constexpr std::size_t most_held = 32;
    std::size_t bytes = 0;
    for (const auto& [task, bench] : benches_) bytes += bench.bytes();
    return bytes > memory_limit_ || benches_.size() > most_held;
  }

  TimeProfile& profile_;
  std::size_t memory_limit_;
  std::map<const Task*, TrialBench> benches_;
};

class Explorer {
 public:
  Explorer(std::span<TaskProgress> tasks, const TuningRequest& request, store::Store& store,
           TimeProfile& profile, const std::function<bool()>& is_out_of_time)
      : tasks_(tasks),
        request_(request),
        store_(store),
        profile_(profile),
        is_out_of_time_(is_out_of_time),
        benches_(profile, request.memory_limit) {}

  std::vector<Tuning::Step> run(const std::function<void()>& on_trial) {
    for (TaskProgress& task : tasks_) {
      if (request_.afresh) store_.delete_trials(task.task().subject);
      for (const Trial& trial : store_.trials_of(task.task().subject)) task.add(trial);
    }
    extend_curve();
    while (TaskProgress* task = is_out_of_budget() ? nullptr : most_promising(tasks_)) {
      const std::int64_t visit = task->default_time() ? trials_in_a_visit : 1;
      for (std::int64_t i = 0; i < visit && !task->is_finished() && !is_out_of_budget(); ++i) {
        try_one(*task);
        extend_curve();
        on_trial();
      }
      if (task->is_finished()) benches_.release(task->task());
    }
    return curve();
  }

 private:
  [[nodiscard]] bool is_out_of_budget() const {
    return (request_.trials && trials_ >= *request_.trials) || is_out_of_time_();
  }

  void try_one(TaskProgress& task) try {
    const Values setting = [&] {
      const TimeProfile::Scope scope(profile_, Activity::searching);
      return task.next_setting();
    }();
    const Trial trial =
        benches_.of(task.task()).run(setting, request_.trial_time, task.best_speedup());
    store_.add_trial(task.task().subject, trial);
    task.add(trial);
    ++trials_;
  } catch (const Failure& failure) {
    task.give_up(failure);
  }

  /// Adds a point to the curve of progress, once every task has a time.
  void extend_curve() {
    std::int64_t trials = 0;
    std::vector<double> speedups;
    for (const TaskProgress& task : tasks_) {
      if (!task.best_time() && !task.failure()) return;
      trials += task.trials();
      speedups.push_back(task.best_speedup());
    }
    speedups_.try_emplace(trials, std::move(speedups));
  }

  /// Returns the curve of progress. Every step uses the defaults' final times, since the machine's
  /// drift would otherwise look like progress.
  [[nodiscard]] std::vector<Tuning::Step> curve() const {
    std::vector<Seconds> defaults;
    for (const TaskProgress& task : tasks_)
      defaults.push_back(task.task().weight * task.default_time().value_or(Seconds{}));
    std::vector<Tuning::Step> steps;
    for (const auto& [trials, speedups] : speedups_) {
      Tuning::Step& step = steps.emplace_back();
      step.trials = trials;
      for (std::size_t i = 0; i < speedups.size(); ++i)
        step.weighted_time += defaults[i] / speedups[i];
    }
    return steps;
  }

  std::span<TaskProgress> tasks_;
  const TuningRequest& request_;
  store::Store& store_;
  TimeProfile& profile_;
  const std::function<bool()>& is_out_of_time_;
  BenchCache benches_;
  std::int64_t trials_ = 0;
  /// Each task's best speedup, by the number of trials made so far.
  std::map<std::int64_t, std::vector<double>> speedups_;
};

}  // namespace

std::vector<Tuning::Step> explore(std::span<TaskProgress> tasks, const TuningRequest& request,
                                  store::Store& store, TimeProfile& profile,
                                  const std::function<bool()>& is_out_of_time,
                                  const std::function<void()>& on_trial) {
  return Explorer(tasks, request, store, profile, is_out_of_time).run(on_trial);
}

}  // namespace decodebench::tuning
