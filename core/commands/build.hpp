// Builds a revision's work tree.
#pragma once

#include "core/campaign/relocation.hpp"
#include "core/system/launch.hpp"

namespace decodebench::commands {

/// Returns how to launch the `build` line, in the tree's copy of the current folder.
system::Launch build_launch(const campaign::Relocation& tree, const std::string& build,
                            Seconds timeout);

/// Touches the files in which the tree differs from the other revision's. Otherwise a build tool
/// that goes by dates would take what the other build left in a shared folder for up to date.
void prepare_rebuild(const campaign::Relocation& tree);

}  // namespace decodebench::commands
