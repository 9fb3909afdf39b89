// NVIDIA's matrix instructions, from Ampere on. The tests' emulator substitutes its own functions.
#pragma once

#include <cstdint>
#include <decodebench/hip.hpp>
#include <type_traits>

#include "kernels/hip/numbers.hpp"

namespace gpu {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool has_warpgroups = true;
#else
inline constexpr bool has_warpgroups = false;
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

/// Four registers, each of which holds two 16-bit values.
struct alignas(16) Registers {
  std::uint32_t at[4];
};

/// Builds wgmma's descriptor of a matrix in shared memory. All arguments are in units of 16 bytes.
__device__ inline std::uint64_t matrix_descriptor(std::uint32_t start, int k_stride,
                                                  int column_stride) {
  return static_cast<std::uint64_t>(column_stride) << 32U |
         (start + (static_cast<std::uint32_t>(k_stride) << 16U));
}

#ifdef DECODEBENCH_HIP_EMULATOR

template <class T>
void warp_mma(const Registers& a, std::uint32_t b0, std::uint32_t b1, float* c) {
  hip_emulator::mma_m16n8k16(std::is_same_v<T, Bf16>, a.at, b0, b1, c);
}

inline void warp_mma(const std::uint32_t* a, std::uint32_t b, std::int32_t* c) {
  hip_emulator::mma_m16n8k16_s8(a, b, c);
}

inline Registers load_matrices(const void* row) {
  Registers loaded{};
  hip_emulator::ldmatrix_x4(row, loaded.at);
  return loaded;
}

template <class T>
void warpgroup_mma(const Registers& a, const void* b, int k_stride, int column_stride, float* c) {
  hip_emulator::wgmma_m64n128k16(std::is_same_v<T, Bf16>, a.at, b,
                                 matrix_descriptor(0, k_stride, column_stride), c);
}

inline void fence_shared_for_warpgroups() {}
inline void begin_warpgroup() {}
inline void commit_warpgroup() {}

template <class Accumulator>
void wait_for_warpgroup(Accumulator& /*sums*/) {
  hip_emulator::wgmma_wait();
}

#else

/// m16n8k16: c += a b.
template <class T>
__device__ void warp_mma(const Registers& a, std::uint32_t b0, std::uint32_t b1, float* c) {
#define DECODEBENCH_MMA(type)                                      \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type       \
      ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])             \
      : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<T, Half>) {
    DECODEBENCH_MMA("f16");
  } else {
    DECODEBENCH_MMA("bf16");
  }
#undef DECODEBENCH_MMA
}

/// The int8 form of m16n8k16, with four values in each register.
__device__ inline void warp_mma(const std::uint32_t* a, std::uint32_t b, std::int32_t* c) {
  asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(b));
}

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Loads four 8x8 matrices from shared memory. Lane 8m + r gives the address of row r of matrix m.
__device__ inline Registers load_matrices(const void* row) {
  Registers loaded;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(loaded.at[0]), "=r"(loaded.at[1]), "=r"(loaded.at[2]), "=r"(loaded.at[3])
               : "r"(shared_address(row))
               : "memory");
  return loaded;
}

/// Starts an asynchronous m64n128k16 product, of which each warp has 16 rows. `b` is in shared
/// memory, as 8x8 blocks.
template <class T>
__device__ void warpgroup_mma(const Registers& a, const void* b, int k_stride, int column_stride,
                              float* c) {
  const std::uint64_t descriptor =
      matrix_descriptor(shared_address(b) / 16, k_stride, column_stride);
#define DECODEBENCH_4(i) "+f"(c[i]), "+f"(c[(i) + 1]), "+f"(c[(i) + 2]), "+f"(c[(i) + 3])
#define DECODEBENCH_16(i) \
  DECODEBENCH_4(i), DECODEBENCH_4((i) + 4), DECODEBENCH_4((i) + 8), DECODEBENCH_4((i) + 12)
#define DECODEBENCH_MMA(type)                                                                  \
  asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32." type "." type                    \
               " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,"  \
               "%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,"  \
               "%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,"  \
               "%59,%60,%61,%62,%63}, {%64,%65,%66,%67}, %68, 1, 1, 1, 0;"                     \
               : DECODEBENCH_16(0), DECODEBENCH_16(16), DECODEBENCH_16(32), DECODEBENCH_16(48) \
               : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "l"(descriptor)       \
               : "memory")
  if constexpr (std::is_same_v<T, Half>) {
    DECODEBENCH_MMA("f16");
  } else {
    DECODEBENCH_MMA("bf16");
  }
#undef DECODEBENCH_MMA
#undef DECODEBENCH_16
#undef DECODEBENCH_4
}

__device__ inline void fence_shared_for_warpgroups() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
__device__ inline void begin_warpgroup() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commit_warpgroup() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// The empty asm statements keep the compiler from reading an accumulator before the wait.
template <int Rows, int Count>
__device__ void wait_for_warpgroup(float (&sums)[Rows][Count]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
  for (int i = 0; i < Rows * Count; ++i) asm volatile("" : "+f"(sums[i / Count][i % Count]));
}

#endif

#endif

}  // namespace gpu
