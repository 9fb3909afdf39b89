#include "core/commands/setups.hpp"

#include "core/base/hash.hpp"
#include "core/commands/build.hpp"
#include "core/commands/command_run.hpp"

namespace decodebench::commands {
namespace {

/// Returns a key that is equal for setups with the same text, folder and environment.
std::string setup_key(const campaign::Command& command) {
  std::vector<std::string> parts{command.setup, command.folder};
  for (const auto& [name, value] : command.env) parts.insert(parts.end(), {name, value});
  return hash_parts(parts);
}

}  // namespace

Setups::Steps Setups::needed_by(const campaign::Command& command) const {
  const bool build =
      command.tree && !command.tree->rebuild_command.empty() && built_tree_ != command.tree->to;
  return {build, !command.setup.empty() && (build || setup_key(command) != setup_key_)};
}

Setups::Steps Setups::activate(const campaign::Command& command, Seconds timeout) {
  const Steps steps = needed_by(command);
  if (!steps.build && !steps.setup) return steps;
  setup_.reset();
  setup_key_.clear();
  if (steps.build && command.tree) {
    built_tree_.reset();
    prepare_rebuild(*command.tree);
    run_step(build_launch(*command.tree, command.tree->rebuild_command, Seconds::max()),
             Step::build);
    built_tree_ = command.tree->to;
  }
  if (steps.setup) {
    setup_ = run_step(launch_of(command, command.setup, timeout), Step::setup);
    setup_key_ = setup_key(command);
  }
  return steps;
}

}  // namespace decodebench::commands
