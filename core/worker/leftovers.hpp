// What a closed variant has left running in its worker.
#pragma once

#include <string>
#include <vector>

namespace decodebench::worker {

/// Remarks for the report. It waits a moment for threads that spin before they sleep, as OpenMP's
/// do.
std::vector<std::string> find_leftovers();

}  // namespace decodebench::worker
