// Facts about the machine and the environment, which are stored with each run.
#pragma once

#include <string>

#include "core/records/run.hpp"

namespace decodebench::system {

Machine this_machine();

std::string new_uuid();

/// Returns the variables of this process's environment that set threads or tune the maths
/// libraries, except those that the variant sets itself in `own`.
Texts inherited_settings(const Texts& own);

}  // namespace decodebench::system
