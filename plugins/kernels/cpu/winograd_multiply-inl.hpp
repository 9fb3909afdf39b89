// The innermost product, whose sums stay in registers. Tiles and sums are [line of channels][tile]
// [channel], and filters [input][output]. Highway includes this once for each instruction set.
#if defined(KERNELS_WINOGRAD_MULTIPLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_WINOGRAD_MULTIPLY_INL
#undef KERNELS_WINOGRAD_MULTIPLY_INL
#else
#define KERNELS_WINOGRAD_MULTIPLY_INL
#endif

#include <algorithm>
#include <array>

#include "kernels/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// A stream that is fetched, `step` floats at a time.
struct Ahead {
  const float* at = nullptr;
  std::int64_t step = 0;
};

/// One group of tiles, by one chunk of one panel, at one position.
struct Product {
  const float* tiles = nullptr;
  const float* filters = nullptr;
  float* to = nullptr;
  std::array<std::int64_t, 4> offsets{};  ///< of each vector of outputs, from `to`
  std::int64_t depth = 0;
  std::int64_t line_stride = 0;  ///< from one line of channels to the next, in tiles and in sums
  float factor = 1;
  bool adds = false;
  std::ptrdiff_t to_next_tiles = 0;  ///< of the next position, which go to the second cache
  std::ptrdiff_t to_next_group = 0;  ///< which goes to the first
  Ahead next_filters;                ///< a step for each input
  Ahead pixels;                      ///< a step for every fourth
};

/// Rounding errors grow with the length of a sum, so longer ones are made in parts.
inline constexpr std::int64_t longest_sum = 64;

template <int Rows, int Vectors>
void multiply(const Product& product) {
  const float* a = product.tiles;
  const float* b = product.filters;
  auto [filters, filters_step] = product.next_filters;
  auto [pixels, pixels_step] = product.pixels;
  const std::ptrdiff_t to_next = product.to_next_tiles;
  const std::ptrdiff_t to_group = product.to_next_group;
  const std::int64_t stride = product.line_stride;
  const float* unfetched = product.to + product.offsets[0];
  const float* const last_sums = product.to + product.offsets[Vectors - 1];
  for (std::int64_t done = 0; done < product.depth; done += longest_sum) {
    Vector sums[Rows][Vectors];
    HWY_UNROLL(24)
    for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(Floats());
    const float* const end = a + std::min(product.depth - done, longest_sum) / line * stride;
    for (; a != end; a += stride - line) {
      HWY_UNROLL(12)
      for (int r = 0; r < Rows; ++r) {
        __builtin_prefetch(a + to_next + r * line, 0, 2);
        __builtin_prefetch(a + to_group + r * line, 0, 3);
      }
      if (unfetched <= last_sums) {
        HWY_UNROLL(12)
        for (int r = 0; r < Rows; ++r) __builtin_prefetch(unfetched + r * line, 1, 3);
        unfetched += stride;
      }
      HWY_UNROLL(1)
      for (const float* const line_end = a + line; a != line_end;
           pixels += pixels_step, filters += 4 * filters_step) {
        __builtin_prefetch(pixels, 0, 2);
        HWY_UNROLL(4)
        for (int k = 0; k < 4; ++k, ++a, b += Vectors * lanes) {
          if (k % (lanes == line ? 2 : 4) == 0)
            __builtin_prefetch(filters + k * filters_step, 0, 2);
          Vector filter[Vectors];
          HWY_UNROLL(4)
          for (int v = 0; v < Vectors; ++v) filter[v] = load(b + v * lanes);
          HWY_UNROLL(12)
          for (int r = 0; r < Rows; ++r) {
            const Vector value = hn::Set(Floats(), a[r * line]);
            HWY_UNROLL(4)
            for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(value, filter[v], sums[r][v]);
          }
        }
      }
    }
    float* to[Vectors];
    HWY_UNROLL(4)
    for (int v = 0; v < Vectors; ++v) to[v] = product.to + product.offsets[v];
    const Vector factor = hn::Set(Floats(), product.factor);
    if (product.adds || done > 0) {
      HWY_UNROLL(24)
      for (int i = 0; i < Rows * Vectors; ++i) {
        float* const place = to[i / Rows] + i % Rows * line;
        store(hn::MulAdd(sums[i % Rows][i / Rows], factor, load(place)), place);
      }
    } else {
      HWY_UNROLL(24)
      for (int i = 0; i < Rows * Vectors; ++i)
        store(hn::Mul(sums[i % Rows][i / Rows], factor), to[i / Rows] + i % Rows * line);
    }
  }
}

using Multiply = void (*)(const Product&);

template <int Rows>
Multiply multiply_rows(std::int64_t vectors) {
  if constexpr (Rows <= 6) {
    if (vectors == 4) return &multiply<Rows, 4>;
    if (vectors == 3) return &multiply<Rows, 3>;
  }
  return vectors == 2 ? &multiply<Rows, 2> : &multiply<Rows, 1>;
}

/// For an even number of rows.
inline Multiply multiply_for(std::int64_t rows, std::int64_t vectors) {
  constexpr std::array all{&multiply_rows<2>, &multiply_rows<4>,  &multiply_rows<6>,
                           &multiply_rows<8>, &multiply_rows<10>, &multiply_rows<12>};
  return all[rows / 2 - 1](vectors);
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
