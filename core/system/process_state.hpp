// What /proc shows of a worker while it runs.
#pragma once

#include <sys/types.h>

namespace decodebench::system {

/// Whether it is waiting for something other than its own threads, such as a timer, a disk or
/// another process. Being kept off the processor is no waiting.
bool is_waiting(pid_t process);

/// Whether it has opened a GPU or another accelerator.
bool holds_accelerator(pid_t process);

}  // namespace decodebench::system
