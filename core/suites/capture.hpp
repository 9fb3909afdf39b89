// Runs a line in a suite's folder and environment, and collects what it prints.
#pragma once

#include "core/campaign/commands.hpp"
#include "core/system/launch.hpp"

namespace decodebench::suites {

/// Returns how to launch `line` as the suite's command would be launched, but always through a
/// shell.
system::Launch suite_launch(const campaign::Command& command, const std::string& line,
                            Seconds timeout);

struct Captured {
  std::string printed;  ///< its standard output, or the end of that if it is huge
  /// Set if it did not exit with 0. The log has the end of both its outputs.
  std::optional<Failure> failure;
  std::int64_t peak_bytes = 0;

  /// Returns `printed`, or throws the failure.
  [[nodiscard]] const std::string& printed_or_throw() const {
    if (failure) throw Failure(*failure);
    return printed;
  }
};

/// Describes a shell's exit code. A shell reports a program's death by a signal as 128 plus its
/// number.
Failure failure_of_exit_code(int code);

/// Runs the launch to its end. Throws a Failure if it cannot start, or times out.
Captured capture(system::Launch launch);

}  // namespace decodebench::suites
