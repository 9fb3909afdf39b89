// Splits a variant's cases into the tasks that a tuning searches, such as a network's layers.
#pragma once

#include <filesystem>

#include "core/campaign/plan.hpp"
#include "core/records/trial.hpp"
#include "core/tuning/space.hpp"

namespace decodebench::tuning {

struct Task {
  [[nodiscard]] const campaign::PlannedCase& item() const { return plan.cases.front(); }

  campaign::Plan plan;  ///< holds one case, and the variant with its default options
  TuningSubject subject;
  Space space;
  double weight = 0;
};

/// One of the campaign's cases.
struct TunedCase {
  campaign::Plan plan;  ///< holds this case, and the variant with its default options
  TuningSubject subject;
  std::optional<std::size_t> own_task;       ///< the index of the task for the variant's own knobs
  std::map<std::string, std::size_t> parts;  ///< the indices of the workload's tasks, by name
};

struct Work {
  std::vector<Task> tasks;  ///< a task that several cases share is listed once
  std::vector<TunedCase> cases;
};

/// Plans the tasks of a variant. The races of a workload's parts take samples of `sample_time`.
/// Throws an InputError if a plugin fails.
Work plan_work(const campaign::Plan& plan, std::size_t variant,
               std::vector<std::filesystem::path> search_path, const Machine& machine,
               Seconds sample_time);

}  // namespace decodebench::tuning
