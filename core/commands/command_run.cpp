#include "core/commands/command_run.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/commands/output_file.hpp"
#include "core/commands/standard_input.hpp"

namespace decodebench::commands {
namespace {

/// Throws the run's failure, unless it is an allowed exit code, for which it returns a description.
std::string require_allowed_exit(const campaign::Command& command,
                                 const system::LaunchedCommand& run) {
  std::optional<Failure> failure = run.failure();
  if (!failure) return "";
  const int code = WEXITSTATUS(run.report().status);
  if (failure->status != Status::error) throw std::move(*failure);
  if (!command.allowed_exit_codes.contains(code)) {
    // These are the shell's codes for a program that it could not run.
    const bool never_ran = code == 126 || code == 127;
    if (!never_ran && !command.ignores_failure)
      failure->message += "; -i or 'ignore_failure' allows that";
    if (never_ran || !command.ignores_failure) throw std::move(*failure);
  }
  return failure->message;
}

}  // namespace

system::Launch launch_of(const campaign::Command& command, const std::string& line,
                         Seconds timeout) {
  return {command.argv(line), command.folder, command.env, timeout};
}

system::LaunchedCommand run_step(const system::Launch& launch, Step step) try {
  system::LaunchedCommand run(launch);
  if (auto failure = run.failure()) throw std::move(*failure);
  return run;
} catch (Failure& failure) {
  using Kind = Failure::Kind;
  constexpr std::array<std::pair<const char*, Kind>, 4> steps{{{"build", Kind::build_failed},
                                                               {"setup", Kind::setup_failed},
                                                               {"prepare", Kind::prepare_failed},
                                                               {"call", Kind::other}}};
  const auto& [name, kind] = steps.at(static_cast<std::size_t>(step));
  failure.message = fmt::format("its {} failed: {}", name, failure.message);
  failure.kind = kind;
  throw;
}

std::optional<CommandRun> run_command(const campaign::Command& command, system::Launch launch) {
  const std::string own_path = command.tree ? command.tree->to.string() : "";
  std::vector<OutputFile> files;
  for (const std::string& name :
       command.compares_output ? command.outputs : std::vector<std::string>{})
    files.emplace_back(command.folder / name, name);
  const bool compares_stream = command.compares_output && files.empty();
  CommandOutput printed("its output", own_path);
  // Even unchecked output goes to a pipe, since grep and others do less for /dev/null.
  std::string first_output;
  launch.reader = [&](std::string_view piece) {
    constexpr std::size_t first_bytes = 1U << 16U;
    first_output += piece.substr(0, first_bytes - first_output.size());
    if (compares_stream) printed.add(piece);
  };
  const StandardInput input(command.stdin_file);
  launch.input = input.descriptor();
  const system::LaunchedCommand run(launch);
  if (input.must_repeat()) return std::nullopt;

  CommandRun result{run.report(), {}, std::move(first_output), require_allowed_exit(command, run)};
  if (command.compares_output || command.allowed_exit_codes.empty())
    result.answer.exit_code = WEXITSTATUS(run.report().status);
  printed.finish();
  if (compares_stream) result.answer.outputs.push_back(std::move(printed));
  for (const OutputFile& file : files) result.answer.outputs.push_back(file.read(own_path));
  return result;
}

std::string command_to_repeat(const campaign::Command& command, const std::string& line) {
  // The work tree will be gone when the user runs the line, so point it at the checkout.
  const std::filesystem::path folder =
      command.tree
          ? campaign::Relocation{command.tree->to, command.tree->from}.relocate(command.folder)
          : command.folder;
  std::error_code ignored;
  const bool moves = !std::filesystem::equivalent(folder, ".", ignored);
  const bool has_input = !command.stdin_file.empty() && line == command.text;
  if (!moves && !has_input && command.env_assignments.empty() &&
      command.shell == std::vector<std::string>{"sh"})
    return line;
  std::vector<std::string> argv = command.argv(line);
  std::ranges::transform(argv, argv.begin(), shell_quote);
  if (!command.env_assignments.empty())
    argv.insert(argv.begin(), "env " + join(command.env_assignments, " "));
  return fmt::format("{}{}{}{}", moves ? "(cd " + shell_quote(folder.string()) + " && " : "",
                     join(argv, " "), has_input ? " <" + shell_quote(command.stdin_file) : "",
                     moves ? ")" : "");
}

}  // namespace decodebench::commands
