// Limits the number of threads that the CPU kernels use.
#pragma once

#include <filesystem>

namespace kernels::cpu {

/// Lowers the calling thread's OpenMP thread count to the cgroup's CPU quota, unless
/// OMP_NUM_THREADS is set. By default, OpenMP starts a thread for each core in the affinity mask.
void fit_threads_to_quota(const std::filesystem::path& root = "/");

}  // namespace kernels::cpu
