// One run of a user's command, through the launcher.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/campaign/relocation.hpp"
#include "core/launcher/report.h"
#include "core/protocol/messages.hpp"
#include "core/system/process.hpp"

namespace decodebench::system {

struct Launch {
  /// core/launcher/main.c explains them.
  enum class Mode : std::uint8_t { time, watch, linger, sweep };

  std::vector<std::string> argv;
  std::filesystem::path folder;
  Texts env;
  Seconds timeout = Seconds::max();
  Mode mode = Mode::linger;
  /// Takes its standard output, piece by piece. Without it, that is dropped, or logged if it
  /// lingers.
  std::function<void(std::string_view)> reader;
  int input = -1;  ///< the descriptor of its standard input, or -1 for /dev/null
};

/// Returns how to launch a revision's build, in the tree's copy of the current folder.
Launch build_launch(const campaign::Relocation& tree, const std::string& build, Seconds timeout);

/// Makes the tree's changed files newer than all that the rival's build has left in a shared place.
/// A tool that goes by dates would otherwise take that for up to date.
void prepare_rebuild(const campaign::Relocation& tree);

/// What a lingering command has left running lives as long as this does.
class LaunchedCommand {
 public:
  /// Returns when the command has ended. Throws a Failure if it cannot start, or takes too long.
  explicit LaunchedCommand(const Launch& launch);

  [[nodiscard]] const launch_report& report() const { return report_; }
  /// The end of what it wrote to its standard error.
  [[nodiscard]] const std::string& log() const { return log_; }
  /// None if it exited with 0.
  [[nodiscard]] std::optional<Failure> failure() const;

 private:
  struct Stop {
    void operator()(Process* launcher) const;
  };
  [[nodiscard]] Failure failure(Status status, std::string message) const;
  void keep_in_log(std::string_view piece);

  std::unique_ptr<Process, Stop> launcher_;
  launch_report report_{};
  std::string log_;
};

}  // namespace decodebench::system
