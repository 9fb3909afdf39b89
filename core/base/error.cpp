#include "core/base/error.hpp"

#include <cerrno>
#include <system_error>

namespace decodebench {

std::string errno_message() { return std::generic_category().message(errno); }

void throw_system_error(const std::string& action) {
  const std::string reason = errno_message();
  throw MachineError("cannot " + action + ": " + reason);
}

}  // namespace decodebench
