// Runs a whole plan into a store.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/store/store.hpp"

namespace decodebench::runner {

/// Hears how a run is going. Cases are numbered as in the plan.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void case_began(std::size_t index) = 0;
  virtual void step(const std::string& activity) = 0;
  virtual void case_time_left(Seconds left) = 0;
  virtual void case_ended(const CaseRecord& record) = 0;
};

/// Measures the unfinished cases of `run`, which is in the store, and saves after every replicate.
/// An interrupt ends it early, with what was measured kept and the run's state "interrupted".
void run_plan(const campaign::Plan& plan, RunRecord run, store::Store& store, Progress& progress);

}  // namespace decodebench::runner
