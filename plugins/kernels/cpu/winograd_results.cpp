// Winograd's output transform, from products to result pixels. Vectors run along the channels. It
// also adds the bias and the skip, applies the ReLU, and accumulates the moments.
#include "kernels/cpu/winograd_block.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_results.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/winograd_transforms-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// Transforms one vector of one tile's outputs back along its rows, and writes them as [row][x].
template <Grid G>
HWY_INLINE void transform_rows_back(const float* products, std::int64_t plane,
                                    std::int64_t to_next_tile, std::int64_t to_next_line,
                                    float* to) {
  constexpr int size = G.products();
  constexpr int side = G.results();
  HWY_UNROLL(1)
  for (int y = 0; y < size; ++y) {
    Vector m[size];
    Vector o[side];
    HWY_UNROLL(10)
    for (int x = 0; x < size; ++x, products += plane) {
      m[x] = load(products);
      __builtin_prefetch(products + to_next_tile, 0, 2);
      __builtin_prefetch(products + to_next_line, 0, 3);
    }
    transform_back<G>(m, o);
    HWY_UNROLL(8)
    for (int x = 0; x < side; ++x, to += lanes) store(o[x], to);
  }
}

/// A tile's position in the result, and how many of its pixels lie inside the image.
struct ResultTile {
  ResultTile(const WinogradBlock& block, const Tile& tile) {
    const std::int64_t scale = block.grid.upsamples ? 2 : 1;
    const std::int64_t side = block.grid.side;
    row = scale * tile.plane.width * block.outputs;
    corner =
        scale * ((tile.image * tile.plane.height + tile.top) * row + tile.left * block.outputs);
    inside = Extent{std::min(tile.plane.height - tile.top, side),
                    std::min(tile.plane.width - tile.left, side)}
                 .times(scale);
  }

  std::int64_t row;  ///< The row stride, in floats.
  /// The offset of the tile's first pixel, in floats.
  std::int64_t corner;
  Extent inside;
};

/// These two load and store the last outputs, which do not fill a vector.
HWY_NOINLINE Vector load_partial(const float* from, std::int64_t count) {
  std::array<float, max_lanes> values{};
  std::copy_n(from, count, values.begin());
  return load(values.data());
}

HWY_NOINLINE void store_partial(Vector value, std::int64_t count, float* to) {
  std::array<float, max_lanes> values{};
  store(value, values.data());
  std::copy_n(values.begin(), count, to);
}

/// `Whole` promises that the tile lies inside the image, and that its outputs fill whole vectors.
template <Grid G, bool Whole>
void write_tile(const WinogradBlock& block, const ResultTile& target, std::int64_t number,
                std::int64_t first, std::int64_t end) {
  constexpr std::int64_t size = G.products();
  constexpr std::int64_t side = G.results();
  const float* const skip = block.operands->skip;
  float* const result = block.operands->result;
  const bool relu = block.operands->relu;
  const std::int64_t outputs = block.outputs;
  const bool gathers = block.operands->moments != nullptr;
  const auto [row, corner, inside] = target;
  const std::int64_t height = Whole ? side : inside.height;
  const float* const products = block.tile_address(block.products, number);
  const std::int64_t to_next_tile = block.tile_address(block.products, number + 1) - products;
  for (std::int64_t k = first; k < end; k += lanes) {
    alignas(64) std::array<float, size * side * lanes> half_transformed;
    transform_rows_back<G>(products + block.channel_offset(k - first), block.products.plane,
                           to_next_tile, block.blocking.rows * line_floats,
                           half_transformed.data());
    const Vector bias = load(block.bias + k);
    const std::int64_t count = Whole ? lanes : std::min(lanes, end - k);
    float* const sums = block.sums + 3 * (k - first);
    Vector pivot = load(sums);
    // Each tile is summed by itself, since in a flat picture a long sum rounds the same way each
    // time.
    Vector sum = hn::Zero(Floats());
    Vector squares = hn::Zero(Floats());
    HWY_UNROLL(1)
    for (std::int64_t x = 0; x < inside.width; ++x) {
      Vector m[size];
      Vector pixels[side];
      HWY_UNROLL(10)
      for (std::int64_t y = 0; y < size; ++y)
        m[y] = load(&half_transformed[(y * side + x) * lanes]);
      transform_back<G>(m, pixels);
      const std::int64_t top = corner + x * outputs + k;
      HWY_UNROLL(8)
      for (int y = 0; y < side; ++y) {
        const float* const old = (skip != nullptr ? skip : result) + top + y * row;
        __builtin_prefetch(old + side * outputs, 1, 2);
        __builtin_prefetch(old + line_floats, 1, 3);
        pixels[y] = hn::Add(pixels[y], bias);
      }
      if (skip != nullptr) {
        HWY_UNROLL(8)
        for (int y = 0; y < side; ++y) {
          const float* const from = skip + top + y * row;
          if (y < height)
            pixels[y] = hn::Add(pixels[y], count == lanes ? load(from) : load_partial(from, count));
        }
      }
      if (relu) {
        HWY_UNROLL(8)
        for (Vector& pixel : pixels) pixel = activated<Activation::relu>(pixel);
      }
      HWY_UNROLL(8)
      for (int y = 0; y < side; ++y) {
        float* const to = result + top + y * row;
        if (y < height) count == lanes ? store(pixels[y], to) : store_partial(pixels[y], count, to);
      }
      if (!gathers) continue;
      if (x == 0 && number == 0) pivot = pixels[0];
      HWY_UNROLL(8)
      for (int y = 0; y < side; ++y) {
        if (y >= height) continue;
        const Vector deviation = hn::Sub(pixels[y], pivot);
        sum = hn::Add(sum, deviation);
        squares = hn::MulAdd(deviation, deviation, squares);
      }
    }
    store(pivot, sums);
    store(number == 0 ? sum : hn::Add(sum, load(sums + lanes)), sums + lanes);
    store(number == 0 ? squares : hn::Add(squares, load(sums + 2 * lanes)), sums + 2 * lanes);
  }
}

/// Converts the pivot-relative sums of outputs [first, end) to plain moments, and accumulates them.
void add_moments(const WinogradBlock& block, std::int64_t first, std::int64_t end) {
  double pixels = 0;
  for (std::int64_t number = 0; number < block.tiles; ++number)
    pixels += static_cast<double>(ResultTile(block, Tile(block, number)).inside.area());
  for (std::int64_t k = 0; k < end - first; ++k) {
    const float* const sums = block.sums + k / lanes * 3 * lanes + k % lanes;
    const double pivot = sums[0];
    block.moments[2 * (first + k)] += sums[lanes] + pixels * pivot;
    block.moments[2 * (first + k) + 1] +=
        sums[2 * lanes] + pivot * (2 * sums[lanes] + pixels * pivot);
  }
}

void finish_tile_impl(const WinogradBlock& block, Panels panels, std::int64_t number) {
  const std::int64_t width = block.blocking.vectors * lanes;
  const std::int64_t first = panels.first * width;
  const std::int64_t end = std::min(panels.end * width, block.outputs);
  const ResultTile target(block, Tile(block, number));
  const std::int64_t side = block.grid.results();
  const bool whole = target.inside == Extent{side, side} && end % lanes == 0;
  auto* const finish = dispatch_grid(
      block.grid, [&]<Grid G>() { return whole ? &write_tile<G, true> : &write_tile<G, false>; });
  finish(block, target, number, first, end);
  if (block.operands->moments != nullptr && number + 1 == block.tiles)
    add_moments(block, first, end);
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(finish_tile_impl);

void finish_tile(const WinogradBlock& block, Panels panels, std::int64_t number) {
  HWY_DYNAMIC_DISPATCH(finish_tile_impl)(block, panels, number);
}

}  // namespace kernels::cpu::simd
#endif
