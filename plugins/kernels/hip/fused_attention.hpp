// Attention that never stores its scores. Others reach it through `attention`.
#pragma once

#include "kernels/hip/kernels.hpp"

namespace kernels::hip {

inline constexpr BlockShape fused_attention_block{128, 128};

/// `keys` and `values` are those of `from`, packed as fragments for that block.
void attend_fused(const Tensor& from, const void* keys, const void* values, void* to,
                  gpu::Stream stream);

}  // namespace kernels::hip
