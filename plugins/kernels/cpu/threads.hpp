// How many threads the kernels use.
#pragma once

#include <filesystem>

namespace kernels::cpu {

/// OpenMP starts a thread for each core in the affinity mask. This lowers that number, for the
/// calling thread's work, to what the control group's quota pays for. OMP_NUM_THREADS overrides it.
void fit_threads_to_quota(const std::filesystem::path& root = "/");

}  // namespace kernels::cpu
