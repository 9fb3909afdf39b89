// Runs a variant's command once, and gathers its answer.
#pragma once

#include "core/campaign/commands.hpp"
#include "core/commands/command_output.hpp"
#include "core/system/launch.hpp"

namespace decodebench::commands {

/// Returns how to launch `line`, which is the command's text, its setup or its preparation.
system::Launch launch_of(const campaign::Command& command, const std::string& line,
                         Seconds timeout);

/// Runs a step such as the setup, which must succeed. `role` names the step in the Failure.
system::LaunchedCommand run_step(const system::Launch& launch, const std::string& role);

struct CommandRun {
  launch_report report{};
  CommandAnswer answer;
  std::string ignored_failure;  ///< a phrase, if its exit code was not 0
};

/// Runs `launch` with the command's standard input. Throws a Failure if the command fails in a way
/// that it may not, or does not write its files. Returns nullopt if the run is void, because it
/// asked for piped data that was not yet there; the next run gets it.
std::optional<CommandRun> run_command(const campaign::Command& command, system::Launch launch);

/// Returns a line for a shell that runs `line` as the race did: in its folder, with its variables
/// and its input.
std::string command_to_repeat(const campaign::Command& command, const std::string& line);

}  // namespace decodebench::commands
