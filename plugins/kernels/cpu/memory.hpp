// Uninitialised, aligned host memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace kernels::cpu {

struct Free {
  void operator()(float* data) const { std::free(data); }
};
using Memory = std::unique_ptr<float, Free>;

/// From the default allocator, as a tensor library would take it. Throws std::bad_alloc.
Memory allocate(std::size_t bytes);

/// For memory that is kept: in huge pages where the system gives them.
Memory allocate_huge_pages(std::size_t bytes);
/// The same, but already touched.
Memory allocate_resident(std::size_t bytes);

}  // namespace kernels::cpu
