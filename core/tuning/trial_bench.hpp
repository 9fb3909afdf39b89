// Tries settings of one task, each in turn with the default, so that the machine's drift cancels.
#pragma once

#include "core/answers/references.hpp"
#include "core/tuning/tasks.hpp"
#include "core/tuning/time_profile.hpp"

namespace decodebench::tuning {

/// Candidates follow one another in one worker, which is replaced after any failure. All calls have
/// one check input: it is the race afterwards that brings fresh ones.
class TrialBench {
 public:
  /// The task and the ledger must outlive it. Throws a Failure if there can be no inputs.
  TrialBench(const Task& task, TimeProfile& profile);

  /// A candidate that fails, hangs or is wrong gets that status. A Failure is the default's. One
  /// that beats the `record` is measured again, and gets the worse of its two results: a stall of
  /// the default's would otherwise pass for a gain.
  Trial run(const Values& setting, Seconds length, double record);
  /// Ends its workers, until the next trial.
  void stop_workers();
  /// Roughly the memory that it holds, with its workers'.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] bool is_on_cpu() const { return task_.plan.variants.front().info.device == "cpu"; }

 private:
  /// Builds it in `worker`, and checks its first answer.
  void start(std::unique_ptr<workers::Worker>& worker, const campaign::PlannedVariant& variant,
             Seconds timeout);
  /// `on_default` says whose a Failure is.
  Trial measure(const Values& setting, Seconds length, bool& on_default);
  void check(workers::Worker& worker);
  Seconds sample(workers::Worker& worker, std::int64_t calls);

  const Task& task_;
  TimeProfile& profile_;
  workers::WorkloadWorker source_;
  answers::References references_;
  SharedBuffers buffers_;
  std::unique_ptr<workers::Worker> default_;
  std::unique_ptr<workers::Worker> candidate_;
  std::int64_t worker_bytes_ = 0;  ///< the most that one has taken
  Seconds default_start_{};
  Seconds default_call_{};
};

}  // namespace decodebench::tuning
