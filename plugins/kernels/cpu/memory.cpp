#include "kernels/cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace kernels::cpu {
namespace {

constexpr std::size_t huge_page = 2U << 20U;

Memory aligned(std::size_t bytes, std::size_t alignment) {
  void* data = nullptr;
  if (::posix_memalign(&data, alignment, std::max<std::size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  return Memory(static_cast<float*>(data));
}

}  // namespace

Memory allocate(std::size_t bytes) { return aligned(bytes, 64); }

Memory allocate_huge_pages(std::size_t bytes) {
  Memory memory = bytes < huge_page ? allocate(bytes) : aligned(bytes, huge_page);
  if (bytes >= huge_page) ::madvise(memory.get(), bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return memory;
}

Memory allocate_resident(std::size_t bytes) {
  Memory memory = allocate_huge_pages(bytes);
#pragma omp parallel for schedule(static) if (bytes > huge_page)
  for (std::size_t start = 0; start < bytes; start += huge_page)
    std::memset(reinterpret_cast<char*>(memory.get()) + start, 0,
                std::min(huge_page, bytes - start));
  return memory;
}

}  // namespace kernels::cpu
