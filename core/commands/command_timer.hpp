// Turns the launcher's report of a command's run into a sample.
#pragma once

#include "core/campaign/commands.hpp"
#include "core/launcher/report.h"

namespace decodebench::commands {

/// Returns the number of other tasks on the machine that are running or waiting for a core.
double other_runnable_tasks();

class CommandTimer {
 public:
  explicit CommandTimer(const campaign::Settings& settings) : settings_(settings) {}

  /// Forgets how long the shells take to start, so that they are measured again.
  void begin_replicate() { shell_starts_.clear(); }
  /// Returns the run's times, less the time that its shell takes to start. `other_tasks` is
  /// other_runnable_tasks() around the run.
  Timing timing_of(const campaign::Command& command, const launch_report& report,
                   double other_tasks);
  /// Whether the run took so little longer than the shell's start that its time is unsure.
  bool is_too_short(const campaign::Command& command, const launch_report& report);

 private:
  const launch_report& shell_start(const campaign::Command& command);

  const campaign::Settings& settings_;
  std::map<std::vector<std::string>, launch_report> shell_starts_;
};

}  // namespace decodebench::commands
