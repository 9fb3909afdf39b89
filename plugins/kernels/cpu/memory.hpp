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

/// Uses the default allocator, as a tensor library would. Throws std::bad_alloc.
Memory allocate(std::size_t bytes);

/// Asks for huge pages, which suit long-lived buffers. The system may still give small ones.
Memory allocate_huge_pages(std::size_t bytes);
/// Like `allocate_huge_pages`, but touches every page, so that the first use has no page faults.
Memory allocate_resident(std::size_t bytes);

}  // namespace kernels::cpu
