#pragma once

#include <string>

namespace decodebench {

std::string version();

}  // namespace decodebench
