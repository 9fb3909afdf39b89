// The reaper is a small process that outlives the runner just long enough to clean up after it. It
// is needed because a parent-death signal reaches a worker, but not what that worker has started.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace decodebench::system {

/// Returns the name of an environment variable. Every process that has it is killed when this
/// process ends, even if it has left its process group.
const std::string& descendants_mark();

std::vector<pid_t> all_processes();
/// Whether the process was started with a variable whose NAME=VALUE begins with `start`.
bool has_variable(pid_t process, const std::string& start);

/// Has the process group killed when this process ends, however that happens.
void reap_on_exit(pid_t group);
/// Cancels `reap_on_exit`. Call it before waiting for the leader, whose id may then be reused.
void forget_group(pid_t group);

/// Has `from` renamed to `to` when this process ends, if it still exists. Both paths are absolute.
void move_on_exit(const std::string& from, const std::string& to);

}  // namespace decodebench::system
