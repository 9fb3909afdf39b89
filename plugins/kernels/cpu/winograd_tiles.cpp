// Winograd's input transform, from source pixels to tiles. Vectors run along the channels. The
// source is normalised and activated as it is read. A column that two tiles share is transformed
// only once.
#include "kernels/cpu/winograd_int16.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/winograd_transforms-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// The offsets in a frame of the rows and columns that a tile reads. Zero padding has negative
/// ones.
struct SourcePatch {
  SourcePatch(const WinogradBlock& block, const Tile& tile) : image(tile.image) {
    const std::int64_t channels = block.operands->frame_channels();
    const auto source_of = [&](std::int64_t at, std::int64_t length) -> std::int64_t {
      if (block.operands->reflects) at = at == length ? length - 2 : std::abs(at);
      return at < 0 || at >= length ? -1 : at;
    };
    for (std::int64_t i = 0; i < block.grid.points(); ++i) {
      const std::int64_t y = source_of(tile.top - 1 + i, tile.plane.height);
      rows[i] = y < 0 ? -1 : y * tile.plane.width * channels;
      columns[i] = source_of(tile.left - 1 + i, tile.plane.width) * channels;
    }
  }

  std::int64_t image;
  std::array<std::int64_t, Grid::max_points> rows{};
  std::array<std::int64_t, Grid::max_points> columns{};
};

/// Transforms one tile. For int16, each chunk goes to `block.unrounded`, and is then rounded.
template <Grid G, bool Scales, Activation Kind>
void transform_patch(const WinogradBlock& block, const SourcePatch& patch, bool continues,
                     std::int64_t number) {
  constexpr std::int64_t size = G.points();
  const std::int64_t channels = block.operands->shape.channels;
  const std::int64_t chunk = block.layout.chunk;
  const bool rounds = block.layout.is_int16();
  const std::int64_t plane = rounds ? chunk : block.transformed.plane;
  float* to = block.tile_address(block.transformed, number);
  const std::int64_t line_stride = block.blocking.rows * line_floats;
  std::array<std::int64_t, size> planes_down{};
  for (int y = 0; y < size; ++y)
    planes_down[y] = (rounds ? y * size : block.plane_index(y, 0)) * plane;
  const std::int64_t gap =
      rounds ? 0 : (block.plane_index(0, Grid::first_unshared) - Grid::first_unshared) * plane;
  const std::int64_t frame_channels = block.operands->frame_channels();
  const float* source = nullptr;  // Channel `c` of the first pixel of its frame.
  const float* const statistics = block.operands->statistics;
  float* const shared = block.shared_columns;
  std::array<std::int64_t, size> rows{};
  bool pads = false;
  for (int y = 0; y < size; ++y) {
    rows[y] = std::max<std::int64_t>(patch.rows[y], 0);
    pads = pads || patch.rows[y] < 0;
  }
  for (std::int64_t c = 0, in_chunk = 0, tap = 0; c < channels; c += lanes, in_chunk += lanes) {
    source = c == tap * frame_channels ? block.operands->frame(patch.image, tap++) : source + lanes;
    if (in_chunk == chunk) {
      in_chunk = 0;
      to += block.transformed.chunk;
    }
    const Vector scale = Scales ? load(statistics + c) : hn::Zero(Floats());
    const Vector shift = Scales ? load(statistics + channels + c) : hn::Zero(Floats());
    float* const overlap = shared + c * 2 * size;
    alignas(64) std::array<float, G.side * size * lanes> new_columns;
    const auto column_at = [&](std::int64_t x) {
      return x < 2 ? overlap + x * size * lanes : &new_columns[(x - 2) * size * lanes];
    };
    Vector d[size];
    Vector t[size];
    float* const destination =
        rounds ? block.unrounded + in_chunk : to + block.channel_offset(in_chunk);
    const std::int64_t to_next_line = rounds ? 0
                                      : in_chunk + line_floats < chunk
                                          ? line_stride
                                          : to + block.transformed.chunk - destination;
    HWY_UNROLL(1)
    for (std::int64_t x = continues ? 2 : 0; x < size; ++x) {
      const std::int64_t column = patch.columns[x];
      const float* const pixels = source + std::max<std::int64_t>(column, 0);
      HWY_UNROLL(10)
      for (int y = 0; y < size; ++y) {
        __builtin_prefetch(pixels + rows[y] + G.side * frame_channels, 0, 2);
        __builtin_prefetch(pixels + rows[y] + line_floats, 0, 3);
        d[y] = load(pixels + rows[y]);
        if constexpr (Scales) d[y] = hn::MulAdd(d[y], scale, shift);
      }
      if constexpr (Kind == Activation::silu) {
        apply_silu<size / 2>(d);
        apply_silu<size / 2>(d + size / 2);
      }
      if (HWY_UNLIKELY(pads || column < 0)) {
        HWY_UNROLL(10)
        for (int y = 0; y < size; ++y) {
          if ((patch.rows[y] | column) < 0) d[y] = hn::Zero(Floats());
        }
      }
      transform_source<G>(d, t);
      HWY_UNROLL(10)
      for (int y = 0; y < size; ++y) store(t[y], column_at(x) + y * lanes);
    }
    HWY_UNROLL(1)
    for (int y = 0; y < size; ++y) {
      HWY_UNROLL(10)
      for (int x = 0; x < size; ++x) d[x] = load(column_at(x) + y * lanes);
      store(d[G.side], column_at(0) + y * lanes);
      store(d[G.side + 1], column_at(1) + y * lanes);
      transform_source<G>(d, t);
      float* slot = destination + planes_down[y];
      HWY_UNROLL(10)
      for (int x = 0; x < size; ++x, slot += plane) {
        if (x == Grid::first_unshared) slot += gap;
        store(t[x], slot);
        __builtin_prefetch(slot + to_next_line, 1, 3);
      }
    }
    if (rounds && in_chunk + lanes == chunk) round_tile(block, number, c / chunk, to);
  }
}

template <Grid G>
auto* transform_for(const Winograd::Operands& operands) {
  if (operands.statistics == nullptr) return &transform_patch<G, false, Activation::none>;
  return operands.silu ? &transform_patch<G, true, Activation::silu>
                       : &transform_patch<G, true, Activation::none>;
}

void transform_tile_impl(const WinogradBlock& block, std::int64_t number, bool follows) {
  auto* const transform =
      dispatch_grid(block.grid, [&]<Grid G>() { return transform_for<G>(*block.operands); });
  // The padding tile repeats the last one, since stale memory could hold slow subnormals.
  const Tile tile(block, std::min(number, block.tiles - 1));
  transform(block, SourcePatch(block, tile), follows && tile.left > 0, number);
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(transform_tile_impl);

void transform_tile(const WinogradBlock& block, std::int64_t number, bool follows) {
  HWY_DYNAMIC_DISPATCH(transform_tile_impl)(block, number, follows);
}

}  // namespace kernels::cpu::simd
#endif
