// The interface through which a run reports its progress.
#pragma once

#include "core/operations/time_left.hpp"

namespace decodebench::operations {

/// A plan, with an estimate of how long it will take.
struct Forecast {
  campaign::Plan plan;
  std::vector<CaseEstimate> estimates;  ///< cover only the work that is left
  bool has_profiling = false;  ///< whether profiling follows, which the estimates leave out
};

/// Receives the progress of a run. Cases are numbered as in the plan.
class Progress {
 public:
  virtual ~Progress() = default;

  /// Reports what the user must see even in a quiet run, such as a wait for a device.
  virtual void notice(const std::string& line) = 0;
  /// Reports what a quiet run leaves out, such as the start of a revision's build.
  virtual void info(const std::string& line) { notice(line); }
  /// Called when measuring starts. `forecast` stays valid until the run ends.
  virtual void began(const Forecast& forecast) = 0;
  virtual void case_began(std::size_t index) = 0;
  virtual void step(const std::string& activity) = 0;
  virtual void replicate_ended(const RaceState& race) = 0;
  virtual void case_ended(const CaseRecord& record) = 0;
  /// Called before each replicate of a suite's benchmark. These take turns, so they neither begin
  /// nor end.
  virtual void suite_step(const std::string& activity, const SuiteState& suite) = 0;
};

}  // namespace decodebench::operations
