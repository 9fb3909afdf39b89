// Lays buffers out in one allocation, so that buffers that are never alive together share memory.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace vae {

struct Lifetime {
  std::size_t bytes = 0;
  std::size_t first = 0;  ///< The first and the last step that use the buffer.
  std::size_t last = 0;
};

struct ArenaPlan {
  static constexpr std::size_t alignment = 256;
  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

/// Places the largest buffer first, and each at the lowest offset that is free for its whole life.
ArenaPlan plan_arena(std::span<const Lifetime> buffers);

}  // namespace vae
