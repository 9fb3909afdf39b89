// An allocator like PyTorch's: it keeps freed blocks, since asking the driver stalls the whole GPU.
#pragma once

#include <map>

#include "vae/runtime/backend.hpp"

namespace vae {

/// Serves one stream, on which a block may be reused as soon as its last use is queued.
class CachingAllocator {
 public:
  explicit CachingAllocator(Program::Allocate allocate) : allocate_(std::move(allocate)) {}

  /// The block returns to the cache when the result is dropped, which must happen before the
  /// allocator is destroyed.
  Allocation allocate(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    Allocation block;
    if (const auto fit = free_.lower_bound(bytes); fit != free_.end() && fit->first <= 2 * bytes) {
      bytes = fit->first;
      block = std::move(free_.extract(fit).mapped());
    } else {
      block = allocate_(bytes);
    }
    return {block.get(), [this, bytes, block](void* /*data*/) { free_.emplace(bytes, block); }};
  }

 private:
  Program::Allocate allocate_;
  std::multimap<std::size_t, Allocation> free_;
};

}  // namespace vae
