// An allocator like PyTorch's: it keeps freed blocks, since asking the driver stalls the whole GPU.
#pragma once

#include <map>

#include "vae/runtime/backend.hpp"

namespace vae {

/// For one stream, on which a block may be used again as soon as its last use is queued.
class BlockCache {
 public:
  explicit BlockCache(Program::Allocate allocate) : allocate_(std::move(allocate)) {}

  /// The block comes back when the result is dropped, which must be before the cache goes.
  Block take(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    Block block;
    if (const auto fit = spare_.lower_bound(bytes);
        fit != spare_.end() && fit->first <= 2 * bytes) {
      bytes = fit->first;
      block = std::move(spare_.extract(fit).mapped());
    } else {
      block = allocate_(bytes);
    }
    return {block.get(), [this, bytes, block](void* /*data*/) { spare_.emplace(bytes, block); }};
  }

 private:
  Program::Allocate allocate_;
  std::multimap<std::size_t, Block> spare_;
};

}  // namespace vae
