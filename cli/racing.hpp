// What `race` and `bisect` share.
#pragma once

#include "cli/command.hpp"
#include "core/operations/race.hpp"

namespace decodebench::cli {

Flags racing_flags();
/// Without its gates and its level of detail.
operations::RaceRequest race_request_of(const Invocation& invocation);

}  // namespace decodebench::cli
