// Dispatches from a run-time Dtype to a kernel's element type.
#pragma once

#include "kernels/hip/kernel.hpp"
#include "kernels/hip/kernels.hpp"
#include "kernels/hip/numbers.hpp"

namespace kernels::hip {

/// Calls `work` with a value of the element type.
template <class Work>
void dispatch_type(Dtype dtype, const Work& work) {
  if (dtype == Dtype::fp32) work(float{});
  if (dtype == Dtype::fp16) work(gpu::Half{});
  if (dtype == Dtype::bf16) work(gpu::Bf16{});
}

/// Reads an element of any type. In memory-bound kernels, this branch costs less than compiling a
/// kernel for each pair of types.
__device__ inline float read_any(const void* data, Dtype dtype, std::int64_t index) {
  if (dtype == Dtype::fp16) return widen(static_cast<const gpu::Half*>(data)[index]);
  if (dtype == Dtype::bf16) return widen(static_cast<const gpu::Bf16*>(data)[index]);
  return static_cast<const float*>(data)[index];
}

__device__ inline void write_any(void* data, Dtype dtype, std::int64_t index, float value) {
  if (dtype == Dtype::fp16) static_cast<gpu::Half*>(data)[index] = gpu::narrow<gpu::Half>(value);
  if (dtype == Dtype::bf16) static_cast<gpu::Bf16*>(data)[index] = gpu::narrow<gpu::Bf16>(value);
  if (dtype == Dtype::fp32) static_cast<float*>(data)[index] = value;
}

}  // namespace kernels::hip
