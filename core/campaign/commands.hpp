// Commands as variants. No plugin offers them, so they are described here as a plugin would
// describe them, and the rest of planning treats them like any other.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// They may stand beside `command`, as well as in `options`.
const std::vector<ParameterInfo>& command_options();

/// If the campaign's variants have `command`, it rewrites them as variants of the library returned.
std::optional<LibraryInfo> adopt_commands(Node& root);

/// The key that gives a value to {name}. That is the name, unless it has a meaning already.
std::string placeholder_key(const std::string& name);
/// A placeholder without a value stays as it is, since shells have braces too.
std::string fill_placeholders(const std::string& text, const Values& values);

/// One variant on one case, with its placeholders filled in.
struct Command {
  std::string text;
  std::string setup;
  std::string prepare;
  std::vector<std::string> shell;  ///< empty for none
  std::filesystem::path folder;
  Texts env;
  /// The variant's own variables as NAME=VALUE words for a shell, which give no secret away.
  std::vector<std::string> env_assignments;
  std::string stdin_file;  ///< the file on its standard input; empty for our own standard input
  bool ignores_failure = false;
  std::set<int> allowed_exit_codes;  ///< that it may exit with, whatever `ignores_failure` says
  bool compares_output = true;
  std::vector<std::string> outputs;  ///< files; none for its standard output
  std::optional<Relocation> tree;

  /// The argv that runs `line` through this command's shell.
  [[nodiscard]] std::vector<std::string> argv(const std::string& line) const;
};

/// Throws an InputError for one that could never run.
Command make_command(const Plan& plan, const PlannedCase& item, const PlannedVariant& variant);

}  // namespace decodebench::campaign
