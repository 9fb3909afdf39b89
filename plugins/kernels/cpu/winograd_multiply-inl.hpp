// Winograd's GEMM micro-kernel, whose accumulators stay in registers. Tiles and sums are
// [cache line of channels][tile][channel], and filters are [input][output]. In int16, a word of two
// inputs takes the place of each input. Highway includes this once for each instruction set.
#if defined(KERNELS_WINOGRAD_MULTIPLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_WINOGRAD_MULTIPLY_INL
#undef KERNELS_WINOGRAD_MULTIPLY_INL
#else
#define KERNELS_WINOGRAD_MULTIPLY_INL
#endif

#include <algorithm>
#include <array>

#include "kernels/cpu/winograd_layout.hpp"
#include "kernels/cpu/winograd_words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// A stream of addresses to prefetch, which advances by `step` floats at a time.
struct PrefetchStream {
  const float* at = nullptr;
  std::int64_t step = 0;
};

/// One call's work: several groups of tiles, times one chunk of one panel, at one position.
struct MultiplyArgs {
  const float* tiles = nullptr;
  const float* filters = nullptr;
  const float* steps = nullptr;  ///< Each tile's step, for int16.
  float* to = nullptr;
  std::array<std::int64_t, 4> offsets{};  ///< Each output vector's offset from `to`.
  std::int64_t groups = 0;
  std::int64_t tiles_stride = 0;  ///< This stride and the next lead from one group to the next.
  std::int64_t sums_stride = 0;
  std::int64_t depth = 0;
  /// The stride between cache lines of channels, in tiles and in sums.
  std::int64_t line_stride = 0;
  float factor = 1;
  /// Whether to add to the sums in `to`, rather than overwrite them.
  bool accumulates = false;
  std::ptrdiff_t to_later_tiles = 0;  ///< The offset of the tiles to prefetch into L2.
  /// The group after the last. While a group is multiplied, the next is prefetched into L1.
  const float* next_group = nullptr;
  PrefetchStream next_filters;  ///< Advances once for each input channel.
  PrefetchStream pixels;        ///< So does this.
};

/// Rounding error grows with a sum's length, so longer sums are split into parts of this length.
inline constexpr std::int64_t max_sum_length = 64;
static_assert(max_int16_chunk <= 2 * max_sum_length, "the steps follow a chunk's last word");

template <Products Kind>
HWY_INLINE Vector add_products(Vector a, Vector b, Vector sum) {
  constexpr bool vnni = Kind == Products::int16_vnni;
  return Kind == Products::fp32 ? hn::MulAdd(a, b, sum) : add_word_products<vnni>(a, b, sum);
}

/// Multiplies `product.groups` groups, and advances `product` to the groups that follow.
template <Products Kind, int Rows, int Vectors>
void multiply(MultiplyArgs& product) {
  auto [filters, filters_step] = product.next_filters;
  auto [pixels, pixels_step] = product.pixels;
  const std::int64_t stride = product.line_stride;
  // Wide vectors and few tiles both use up the filters sooner.
  constexpr int inputs_per_prefetch = (lanes == line_floats ? 1 : 2) * (Rows <= 4 ? 1 : 2);
  for (std::int64_t left = product.groups; left > 0; --left) {
    const float* a = product.tiles;
    const float* b = product.filters;
    const float* later = a + product.to_later_tiles;
    const float* next = left > 1 ? a + product.tiles_stride : product.next_group;
    const float* unfetched = product.to + product.offsets[0];
    const float* const last_sums = product.to + product.offsets[Vectors - 1];
    if constexpr (Kind != Products::fp32) __builtin_prefetch(product.steps + Rows - 1, 0, 3);
    for (std::int64_t done = 0; done < product.depth; done += max_sum_length) {
      Vector sums[Rows][Vectors];
      HWY_UNROLL(24)
      for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(Floats());
      const float* const end = b + std::min(product.depth - done, max_sum_length) * Vectors * lanes;
      do {
        HWY_UNROLL(12)
        for (int r = 0; r < Rows; ++r) {
          __builtin_prefetch(later + r * line_floats, 0, 2);
          __builtin_prefetch(next + r * line_floats, 0, 3);
        }
        later += stride;
        next += stride;
        if (unfetched <= last_sums) {
          HWY_UNROLL(12)
          for (int r = 0; r < Rows; ++r) __builtin_prefetch(unfetched + r * line_floats, 1, 3);
          unfetched += stride;
        }
        HWY_UNROLL(1)
        for (const float* const line_end = a + line_floats; a != line_end;
             filters += 4 * filters_step) {
          HWY_UNROLL(4)
          for (int k = 0; k < 4; ++k, ++a, b += Vectors * lanes, pixels += pixels_step) {
            __builtin_prefetch(pixels, 0, 2);
            if (k % inputs_per_prefetch == 0) __builtin_prefetch(filters + k * filters_step, 0, 2);
            Vector filter[Vectors];
            HWY_UNROLL(4)
            for (int v = 0; v < Vectors; ++v) filter[v] = load(b + v * lanes);
            HWY_UNROLL(12)
            for (int r = 0; r < Rows; ++r) {
              const Vector value = hn::Set(Floats(), a[r * line_floats]);
              HWY_UNROLL(4)
              for (int v = 0; v < Vectors; ++v) {
                sums[r][v] = add_products<Kind>(value, filter[v], sums[r][v]);
              }
            }
          }
        }
        a += stride - line_floats;
      } while (b != end);
      float* to[Vectors];
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) to[v] = product.to + product.offsets[v];
      std::array<float, Rows> factors;
      factors.fill(product.factor);
      if constexpr (Kind != Products::fp32) {
        std::copy_n(product.steps, Rows, factors.begin());
        product.steps += Rows;
        HWY_UNROLL(4)
        for (int v = 0; v < Vectors; ++v) {
          const Vector step = hn::Mul(load(b + v * lanes), hn::Set(Floats(), product.factor));
          HWY_UNROLL(12)
          for (int r = 0; r < Rows; ++r) sums[r][v] = hn::Mul(from_int32(sums[r][v]), step);
        }
      }
      if (product.accumulates || done > 0) {
        HWY_UNROLL(24)
        for (int i = 0; i < Rows * Vectors; ++i) {
          float* const address = to[i / Rows] + i % Rows * line_floats;
          store(mul_add(factors[i % Rows], sums[i % Rows][i / Rows], load(address)), address);
        }
      } else {
        HWY_UNROLL(24)
        for (int i = 0; i < Rows * Vectors; ++i)
          store(hn::Mul(sums[i % Rows][i / Rows], hn::Set(Floats(), factors[i % Rows])),
                to[i / Rows] + i % Rows * line_floats);
      }
    }
    product.tiles += product.tiles_stride;
    product.to += product.sums_stride;
  }
  product.next_filters.at = filters;
  product.pixels.at = pixels;
}

using Multiply = void (*)(MultiplyArgs&);

template <Products Kind, int Rows>
Multiply multiply_rows(std::int64_t vectors) {
  if constexpr (Rows <= 6) {
    if (vectors == 4) return &multiply<Kind, Rows, 4>;
    if (vectors == 3) return &multiply<Kind, Rows, 3>;
  }
  return vectors == 2 ? &multiply<Kind, Rows, 2> : &multiply<Kind, Rows, 1>;
}

template <Products Kind>
Multiply multiply_kind(std::int64_t rows, std::int64_t vectors) {
  constexpr std::array all{&multiply_rows<Kind, 2>,  &multiply_rows<Kind, 4>,
                           &multiply_rows<Kind, 6>,  &multiply_rows<Kind, 8>,
                           &multiply_rows<Kind, 10>, &multiply_rows<Kind, 12>};
  return all[rows / 2 - 1](vectors);
}

/// Selects the micro-kernel for a register block. `rows` must be even.
inline Multiply multiply_for(Products kind, std::int64_t rows, std::int64_t vectors) {
  if (kind == Products::fp32) return multiply_kind<Products::fp32>(rows, vectors);
  if constexpr (KERNELS_TARGET_IS_AVX) {
    if (kind == Products::int16_vnni) return multiply_kind<Products::int16_vnni>(rows, vectors);
  }
  return multiply_kind<Products::int16>(rows, vectors);
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
