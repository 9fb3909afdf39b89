// AMD's 16x16x16 matrix instructions: WMMA on RDNA3 and RDNA4, and MFMA on CDNA2 and later.
//
// A lane holds a fragment: `lane_k` elements of row `lane % 16` of A, or of that column of B. Which
// values of k the instruction takes them for does not matter, as long as A and B agree. So each
// group of 16 lanes takes adjacent elements, and loads them at once.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/hip/kernel.hpp"
#include "kernels/hip/numbers.hpp"

#if defined(__GFX11__)
#define DECODEBENCH_RDNA3
#elif defined(__gfx1200__) || defined(__gfx1201__)
#define DECODEBENCH_RDNA4
#elif defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define DECODEBENCH_CDNA
#endif

#if defined(DECODEBENCH_RDNA3) || defined(DECODEBENCH_RDNA4) || defined(DECODEBENCH_CDNA)
#define DECODEBENCH_MATRIX_CORES

namespace gpu::cores {

inline constexpr int sums = 256 / wave_size;

#ifdef DECODEBENCH_RDNA3
/// On RDNA3, both halves of the wavefront hold all 16 elements.
inline constexpr int lane_k = 16;
/// The row of C that accumulator `i` holds, in a group of 16 lanes.
__device__ constexpr int row(int group, int i) { return 2 * i + group; }
#else
inline constexpr int lane_k = sums;
__device__ constexpr int row(int group, int i) { return group * sums + i; }
#endif

__device__ inline int first_k(int lane) { return lane / 16 * lane_k % 16; }

template <class Element, int Count>
struct VectorOf {
  // GCC applies the attribute to a dependent type only in a typedef.
  // NOLINTNEXTLINE(modernize-use-using)
  typedef Element Type __attribute__((vector_size(Count * sizeof(Element))));
};
template <class Element, int Count>
using Vector = typename VectorOf<Element, Count>::Type;

template <class T>
struct alignas(lane_k * sizeof(T) < 16 ? lane_k * sizeof(T) : 16) Fragment {
  __device__ static Fragment load(const T* from) {
    return *reinterpret_cast<const Fragment*>(from);
  }

  std::uint32_t words[lane_k * sizeof(T) / 4];
};

using Floats = Vector<float, sums>;
using Integers = Vector<std::int32_t, sums>;

__device__ inline Floats mma(const Fragment<Half>& left, const Fragment<Half>& right, Floats c) {
  const auto a = bits_as<Vector<_Float16, lane_k>>(left);
  const auto b = bits_as<Vector<_Float16, lane_k>>(right);
#if defined(DECODEBENCH_RDNA3)
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);
#elif defined(DECODEBENCH_RDNA4)
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c);
#else
  return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
#endif
}

__device__ inline Floats mma(const Fragment<Bf16>& left, const Fragment<Bf16>& right, Floats c) {
  const auto a = bits_as<Vector<short, lane_k>>(left);
  const auto b = bits_as<Vector<short, lane_k>>(right);
#if defined(DECODEBENCH_RDNA3)
  return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, c);
#elif defined(DECODEBENCH_RDNA4)
  return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c);
#else
  return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0);
#endif
}

/// Both operands are signed, and the sums are not clamped.
__device__ inline Integers mma(const Fragment<std::int8_t>& a, const Fragment<std::int8_t>& b,
                               Integers c) {
#if defined(DECODEBENCH_RDNA3)
  using Words = Vector<int, 4>;
  return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, bits_as<Words>(a), true,
                                                    bits_as<Words>(b), c, false);
#elif defined(DECODEBENCH_RDNA4)
  using Words = Vector<int, 2>;
  return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, bits_as<Words>(a), true,
                                                          bits_as<Words>(b), c, false);
#elif defined(__gfx90a__)
  return __builtin_amdgcn_mfma_i32_16x16x16i8(bits_as<int>(a), bits_as<int>(b), c, 0, 0, 0);
#else
  // From CDNA3 on, the only int8 instruction has k = 32. The extra elements are zero here.
  return __builtin_amdgcn_mfma_i32_16x16x32_i8(std::int64_t{a.words[0]}, std::int64_t{b.words[0]},
                                               c, 0, 0, 0);
#endif
}

}  // namespace gpu::cores

#endif
