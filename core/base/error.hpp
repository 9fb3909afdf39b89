// Defines the exceptions that end a command. cli/main.cpp prints them and picks the exit code.
#pragma once

#include <stdexcept>
#include <string>

namespace decodebench {

/// The user's command line, campaign or file is at fault. The message says how to mend it.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine is at fault, as with a full disk, a locked store or a limit on processes.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A variant failed in a command that cannot go on without it, such as `exec`.
struct VariantError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

std::string errno_message();

/// Throws a MachineError that reads "cannot <action>: <errno's text>".
[[noreturn]] void throw_system_error(const std::string& action);

}  // namespace decodebench
