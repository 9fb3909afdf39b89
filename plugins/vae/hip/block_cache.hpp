// An allocator like PyTorch's: it keeps freed blocks, since asking the driver stalls the whole GPU.
#pragma once

#include <map>

#include "devices/hip/gpu.hpp"

namespace vae::hip {

/// For one stream, on which a block may be used again as soon as its last use is queued.
class BlockCache {
 public:
  /// The block comes back when the result is dropped, which must be before the cache goes.
  gpu::Memory take(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    gpu::Memory block;
    if (const auto fit = spare_.lower_bound(bytes);
        fit != spare_.end() && fit->first <= 2 * bytes) {
      bytes = fit->first;
      block = std::move(spare_.extract(fit).mapped());
    } else {
      block = gpu::allocate(bytes);
    }
    return {block.get(), [this, bytes, block](void* /*data*/) { spare_.emplace(bytes, block); }};
  }

 private:
  std::multimap<std::size_t, gpu::Memory> spare_;
};

}  // namespace vae::hip
