// What `race` and `bisect` share.
#pragma once

#include "cli/command.hpp"
#include "core/operations/race.hpp"

namespace decodebench::cli {

Flags racing_flags();
/// Rewrites the words of a command line that are spelt as for hyperfine.
std::vector<std::string> from_hyperfine(const std::vector<std::string>& words);
/// Without its gates and its level of detail.
operations::RaceRequest race_request_of(const Invocation& invocation);

}  // namespace decodebench::cli
