// The ways in which a command fails. cli/main.cpp prints them and picks the exit code.
#pragma once

#include <stdexcept>
#include <string>

namespace decodebench {

/// The user's command line, campaign or file is at fault. The message says how to mend it.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine failed us: a full disk, a locked store, no more processes.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The one variant that a command ran has failed.
struct VariantError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

/// The text of the current errno.
std::string errno_message();

/// Throws a MachineError that reads "cannot <action>: <errno's text>".
[[noreturn]] void throw_system_error(const std::string& action);

}  // namespace decodebench
