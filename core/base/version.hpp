// Gives the version of decodebench that is being built.
#pragma once

#include <string>

namespace decodebench {

std::string version();

}  // namespace decodebench
