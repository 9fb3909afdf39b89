// A small process that outlives the runner just long enough to kill its workers' process groups. A
// parent-death signal reaches a worker, but not what that worker has started.
#pragma once

#include <sys/types.h>

namespace decodebench::runner {

void reap_on_exit(pid_t group);
/// Call before the group's leader is waited for, after which its number may be used again.
void forget_group(pid_t group);

}  // namespace decodebench::runner
