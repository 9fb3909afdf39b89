// A tuning's trials and winners. They are stored apart from its run, so that a later tuning can
// resume from the trials and a later run can apply the winners.
#pragma once

#include "core/records/result.hpp"

namespace decodebench {

/// One setting of a task's knobs, measured alternately with the default setting.
struct Trial {
  Values setting;  ///< The setting is empty for the trial of the default itself.
  Status status = Status::ok;
  std::string message;
  Seconds time{};  ///< The time and the speedup are valid only if the status is `ok`.
  double speedup = 0;
};

/// Identifies the task or case that trials and winners belong to.
struct TuningSubject {
  std::string key;  ///< A hash of the other fields and of the parameters, options and machine.
  std::string name;
  std::string workload;
  std::string variant;
  std::string device;
  std::string plugin_hash;
  std::string host;
};

/// The settings that won a race against the defaults.
struct Winner {
  Values options;
  Values tasks;  ///< The tasks' settings, with keys of the form "tuned.TASK.OPTION".
  double speedup = 0;
  std::int64_t run = 0;
};

}  // namespace decodebench
