// Finds the programs that a command's shell line starts, so that a suite can be given other flags.
#pragma once

#include <set>

#include "core/campaign/commands.hpp"

namespace decodebench::suites {

/// One word of a shell line.
struct Word {
  std::string typed;  ///< with its quotes, and nothing expanded
  std::string text;   ///< without its quotes
};

/// The names of some flags. A flag with a value may be written as `--flag VALUE` or `--flag=VALUE`.
struct FlagNames {
  std::set<std::string> with_value;
  std::set<std::string> alone = {};
};

/// One program in a shell line, with its arguments.
struct Invocation {
  std::string before;    ///< the earlier commands of the line, such as "cd build && "
  std::string wrappers;  ///< the words that lead up to the program, such as "A=1 taskset -c 0 "
  Word program;
  std::vector<Word> arguments;  ///< without any redirection of its output
  std::filesystem::path file;   ///< the program's file, or empty if there is none
  bool is_followed = false;     ///< whether another command comes after it, other than in a pipe

  /// Returns the shell line that runs the program with its arguments, and then with `more`.
  [[nodiscard]] std::string line(const std::vector<std::string>& more = {}) const;
  /// Returns a copy without these flags and their values.
  [[nodiscard]] Invocation without(const FlagNames& flags) const;
  /// Returns the last value of a flag that has one of these names.
  [[nodiscard]] std::optional<std::string> value_of(const std::set<std::string>& names) const;
  /// Removes and returns the arguments that are neither flags nor values of the flags `with_value`.
  std::vector<Word> take_operands(const std::set<std::string>& with_value);
};

/// Returns each word of the command that may name a program that it runs, in order. After a wrapper
/// such as `env` or `taskset`, any word may. The list is empty if the line is too intricate.
std::vector<Invocation> invocations_in(const campaign::Command& command);

/// Appends each argument to a shell line, in quotes if it needs them.
std::string with_arguments(std::string line, const std::vector<std::string>& arguments);

}  // namespace decodebench::suites
