#include "core/base/version.hpp"

namespace decodebench {

std::string version() { return DECODEBENCH_VERSION; }

}  // namespace decodebench
