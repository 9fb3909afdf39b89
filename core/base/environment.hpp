// This process's environment variables.
#pragma once

#include "core/base/value.hpp"

namespace decodebench {

Texts environment();

}  // namespace decodebench
