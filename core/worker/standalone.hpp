// Runs one variant without a runner, so that a debugger, a sanitizer or a profiler can wrap it.
#pragma once

#include <filesystem>

namespace decodebench::worker {

/// Replays the requests in `script`, and returns the exit code. The file holds the encoded
/// OpenDevice, Resolve, FillInputs, OpenVariant and TakeSample, in that order.
int run_standalone(const std::filesystem::path& script);

}  // namespace decodebench::worker
