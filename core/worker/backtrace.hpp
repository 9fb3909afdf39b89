// Leaves a backtrace for the runner if this process crashes.
#pragma once

namespace decodebench::worker {

/// Leaves alone any signal that a sanitizer handles.
void trace_crashes_to(int descriptor);

}  // namespace decodebench::worker
