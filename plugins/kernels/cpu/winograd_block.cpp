// Vectors run along the channels throughout. The source is normalised and activated as it is read,
// and each column is transformed once for the two tiles that share it. Then come 36 products of
// tiles x inputs by inputs x outputs, a few panels of outputs at a time, so that the way back (with
// the bias, the skip and the moments) finds them in the cache.
#include "kernels/cpu/winograd_block.hpp"

#include <algorithm>
#include <array>

// Sums in registers are arrays, which scalable vectors cannot be; older x86 has no multiply-add.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_block.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/vectors-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Floats()));

HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, Floats(), to); }
/// factor * x + y
HWY_INLINE Vector times_plus(float factor, Vector x, Vector y) {
  return hn::MulAdd(hn::Set(Floats(), factor), x, y);
}

/// At the points 0, 1, -1, 2, -2 and infinity.
HWY_INLINE void transform(const Vector (&d)[6], Vector (&t)[6]) {
  const Vector even = times_plus(-4, d[2], d[4]);
  const Vector odd = times_plus(-4, d[1], d[3]);
  const Vector near_even = hn::Sub(d[4], d[2]);
  const Vector near_odd = hn::Sub(d[3], d[1]);
  t[0] = times_plus(4, d[0], times_plus(-5, d[2], d[4]));
  t[1] = hn::Add(even, odd);
  t[2] = hn::Sub(even, odd);
  t[3] = times_plus(2, near_odd, near_even);
  t[4] = times_plus(-2, near_odd, near_even);
  t[5] = times_plus(4, d[1], times_plus(-5, d[3], d[5]));
}

HWY_INLINE void transform_back(const Vector (&m)[6], Vector (&o)[4]) {
  const Vector near_sum = hn::Add(m[1], m[2]);
  const Vector near_difference = hn::Sub(m[1], m[2]);
  const Vector far_sum = hn::Add(m[3], m[4]);
  const Vector far_difference = hn::Sub(m[3], m[4]);
  o[0] = hn::Add(hn::Add(m[0], near_sum), far_sum);
  o[1] = times_plus(2, far_difference, near_difference);
  o[2] = times_plus(4, far_sum, near_sum);
  o[3] = hn::Add(times_plus(8, far_difference, near_difference), m[5]);
}

/// In the result's pixels.
struct Tile {
  Tile(const WinogradBlock& block, std::int64_t number)
      : plane(block.operands->shape.extent.times(block.upsamples ? 2 : 1)) {
    const std::int64_t across = (plane.width + 3) / 4;
    const std::int64_t down = (plane.height + 3) / 4;
    number += block.first_tile;
    image = number / across / down;
    top = number / across % down * 4;
    left = number % across * 4;
  }

  Extent plane;
  std::int64_t image;
  std::int64_t top;
  std::int64_t left;
};

float* column_at(const WinogradBlock& block, std::int64_t x) {
  return block.columns + (x + 1) % 8 * 6 * block.transformed_row;
}

template <bool Scales, Activation Kind>
void transform_column(const WinogradBlock& block, const Tile& tile, std::int64_t x) {
  const Shape shape = block.operands->shape;
  const int shift = block.upsamples ? 1 : 0;
  std::array<const float*, 6> pixels{};
  const auto padded = [&](std::int64_t place, std::int64_t length) {
    if (!block.operands->reflects) return place;
    return place == length ? length - 2 : std::abs(place);
  };
  const std::int64_t column = padded(x, tile.plane.width);
  for (std::int64_t i = 0; i < 6 && column >= 0 && column < tile.plane.width; ++i) {
    const std::int64_t y = padded(tile.top - 1 + i, tile.plane.height);
    if (y < 0 || y >= tile.plane.height) continue;
    const std::int64_t row = tile.image * shape.extent.height + (y >> shift);
    pixels[i] =
        block.operands->source + (row * shape.extent.width + (column >> shift)) * shape.channels;
  }
  const float* const scale = block.operands->statistics;
  float* const to = column_at(block, x);
  const std::int64_t stride = block.transformed_row;
  for (std::int64_t c = 0; c < shape.channels; c += lanes) {
    Vector d[6];
    Vector t[6];
    HWY_UNROLL(6)
    for (int i = 0; i < 6; ++i) {
      d[i] = hn::Zero(Floats());
      if (HWY_UNLIKELY(pixels[i] == nullptr)) continue;
      // Six streams, each with gaps in time, are too much for the processor's own guess.
      __builtin_prefetch(pixels[i] + c + 4 * shape.channels, 0, 2);
      d[i] = load(pixels[i] + c);
      if constexpr (Scales) {
        d[i] = activated<Kind>(hn::MulAdd(d[i], load(scale + c), load(scale + shape.channels + c)));
      }
    }
    transform(d, t);
    HWY_UNROLL(6)
    for (int i = 0; i < 6; ++i) store(t[i], to + i * stride + c);
  }
}

void transform_tiles(const WinogradBlock& block) {
  const Winograd::Operands& operands = *block.operands;
  auto* column = &transform_column<false, Activation::none>;
  if (operands.statistics != nullptr) {
    column = operands.silu ? &transform_column<true, Activation::silu>
                           : &transform_column<true, Activation::none>;
  }
  const std::int64_t channels = operands.shape.channels;
  const std::int64_t plane = block.transformed_plane;
  const bool upsamples = block.upsamples;
  for (std::int64_t number = 0; number < block.tiles; ++number) {
    const Tile tile(block, number);
    const bool continues = number > 0 && tile.left > 0;
    for (std::int64_t x = tile.left + (continues ? 1 : -1); x < tile.left + 5; ++x)
      column(block, tile, x);
    for (std::int64_t i = 0; i < 6; ++i) {
      if (!is_needed(6 * i, upsamples)) continue;
      std::array<const float*, 6> from{};
      for (int j = 0; j < 6; ++j)
        from[j] = column_at(block, tile.left - 1 + j) + i * block.transformed_row;
      float* const to = block.transformed + 6 * i * plane + number * block.transformed_row;
      for (std::int64_t c = 0; c < channels; c += lanes) {
        Vector d[6];
        Vector t[6];
        HWY_UNROLL(6)
        for (int j = 0; j < 6; ++j) d[j] = load(from[j] + c);
        transform(d, t);
        HWY_UNROLL(6)
        for (int j = 0; j < 6; ++j) {
          if (is_needed(j, upsamples)) store(t[j], to + j * plane + c);
        }
      }
    }
  }
  // The last register block's spare rows must not hold subnormals, which are slow.
  const std::int64_t spare =
      (block.blocking.rows - block.tiles % block.blocking.rows) % block.blocking.rows;
  for (std::int64_t position = 0; position < positions; ++position) {
    std::fill_n(block.transformed + position * plane + block.tiles * block.transformed_row,
                spare * block.transformed_row, 0.0F);
  }
}

/// One position and one panel, for all the block's tiles. Meanwhile the filters `ahead` are
/// fetched, a little at each step.
template <int Rows, int Vectors>
void multiply(const WinogradBlock& block, const float* tiles, const float* filters,
              const float* ahead, float* to) {
  constexpr std::int64_t width = Vectors * lanes;
  const std::int64_t depth = block.operands->shape.channels;
  const std::int64_t stride = block.transformed_row;
  const std::int64_t groups = (block.tiles + Rows - 1) / Rows;
  const std::int64_t step =
      block.blocking.prefetch ? std::min<std::int64_t>((width + groups - 1) / groups, 16) : 0;
  for (std::int64_t group = 0; group < groups; ++group) {
    const float* a = tiles + group * Rows * stride;
    const float* b = filters;
    Vector sums[Rows][Vectors];
    HWY_UNROLL(24)
    for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(Floats());
    for (const float* const end = a + depth; a != end; ++a, b += width, ahead += step) {
      __builtin_prefetch(ahead, 0, 2);
      Vector filter[Vectors];
      HWY_UNROLL(4)
      for (int v = 0; v < Vectors; ++v) filter[v] = load(b + v * lanes);
      HWY_UNROLL(12)
      for (int r = 0; r < Rows; ++r) {
        const Vector value = hn::Set(Floats(), a[r * stride]);
        HWY_UNROLL(4)
        for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(value, filter[v], sums[r][v]);
      }
    }
    const std::int64_t row = block.products_row;
    HWY_UNROLL(24)
    for (int i = 0; i < Rows * Vectors; ++i) {
      store(sums[i / Vectors][i % Vectors],
            to + (group * Rows + i / Vectors) * row + i % Vectors * lanes);
    }
  }
}

template <int Rows>
auto* multiply_for(std::int64_t vectors) {
  if constexpr (Rows <= 6) {
    if (vectors == 4) return &multiply<Rows, 4>;
    if (vectors == 3) return &multiply<Rows, 3>;
  }
  return vectors == 2 ? &multiply<Rows, 2> : &multiply<Rows, 1>;
}

void multiply_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end) {
  const auto [tiles, outputs, rows, vectors, prefetch] = block.blocking;
  auto* const product = rows == 4   ? multiply_for<4>(vectors)
                        : rows == 6 ? multiply_for<6>(vectors)
                        : rows == 8 ? multiply_for<8>(vectors)
                                    : multiply_for<12>(vectors);
  const std::int64_t part = block.operands->shape.channels * vectors * lanes;
  const std::int64_t needed = block.upsamples ? 25 : positions;
  const auto filters = [&](std::int64_t panel, std::int64_t index) {
    return block.filters + (panel * needed + index) * part;
  };
  for (std::int64_t position = 0, index = 0; position < positions; ++position) {
    if (!is_needed(position, block.upsamples)) continue;
    for (std::int64_t panel = first; panel < end; ++panel) {
      const float* ahead = panel + 1 < end ? filters(panel + 1, index)
                           : index + 1 < needed
                               ? filters(first, index + 1)
                               : filters(end < block.end_panel ? end : block.first_panel, 0);
      product(block, block.transformed + position * block.transformed_plane, filters(panel, index),
              ahead,
              block.products + position * block.products_plane + (panel - first) * vectors * lanes);
    }
    ++index;
  }
}

/// One vector of outputs of one tile, before the bias.
template <bool Upsamples>
HWY_INLINE void tile_back(const float* products, std::int64_t plane, Vector (&pixels)[4][4]) {
  Vector halfway[6][4];
  HWY_UNROLL(6)
  for (int i = 0; i < 6; ++i) {
    Vector m[6];
    HWY_UNROLL(6)
    for (int j = 0; j < 6; ++j)
      m[j] = is_needed(6 * i + j, Upsamples) ? load(products + (6 * i + j) * plane)
                                             : hn::Zero(Floats());
    transform_back(m, halfway[i]);
  }
  HWY_UNROLL(4)
  for (int x = 0; x < 4; ++x) {
    const Vector m[6] = {halfway[0][x], halfway[1][x], halfway[2][x],
                         halfway[3][x], halfway[4][x], halfway[5][x]};
    transform_back(m, pixels[x]);
  }
}

/// For outputs that do not fill a vector.
HWY_NOINLINE Vector load_some(const float* from, std::int64_t count) {
  std::array<float, widest> values{};
  std::copy_n(from, count, values.begin());
  return load(values.data());
}

HWY_NOINLINE void store_some(Vector value, std::int64_t count, float* to) {
  std::array<float, widest> values{};
  store(value, values.data());
  std::copy_n(values.begin(), count, to);
}

/// With `Whole`, the tile lies inside the picture and its outputs fill their vectors.
template <bool Upsamples, bool Whole>
void finish_tile(const WinogradBlock& block, const Tile& tile, std::int64_t number,
                 std::int64_t first, std::int64_t end) {
  const float* const skip = block.operands->skip;
  float* const result = block.operands->result;
  const bool relu = block.operands->relu;
  const std::int64_t outputs = block.outputs;
  const std::int64_t line = tile.plane.width * outputs;
  const std::int64_t corner =
      (tile.image * tile.plane.height + tile.top) * line + tile.left * outputs;
  for (std::int64_t k = first; k < end; k += lanes) {
    Vector pixels[4][4];  // [x][y]
    tile_back<Upsamples>(block.products + number * block.products_row + k - first,
                         block.products_plane, pixels);
    const Vector bias = load(block.bias + k);
    const std::int64_t count = Whole ? lanes : std::min(lanes, end - k);
    float* const sums = block.sums + 3 * (k - first);
    Vector pivot = load(sums);
    Vector sum = number == 0 ? hn::Zero(Floats()) : load(sums + lanes);
    Vector squares = number == 0 ? hn::Zero(Floats()) : load(sums + 2 * lanes);
    HWY_UNROLL(16)
    for (int i = 0; i < 16; ++i) {
      const int y = i / 4;
      const int x = i % 4;
      if (!Whole && (tile.top + y >= tile.plane.height || tile.left + x >= tile.plane.width))
        continue;
      const std::int64_t place = corner + y * line + x * outputs + k;
      Vector value = hn::Add(pixels[x][y], bias);
      if (Whole) __builtin_prefetch((skip != nullptr ? skip : result) + place + 4 * outputs, 1, 2);
      if (skip != nullptr)
        value =
            hn::Add(value, count == lanes ? load(skip + place) : load_some(skip + place, count));
      if (relu) value = activated<Activation::relu>(value);
      count == lanes ? store(value, result + place) : store_some(value, count, result + place);
      if (i == 0 && number == 0) pivot = value;
      const Vector off = hn::Sub(value, pivot);
      sum = hn::Add(sum, off);
      squares = hn::MulAdd(off, off, squares);
    }
    store(pivot, sums);
    store(sum, sums + lanes);
    store(squares, sums + 2 * lanes);
  }
}

template <bool Upsamples>
void finish_tiles(const WinogradBlock& block, std::int64_t first, std::int64_t end) {
  double pixels = 0;
  for (std::int64_t number = 0; number < block.tiles; ++number) {
    const Tile tile(block, number);
    const std::int64_t area = std::min<std::int64_t>(tile.plane.height - tile.top, 4) *
                              std::min<std::int64_t>(tile.plane.width - tile.left, 4);
    const bool whole = area == 16 && end % lanes == 0;
    (whole ? finish_tile<Upsamples, true> : finish_tile<Upsamples, false>)(block, tile, number,
                                                                           first, end);
    pixels += static_cast<double>(area);
  }
  for (std::int64_t k = 0; block.moments != nullptr && k < end - first; ++k) {
    const float* const sums = block.sums + k / lanes * 3 * lanes + k % lanes;
    const double pivot = sums[0];
    block.moments[2 * (first + k)] += sums[lanes] + pixels * pivot;
    block.moments[2 * (first + k) + 1] +=
        sums[2 * lanes] + pivot * (2 * sums[lanes] + pixels * pivot);
  }
}

void run_block_impl(const WinogradBlock& block) {
  transform_tiles(block);
  const std::int64_t width = block.blocking.vectors * lanes;
  for (std::int64_t first = block.first_panel; first < block.end_panel;) {
    const std::int64_t end = std::min(first + block.blocking.outputs / width, block.end_panel);
    multiply_panels(block, first, end);
    (block.upsamples
         ? finish_tiles<true>
         : finish_tiles<false>)(block, first * width, std::min(end * width, block.outputs));
    first = end;
  }
}

std::int64_t lanes_impl() {
  return HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 ? 0 : lanes;
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(run_block_impl);
HWY_EXPORT(lanes_impl);

void run_block(const WinogradBlock& block) { HWY_DYNAMIC_DISPATCH(run_block_impl)(block); }
std::int64_t useful_lanes() { return HWY_DYNAMIC_DISPATCH(lanes_impl)(); }

}  // namespace kernels::cpu::simd
#endif
