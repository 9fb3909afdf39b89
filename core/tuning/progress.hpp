// Tracks the search of each task, and chooses the task for the next trials.
#pragma once

#include "core/tuning/search.hpp"
#include "core/tuning/tasks.hpp"

namespace decodebench::tuning {

class TaskProgress {
 public:
  /// `task` must outlive it. An `exhaustive` search tries every setting.
  TaskProgress(const Task& task, std::uint64_t seed, bool exhaustive);

  /// Records a stored or new trial. A setting outside the task's space is ignored.
  void add(const Trial& trial);
  /// Records that the default cannot run, so there is nothing to tune.
  void give_up(const Failure& failure) { failure_ = failure; }
  /// Returns an unfinished task's next setting to try. The first is the default, which is empty.
  Values next_setting();

  [[nodiscard]] const Task& task() const { return *task_; }
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] bool is_finished() const;
  [[nodiscard]] std::int64_t trials() const { return trials_; }
  [[nodiscard]] std::int64_t failures() const { return failures_; }
  /// Lists each setting that worked, with its speedup.
  [[nodiscard]] const std::vector<std::pair<Values, double>>& tried() const { return tried_; }
  [[nodiscard]] double best_speedup() const { return best_speedup_; }
  /// Returns the default's median time, or nullopt before the first trial.
  [[nodiscard]] std::optional<Seconds> default_time() const;
  /// Returns the time of the fastest setting so far, which may be the default.
  [[nodiscard]] std::optional<Seconds> best_time() const;
  /// Returns the best setting, if it seems to beat the default by more than the threshold.
  [[nodiscard]] std::optional<Values> best_setting() const;
  /// Estimates the weighted time that one more trial will save.
  [[nodiscard]] double expected_saving() const;

 private:
  const Task* task_;
  Search search_;
  bool exhaustive_;
  std::optional<Failure> failure_;
  std::vector<double> default_times_;
  std::vector<std::pair<Values, double>> tried_;
  double best_speedup_ = 1;
  std::int64_t trials_ = 0;
  std::int64_t failures_ = 0;
};

/// Returns a task with no time yet, or else the one with the most to gain, or null if all are done.
TaskProgress* most_promising(std::span<TaskProgress> tasks);

}  // namespace decodebench::tuning
