#include "core/base/error.hpp"

#include <cerrno>
#include <system_error>

namespace decodebench {

std::string system_message() { return std::generic_category().message(errno); }

void throw_system_error(const std::string& action) {
  const std::string reason = system_message();
  throw MachineError("cannot " + action + ": " + reason);
}

}  // namespace decodebench
