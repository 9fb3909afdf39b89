// Where and on what a run was made.
#pragma once

#include <string>

#include "core/records/run.hpp"

namespace decodebench::system {

Machine this_machine();

std::string new_uuid();

/// The part of our environment that sets threads or tunes the maths libraries, less what a
/// variant's `env` sets.
Texts inherited_settings(const Texts& own);

}  // namespace decodebench::system
