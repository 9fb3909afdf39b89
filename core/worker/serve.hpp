// The worker's main loop.
#pragma once

namespace decodebench::worker {

/// Answers requests on the inherited socket until the runner closes it. Returns the exit code.
int serve();

}  // namespace decodebench::worker
