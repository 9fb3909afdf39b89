// Helpers for kernel sources that hide the differences between targets: launches, thread indices,
// barriers and reductions.
#pragma once

#include <cstdint>
#include <decodebench/hip.hpp>

#include "devices/hip/gpu.hpp"

namespace gpu {

/// Every kernel runs blocks of this many threads, in one dimension.
inline constexpr int block_threads = 256;

/// The wavefront width. Use it only in device code: one binary may hold targets of both widths.
#if defined(__GFX8__) || defined(__GFX9__)
inline constexpr int wave_size = 64;
#else
inline constexpr int wave_size = 32;
#endif

inline constexpr int block_waves = block_threads / wave_size;

/// Launch bounds for a kernel that needs many registers. On CDNA, `blocks` blocks must fit at once.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__)
#define DECODEBENCH_LARGE_KERNEL(blocks) __launch_bounds__(gpu::block_threads, blocks)
#else
#define DECODEBENCH_LARGE_KERNEL(blocks) __launch_bounds__(gpu::block_threads)
#endif

/// The number of blocks that cover `count` items.
inline unsigned blocks_for(std::int64_t count, std::int64_t each = block_threads) {
  return static_cast<unsigned>((count + each - 1) / each);
}

template <class... Parameters, class... Args>
void launch(void (*kernel)(Parameters...), dim3 grid, Stream stream, const Args&... args) {
#ifdef DECODEBENCH_HIP_EMULATOR
  hip_emulator::launch(grid, block_threads, wave_size, static_cast<hipStream_t>(stream),
                       [=] { kernel(args...); });
#else
  kernel<<<grid, block_threads, 0, static_cast<hipStream_t>(stream)>>>(args...);
#endif
  // Check at once: before ROCm 7, the next call would overwrite the error.
  check(hipGetLastError(), "launch a kernel");
}

__device__ inline int thread_index() { return static_cast<int>(threadIdx.x); }

/// The wavefront's index in its block. AMD's compiler is told that it is uniform across the lanes,
/// which saves vector registers.
__device__ inline int wave_index() {
#ifdef __HIP_DEVICE_COMPILE__
  return __builtin_amdgcn_readfirstlane(thread_index() / wave_size);
#else
  return thread_index() / wave_size;
#endif
}

__device__ inline std::int64_t global_thread_index() {
  return static_cast<std::int64_t>(blockIdx.x) * block_threads + thread_index();
}

/// Waits for the whole block. AMD's barrier is written out, because HIP 5's __syncthreads calls a
/// function that ROCm 6's device libraries no longer have.
__device__ inline void barrier() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
#else
  __syncthreads();
#endif
}

/// A barrier that orders only accesses to shared memory, so that an AMD GPU need not wait for
/// global loads that are still in flight.
__device__ inline void shared_barrier() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
#else
  __syncthreads();
#endif
}

__device__ inline float shuffle_xor(float value, int mask) {
#ifdef __CUDACC__
  return __shfl_xor_sync(0xffffffffU, value, mask);
#else
  return __shfl_xor(value, mask);
#endif
}

/// Reduces a value over the block. Every thread must call this, and each gets the result.
template <class Combine>
__device__ float reduce_block(float value, Combine combine) {
  __shared__ float partial[block_threads / 32];
  for (int mask = wave_size / 2; mask > 0; mask /= 2)
    value = combine(value, shuffle_xor(value, mask));
  barrier();  // an earlier reduction may still be reading
  if (thread_index() % wave_size == 0) partial[thread_index() / wave_size] = value;
  barrier();
  value = partial[0];
  for (int wave = 1; wave < block_waves; ++wave) value = combine(value, partial[wave]);
  return value;
}

__device__ inline float block_sum(float value) {
  return reduce_block(value, [](float a, float b) { return a + b; });
}

__device__ inline float block_max(float value) {
  return reduce_block(value, [](float a, float b) { return fmaxf(a, b); });
}

}  // namespace gpu
