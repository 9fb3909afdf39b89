// What `race` and `bisect` share.
#pragma once

#include "cli/command.hpp"
#include "core/operations/race.hpp"

namespace decodebench::cli {

Flags racing_flags();
/// Rewrites the words of a command line that are spelt as for hyperfine.
std::vector<std::string> translate_hyperfine_args(const std::vector<std::string>& args);
/// Without its gates and its level of detail.
operations::RaceRequest race_request(const Invocation& invocation);

}  // namespace decodebench::cli
