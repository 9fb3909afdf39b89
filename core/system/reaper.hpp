// A small process that outlives the runner just long enough to kill all that the runner started. A
// parent-death signal reaches a worker, but not what that worker has started.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace decodebench::system {

/// The name of an environment variable. Every process that has it is killed when this one ends,
/// even if it has left its process group.
const std::string& descendants_mark();

std::vector<pid_t> all_processes();
/// Whether the process was started with a variable whose NAME=VALUE begins with `start`.
bool has_variable(pid_t process, const std::string& start);

void reap_on_exit(pid_t group);
/// Call before the group's leader is waited for, after which its number may be used again.
void forget_group(pid_t group);

/// Once we have ended, however that happens, renames `from` if it still exists. Both paths are
/// absolute.
void move_on_exit(const std::string& from, const std::string& to);

}  // namespace decodebench::system
