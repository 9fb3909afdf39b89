// From the source to transformed tiles, and from their products back to the result. Vectors run
// along the channels throughout. The source is normalised and activated as it is read, and each
// column is transformed once for the two tiles that share it. The way back adds the bias and the
// skip, and gathers the moments.
#include "kernels/cpu/winograd_block.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/vectors-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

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

/// At the points 0, 1, -1, 2, -2, 1/2, -1/2 and infinity.
HWY_INLINE void transform(const Vector (&d)[8], Vector (&t)[8]) {
  t[0] = times_plus(5.25F, hn::Sub(d[4], d[2]), hn::Sub(d[0], d[6]));
  t[7] = times_plus(5.25F, hn::Sub(d[3], d[5]), hn::Sub(d[7], d[1]));
  const Vector even = times_plus(-4.25F, d[4], hn::Add(d[2], d[6]));
  const Vector odd = times_plus(-4.25F, d[3], hn::Add(d[1], d[5]));
  t[1] = hn::Add(even, odd);
  t[2] = hn::Sub(even, odd);
  const Vector far_even = times_plus(0.25F, times_plus(-5, d[4], d[2]), d[6]);
  const Vector far_odd = times_plus(4, d[5], times_plus(-5, d[3], d[1]));
  t[3] = times_plus(0.5F, far_odd, far_even);
  t[4] = times_plus(-0.5F, far_odd, far_even);
  const Vector near_even = times_plus(4, d[2], times_plus(-5, d[4], d[6]));
  const Vector near_odd = times_plus(4, d[1], times_plus(-5, d[3], d[5]));
  t[5] = times_plus(0.5F, near_odd, near_even);
  t[6] = times_plus(-0.5F, near_odd, near_even);
}

HWY_INLINE void transform_back(const Vector (&m)[8], Vector (&o)[6]) {
  const Vector sum = hn::Add(m[1], m[2]);
  const Vector difference = hn::Sub(m[1], m[2]);
  const Vector far_sum = hn::Add(m[3], m[4]);
  const Vector far_difference = hn::Sub(m[3], m[4]);
  const Vector near_sum = hn::Add(m[5], m[6]);
  const Vector near_difference = hn::Sub(m[5], m[6]);
  o[0] = hn::Add(hn::Add(m[0], sum), hn::Add(far_sum, near_sum));
  o[1] = times_plus(2, far_difference, times_plus(0.5F, near_difference, difference));
  o[2] = times_plus(4, far_sum, times_plus(0.25F, near_sum, sum));
  o[3] = times_plus(8, far_difference, times_plus(0.125F, near_difference, difference));
  o[4] = times_plus(16, far_sum, times_plus(0.0625F, near_sum, sum));
  o[5] = hn::Add(times_plus(32, far_difference, times_plus(0.03125F, near_difference, difference)),
                 m[7]);
}

/// The source's pixels that a tile reads, as offsets. Those of zero padding are negative.
struct Patch {
  Patch(const WinogradBlock& block, const Tile& tile) {
    const auto [channels, extent, images] = block.operands->shape;
    const auto source_of = [&](std::int64_t place, std::int64_t length) -> std::int64_t {
      if (block.operands->reflects) place = place == length ? length - 2 : std::abs(place);
      if (place < 0 || place >= length) return -1;
      return block.upsamples ? place / 2 : place;
    };
    for (std::int64_t i = 0; i < block.grid.rows(); ++i) {
      const std::int64_t y = source_of(tile.top - 1 + i, tile.plane.height);
      rows[i] = y < 0 ? -1 : (tile.image * extent.height + y) * extent.width * channels;
      columns[i] = source_of(tile.left - 1 + i, tile.plane.width) * channels;
    }
  }

  std::array<std::int64_t, 8> rows{};
  std::array<std::int64_t, 8> columns{};
};

/// `to` is where the tile's first line of inputs goes, in the first plane.
template <int Side, bool Scales, Activation Kind>
void transform_tile(const WinogradBlock& block, const Patch& patch, bool continues, float* to) {
  constexpr Grid grid{Side};
  constexpr std::int64_t size = grid.rows();
  const std::int64_t channels = block.operands->shape.channels;
  const std::int64_t plane = block.transformed_plane;
  const std::int64_t band_stride = block.chunks * grid.slots() * plane;
  const std::int64_t line_stride = block.blocking.rows * line;
  const std::int64_t chunk = block.chunk;
  const bool upsamples = block.upsamples;
  const float* const source = block.operands->source;
  const float* const statistics = block.operands->statistics;
  float* const shared = block.columns;
  const std::array rows = patch.rows;
  for (std::int64_t c = 0, in_chunk = 0; c < channels; c += lanes, in_chunk += lanes) {
    if (in_chunk == chunk) {
      in_chunk = 0;
      to += grid.slots() * plane;
    }
    const Vector scale = Scales ? load(statistics + c) : hn::Zero(Floats());
    const Vector shift = Scales ? load(statistics + channels + c) : hn::Zero(Floats());
    float* const early = shared + c * 2 * size;
    alignas(64) std::array<float, Side * size * lanes> late;
    const auto column_at = [&](std::int64_t x) {
      return x < 2 ? early + x * size * lanes : &late[(x - 2) * size * lanes];
    };
    Vector d[size];
    Vector t[size];
    HWY_UNROLL(1)
    for (std::int64_t x = continues ? 2 : 0; x < size; ++x) {
      const std::int64_t column = patch.columns[x];
      HWY_UNROLL(8)
      for (int y = 0; y < size; ++y) {
        d[y] = hn::Zero(Floats());
        if (HWY_UNLIKELY((rows[y] | column) < 0)) continue;
        const float* const pixel = source + column + c + rows[y];
        __builtin_prefetch(pixel + Side * channels, 0, 2);
        d[y] = load(pixel);
        if constexpr (Scales) d[y] = activated<Kind>(hn::MulAdd(d[y], scale, shift));
      }
      transform(d, t);
      HWY_UNROLL(8)
      for (int y = 0; y < size; ++y) store(t[y], column_at(x) + y * lanes);
    }
    float* const place = to + in_chunk / line * line_stride + in_chunk % line;
    HWY_UNROLL(1)
    for (int y = 0; y < size; ++y) {
      if (!is_needed(y, 0, upsamples)) continue;
      HWY_UNROLL(8)
      for (int x = 0; x < size; ++x) d[x] = load(column_at(x) + y * lanes);
      store(d[Side], column_at(0) + y * lanes);
      store(d[Side + 1], column_at(1) + y * lanes);
      transform(d, t);
      float* slot = place + grid.band_of(y) * band_stride + grid.first_slot_of(y) * plane;
      HWY_UNROLL(8)
      for (int x = 0; x < size; ++x, slot += plane) {
        if (!is_needed(0, x, upsamples)) continue;
        store(t[x], slot);
        __builtin_prefetch(slot + line_stride, 1, 3);
      }
    }
  }
}

template <int Side>
auto* transform_for(const Winograd::Operands& operands) {
  if (operands.statistics == nullptr) return &transform_tile<Side, false, Activation::none>;
  return operands.silu ? &transform_tile<Side, true, Activation::silu>
                       : &transform_tile<Side, true, Activation::none>;
}

void transform_tiles_impl(const WinogradBlock& block) {
  auto* const one = (block.grid.side == 4 ? transform_for<4> : transform_for<6>)(*block.operands);
  const std::int64_t rows = block.blocking.rows;
  // The last group's spare rows must not hold subnormals, which are slow, so they repeat a tile.
  for (std::int64_t number = 0; number < block.tiles || number % rows != 0; ++number) {
    const Tile tile(block, std::min(number, block.tiles - 1));
    one(block, Patch(block, tile), number > 0 && tile.left > 0,
        block.transformed + number / rows * rows * block.chunk + number % rows * line);
  }
}

/// One vector of outputs of one tile, transformed back along its rows: [row][x].
template <int Side>
HWY_INLINE void rows_back(const float* products, std::int64_t plane, std::int64_t to_next_tile,
                          bool upsamples, float* to) {
  HWY_UNROLL(1)
  for (int y = 0; y < Side + 2; ++y) {
    Vector m[Side + 2];
    Vector o[Side];
    HWY_UNROLL(8)
    for (int x = 0; x < Side + 2; ++x, products += plane) {
      m[x] = hn::Zero(Floats());
      if (!is_needed(y, x, upsamples)) continue;
      m[x] = load(products);
      __builtin_prefetch(products + to_next_tile, 0, 2);
    }
    transform_back(m, o);
    HWY_UNROLL(6)
    for (int x = 0; x < Side; ++x, to += lanes) store(o[x], to);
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
template <int Side, bool Whole>
void finish_tile(const WinogradBlock& block, const Tile& tile, std::int64_t number,
                 std::int64_t first, std::int64_t end) {
  const float* const skip = block.operands->skip;
  float* const result = block.operands->result;
  const bool relu = block.operands->relu;
  const std::int64_t outputs = block.outputs;
  const std::int64_t row = tile.plane.width * outputs;
  const std::int64_t corner =
      (tile.image * tile.plane.height + tile.top) * row + tile.left * outputs;
  const std::int64_t width = block.blocking.vectors * lanes;
  const std::int64_t columns = std::min<std::int64_t>(tile.plane.width - tile.left, Side);
  const float* panel = block.products + number * width;
  for (std::int64_t k = first, in_panel = 0; k < end; k += lanes, in_panel += lanes) {
    if (in_panel == width) {
      in_panel = 0;
      panel += block.products_panel;
    }
    alignas(64) std::array<float, lanes*(Side + 2) * Side> halfway;
    rows_back<Side>(panel + in_panel, block.products_plane, width, block.upsamples, halfway.data());
    const Vector bias = load(block.bias + k);
    const std::int64_t count = Whole ? lanes : std::min(lanes, end - k);
    float* const sums = block.sums + 3 * (k - first);
    Vector pivot = load(sums);
    Vector sum = number == 0 ? hn::Zero(Floats()) : load(sums + lanes);
    Vector squares = number == 0 ? hn::Zero(Floats()) : load(sums + 2 * lanes);
    HWY_UNROLL(1)
    for (std::int64_t x = 0; x < columns; ++x) {
      Vector m[Side + 2];
      Vector pixels[Side];
      HWY_UNROLL(8)
      for (std::int64_t y = 0; y < Side + 2; ++y) m[y] = load(&halfway[(y * Side + x) * lanes]);
      transform_back(m, pixels);
      HWY_UNROLL(6)
      for (int y = 0; y < Side; ++y) {
        if (!Whole && tile.top + y >= tile.plane.height) continue;
        const std::int64_t place = corner + y * row + x * outputs + k;
        Vector value = hn::Add(pixels[y], bias);
        __builtin_prefetch((skip != nullptr ? skip : result) + place + Side * outputs, 1, 2);
        if (skip != nullptr)
          value =
              hn::Add(value, count == lanes ? load(skip + place) : load_some(skip + place, count));
        if (relu) value = activated<Activation::relu>(value);
        count == lanes ? store(value, result + place) : store_some(value, count, result + place);
        if (y == 0 && x == 0 && number == 0) pivot = value;
        const Vector off = hn::Sub(value, pivot);
        sum = hn::Add(sum, off);
        squares = hn::MulAdd(off, off, squares);
      }
    }
    store(pivot, sums);
    store(sum, sums + lanes);
    store(squares, sums + 2 * lanes);
  }
}

template <int Side>
void finish_tiles(const WinogradBlock& block, std::int64_t first, std::int64_t end) {
  double pixels = 0;
  for (std::int64_t number = 0; number < block.tiles; ++number) {
    const Tile tile(block, number);
    const std::int64_t area = std::min<std::int64_t>(tile.plane.height - tile.top, Side) *
                              std::min<std::int64_t>(tile.plane.width - tile.left, Side);
    const bool whole = area == std::int64_t{Side} * Side && end % lanes == 0;
    (whole ? finish_tile<Side, true> : finish_tile<Side, false>)(block, tile, number, first, end);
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

void finish_panels_impl(const WinogradBlock& block, std::int64_t first, std::int64_t end) {
  const std::int64_t width = block.blocking.vectors * lanes;
  (block.grid.side == 4 ? finish_tiles<4> : finish_tiles<6>)(block, first * width,
                                                             std::min(end * width, block.outputs));
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(transform_tiles_impl);
HWY_EXPORT(finish_panels_impl);

void transform_tiles(const WinogradBlock& block) {
  HWY_DYNAMIC_DISPATCH(transform_tiles_impl)(block);
}

void finish_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end) {
  HWY_DYNAMIC_DISPATCH(finish_panels_impl)(block, first, end);
}

}  // namespace kernels::cpu::simd
#endif
