// One variant in one process with no runner, for a debugger, a sanitizer or a profiler.
#pragma once

#include <filesystem>

namespace decodebench::worker {

/// The file holds the frames of OpenDevice, Resolve, FillInputs, OpenVariant and TakeSample.
/// Returns the exit code.
int run_standalone(const std::filesystem::path& script);

}  // namespace decodebench::worker
