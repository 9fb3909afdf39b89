// Reads this process's environment variables into a map.
#pragma once

#include "core/base/value.hpp"

namespace decodebench {

Texts environment();

}  // namespace decodebench
