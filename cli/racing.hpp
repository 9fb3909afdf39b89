// The flags and their parsing that `race` and `bisect` share.
#pragma once

#include "cli/command.hpp"
#include "core/operations/race.hpp"

namespace decodebench::cli {

Flags racing_flags();
/// Rewrites arguments that are spelt as for hyperfine into their equivalents here.
std::vector<std::string> translate_hyperfine_args(const std::vector<std::string>& args);
/// Builds the request from the flags. The caller fills in `gates` and `detail`.
operations::RaceRequest race_request(const Invocation& invocation);

}  // namespace decodebench::cli
