// Runs the builds and setups that commands need, whenever a command's turn comes.
#pragma once

#include "core/campaign/commands.hpp"
#include "core/system/launch.hpp"

namespace decodebench::commands {

/// Only one setup is active at a time, since another variant's build or setup may overwrite its
/// files, or want its server's address.
class Setups {
 public:
  struct Steps {
    bool build = false;
    bool setup = false;
  };

  /// Returns the steps that `activate` would run now.
  [[nodiscard]] Steps needed_by(const campaign::Command& command) const;
  /// Runs the command's build and setup, unless they were the last to run, and returns which it
  /// ran. Throws a Failure if one fails.
  Steps activate(const campaign::Command& command, Seconds timeout);
  /// Whether the active setup has left a process running, such as a server.
  [[nodiscard]] bool has_server() const { return setup_ && setup_->report().left_running != 0; }

 private:
  std::optional<std::filesystem::path> built_tree_;
  std::string setup_key_;
  std::optional<system::LaunchedCommand> setup_;
};

}  // namespace decodebench::commands
