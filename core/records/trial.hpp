// What a tuning keeps apart from its run, so that it can go on and its winners can be applied.
#pragma once

#include "core/records/result.hpp"

namespace decodebench {

/// One setting of a task's knobs, measured in turn with the default.
struct Trial {
  Values setting;  ///< empty for the default itself
  Status status = Status::ok;
  std::string message;
  Seconds time{};  ///< this and the next: only if it is `ok`
  double speedup = 0;
};

/// What trials and winners belong to.
struct TuningSubject {
  std::string key;  ///< of all the rest, and of the parameters, options and machine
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
  Values tasks;  ///< as "tuned.TASK.OPTION"
  double speedup = 0;
  std::int64_t run = 0;
};

}  // namespace decodebench
