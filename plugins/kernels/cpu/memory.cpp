#include "kernels/cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace kernels::cpu {
namespace {

Memory aligned(std::size_t bytes, std::size_t alignment) {
  void* data = nullptr;
  if (::posix_memalign(&data, alignment, std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  return Memory(static_cast<float*>(data));
}

}  // namespace

Memory allocate(std::size_t bytes) { return aligned(bytes, 64); }

Memory allocate_resident(std::size_t bytes) {
  constexpr std::size_t huge_page = 2U << 20U;
  Memory memory = bytes < huge_page ? allocate(bytes) : aligned(bytes, huge_page);
  if (bytes >= huge_page) ::madvise(memory.get(), bytes / huge_page * huge_page, MADV_HUGEPAGE);
  std::memset(memory.get(), 0, bytes);
  return memory;
}

}  // namespace kernels::cpu
