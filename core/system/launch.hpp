// Runs a user's command through the launcher, a small program that times it.
#pragma once

#include <filesystem>
#include <memory>

#include "core/launcher/report.h"
#include "core/protocol/messages.hpp"
#include "core/system/channel.hpp"
#include "core/system/process.hpp"

namespace decodebench::system {

struct Launch {
  /// The launcher's modes, which core/launcher/main.c explains.
  enum class Mode : std::uint8_t { time, watch, linger, sweep };

  std::vector<std::string> argv;
  std::filesystem::path folder;
  Texts env;
  Seconds timeout = Seconds::max();
  Mode mode = Mode::linger;
  /// Receives the standard output in pieces. Without a reader, the output goes to the log in the
  /// mode `linger`, and is discarded in the others.
  Channel::Reader reader;
  int input = -1;  ///< the descriptor of its standard input, or -1 for /dev/null
};

/// A command that has run. In the mode `linger`, the processes that it left running, such as a
/// server, are killed when this object is destroyed.
class LaunchedCommand {
 public:
  /// Returns when the command has ended. Throws a Failure if it cannot start, or times out.
  explicit LaunchedCommand(const Launch& launch);

  [[nodiscard]] const launch_report& report() const { return report_; }
  /// Returns the end of what it wrote to its standard error.
  [[nodiscard]] std::string log() const { return log_.text(); }
  /// Returns how the command failed, or nullopt if it exited with 0.
  [[nodiscard]] std::optional<Failure> failure() const;

 private:
  /// Gives the launcher time to end the command's descendants, before it is killed.
  struct Stop {
    void operator()(Process* launcher) const;
  };

  [[nodiscard]] Failure failure(Status status, std::string message) const;

  std::unique_ptr<Process, Stop> launcher_;
  launch_report report_{};
  OutputTail log_;
};

}  // namespace decodebench::system
