// Leaves a backtrace for the runner if this process crashes.
#pragma once

namespace decodebench::worker {

/// Makes a fatal signal write a backtrace to `descriptor`. Signals that already have a handler,
/// such as a sanitizer's, are left alone.
void install_crash_handler(int descriptor);

}  // namespace decodebench::worker
