// How far one task has come, and which deserves the next trials.
#pragma once

#include "core/tuning/search.hpp"
#include "core/tuning/tasks.hpp"

namespace decodebench::tuning {

class TaskProgress {
 public:
  /// `task` must outlive it. An `exhaustive` search never gives up.
  TaskProgress(const Task& task, std::uint64_t seed, bool exhaustive);

  /// Stored or new. One that is not of this space is ignored.
  void add(const Trial& trial);
  /// The default cannot run, so there is nothing to tune.
  void give_up(const Failure& failure) { failure_ = failure; }
  /// The default comes first. The task must not be finished.
  Values next_setting();

  [[nodiscard]] const Task& task() const { return *task_; }
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] bool is_finished() const;
  [[nodiscard]] std::int64_t trials() const { return trials_; }
  [[nodiscard]] std::int64_t failures() const { return failures_; }
  /// As in TaskRecord.
  [[nodiscard]] const std::vector<std::pair<Values, double>>& tried() const { return tried_; }
  [[nodiscard]] double best_speedup() const { return best_speedup_; }
  /// None before its first trial.
  [[nodiscard]] std::optional<Seconds> default_time() const;
  /// By the quickest trial, or the default.
  [[nodiscard]] std::optional<Seconds> best_time() const;
  /// A setting that seems to beat the default.
  [[nodiscard]] std::optional<Values> best_setting() const;
  /// The weighted time that one more trial may be hoped to save.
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

/// Any that has no time yet, and then the one with the most to gain. Null once all are finished.
TaskProgress* most_promising(std::span<TaskProgress> tasks);

}  // namespace decodebench::tuning
