// Screens one task's settings with short trials. Each is timed in alternation with the default, so
// that the machine's drift cancels.
#pragma once

#include "core/answers/judge.hpp"
#include "core/method/rules.hpp"
#include "core/tuning/tasks.hpp"
#include "core/tuning/time_profile.hpp"
#include "core/workers/case_workers.hpp"

namespace decodebench::tuning {

/// A trial is far cheaper than a race. Candidates are opened one after another in one worker, which
/// is replaced after any failure, and every call has the same check input. Only the race that
/// follows brings fresh workers and inputs.
class TrialBench {
 public:
  /// The task and the profile must outlive it. Throws a Failure if the inputs cannot be made.
  TrialBench(const Task& task, TimeProfile& profile);

  /// Tries a setting for about `length`. If it fails, hangs or is wrong, the trial has that status.
  /// If the default fails, this throws the Failure. A setting that beats `best_speedup` is measured
  /// again and gets the worse result, or a stall of the default would pass for a gain.
  Trial run(const Values& setting, Seconds length, double best_speedup);
  /// Ends its workers. The next trial starts them again.
  void stop_workers();
  /// Estimates the memory that it and its workers hold.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] bool is_on_cpu() const { return task_.plan.variants.front().info.device == "cpu"; }

 private:
  /// Opens the variant in `worker`, runs its stages, and checks its first answer.
  void start(std::unique_ptr<workers::Worker>& worker, const campaign::PlannedVariant& variant,
             Seconds timeout);
  /// If this throws a Failure, `on_default` says whether the default or the candidate failed.
  Trial measure(const Values& setting, Seconds length, bool& on_default);
  void check(workers::Worker& worker);
  Seconds sample(workers::Worker& worker, std::int64_t calls);

  const Task& task_;
  TimeProfile& profile_;
  workers::WorkloadWorker source_;
  answers::References references_;
  answers::Judge judge_;
  SharedBuffers buffers_;
  method::Random random_;
  std::unique_ptr<workers::Worker> default_;
  std::unique_ptr<workers::Worker> candidate_;
  std::int64_t worker_bytes_ = 0;  ///< the highest peak memory of any worker
  Seconds default_start_{};
  Seconds default_call_{};
};

}  // namespace decodebench::tuning
