// Reads the state of a running process from /proc.
#pragma once

#include <sys/types.h>

namespace decodebench::system {

/// Whether the process is waiting for something other than its own threads, such as a timer, a disk
/// or another process. A process that is ready to run, but has no core, is not waiting.
bool is_waiting(pid_t process);

/// Whether the process has opened a GPU or another accelerator.
bool holds_accelerator(pid_t process);

}  // namespace decodebench::system
