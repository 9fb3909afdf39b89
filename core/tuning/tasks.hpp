// From a campaign's variant to the tasks that a tuning searches.
#pragma once

#include <filesystem>

#include "core/campaign/plan.hpp"
#include "core/records/trial.hpp"
#include "core/tuning/space.hpp"

namespace decodebench::tuning {

struct Task {
  [[nodiscard]] const campaign::PlannedCase& item() const { return plan.cases.front(); }

  campaign::Plan plan;  ///< of one case, and of the variant with its defaults
  TuningSubject subject;
  Space space;
  double weight = 0;
};

/// One of the campaign's cases.
struct TunedCase {
  campaign::Plan plan;  ///< as a task's is
  TuningSubject subject;
  std::optional<std::size_t> own_task;       ///< of the variant's own knobs
  std::map<std::string, std::size_t> parts;  ///< the workload's tasks, by its names for them
};

struct Work {
  std::vector<Task> tasks;  ///< each once, however many cases have it
  std::vector<TunedCase> cases;
};

/// A part's race has samples of `sample_time`. Throws an InputError if a plugin fails.
Work plan_work(const campaign::Plan& plan, std::size_t variant,
               std::vector<std::filesystem::path> search_path, const Machine& machine,
               Seconds sample_time);

}  // namespace decodebench::tuning
