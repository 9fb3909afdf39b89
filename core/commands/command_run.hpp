// Runs a variant's command once, and gathers its answer.
#pragma once

#include "core/campaign/commands.hpp"
#include "core/commands/command_output.hpp"
#include "core/system/launch.hpp"

namespace decodebench::commands {

/// Returns how to launch `line`, which is the command's text, its setup or its preparation.
system::Launch launch_of(const campaign::Command& command, const std::string& line,
                         Seconds timeout);

/// The untimed steps around a command. `call` is the call of a plugin in a race of revisions.
enum class Step : std::uint8_t { build, setup, prepare, call };

/// Runs a step, and throws a Failure that names it unless it succeeds.
system::LaunchedCommand run_step(const system::Launch& launch, Step step);

struct CommandRun {
  launch_report report{};
  CommandAnswer answer;
  std::string first_output;     ///< the start of what it printed, even if that is not compared
  std::string ignored_failure;  ///< describes an exit code that was allowed, but was not 0
};

/// Runs `launch` with the command's standard input. Throws a Failure if the command fails in a way
/// that is not allowed, or does not write its files. Returns nullopt if the run must be repeated,
/// because it tried to read piped data that had not been fetched yet.
std::optional<CommandRun> run_command(const campaign::Command& command, system::Launch launch);

/// Returns a shell command that repeats `line` with the race's folder, variables and input.
std::string command_to_repeat(const campaign::Command& command, const std::string& line);

}  // namespace decodebench::commands
