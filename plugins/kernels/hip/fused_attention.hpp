// Fused attention, which never stores its scores. Callers use `attention` in kernels.hpp.
#pragma once

#include "kernels/hip/kernels.hpp"

namespace kernels::hip {

inline constexpr BlockShape fused_attention_block{128, 128};

/// `keys` and `values` come from `from`, packed as fragments for `fused_attention_block`.
void attend_fused(const Tensor& from, const void* keys, const void* values, void* to,
                  gpu::Stream stream);

}  // namespace kernels::hip
