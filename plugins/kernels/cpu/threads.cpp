#include "kernels/cpu/threads.hpp"

#include <omp.h>

#include <cmath>
#include <cstdlib>
#include <decodebench/detail/cgroups.hpp>

namespace kernels::cpu {

void fit_threads_to_quota(const std::filesystem::path& root) {
  const std::optional<double> quota = decodebench::plugin::detail::cpu_quota(root);
  if (quota && *quota < omp_get_max_threads() && std::getenv("OMP_NUM_THREADS") == nullptr)
    omp_set_num_threads(static_cast<int>(std::ceil(*quota)));
}

}  // namespace kernels::cpu
