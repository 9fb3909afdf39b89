// Detects the processes and busy threads that a closed variant has left running in its worker.
#pragma once

#include <string>
#include <vector>

namespace decodebench::worker {

/// Returns a remark for each kind found. It waits up to 300 ms for threads that spin before they
/// sleep, as OpenMP's do.
std::vector<std::string> find_leftovers();

}  // namespace decodebench::worker
