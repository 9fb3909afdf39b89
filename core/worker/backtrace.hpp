// Leaves a backtrace for the runner if this process crashes.
#pragma once

namespace decodebench::worker {

/// Leaves alone any signal that a sanitizer handles.
void install_crash_handler(int descriptor);

}  // namespace decodebench::worker
