// Lets shell commands be variants. No plugin offers them, so they are described here as a plugin
// would describe them, and the rest of planning treats them like any other variant.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// The options of a command. Users may write them beside `command`, as well as under `options`.
const std::vector<ParameterInfo>& command_options();

/// If the campaign's variants are commands, rewrites `root` so that they use a built-in library,
/// and returns that library's description. Otherwise returns nullopt.
std::optional<LibraryInfo> rewrite_commands_as_variants(Node& root);

/// Returns the campaign key that fills in {name}: the name itself, or "{name}" if it is reserved.
std::string placeholder_key(const std::string& name);
/// Replaces each {name} by its value. Unknown names stay as they are, since shells use braces too.
std::string fill_placeholders(const std::string& text, const Values& values);

/// The command that one variant runs on one case, with its placeholders filled in.
struct Command {
  std::string text;
  std::string setup;
  std::string prepare;
  std::vector<std::string> shell;  ///< The shell's argv, or empty to run without a shell.
  std::filesystem::path folder;
  Texts env;
  /// The variant's own variables as NAME=VALUE words for a shell, with any secrets hidden.
  std::vector<std::string> env_assignments;
  std::string stdin_file;  ///< If empty, the command reads decodebench's own standard input.
  bool ignores_failure = false;
  std::set<int> allowed_exit_codes;  ///< These are no failure, whatever `ignores_failure` says.
  bool compares_output = true;
  std::vector<std::string> outputs;  ///< The files to compare. If empty, stdout is compared.
  std::optional<Relocation> tree;

  /// The argv that runs `line` through this command's shell.
  [[nodiscard]] std::vector<std::string> argv(const std::string& line) const;
};

/// Builds a variant's command for a case. Throws an InputError if the command could never run.
Command make_command(const Plan& plan, const PlannedCase& item, const PlannedVariant& variant);

}  // namespace decodebench::campaign
