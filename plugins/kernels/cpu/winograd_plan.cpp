#include "kernels/cpu/winograd_plan.hpp"

#include <algorithm>

#include "kernels/cpu/simd.hpp"

namespace kernels::cpu {
namespace {

using simd::Grid;
using simd::line_floats;

// Filters are stored transformed if inputs * outputs is at most this.
constexpr std::int64_t max_pretransformed_pairs = 65536;
constexpr double default_tolerance = 1e-4;

Grid grid_of(int side, bool upsamples) {
  if (!upsamples) return {side};
  return {side == 4 ? 2 : 4, true};
}

/// Returns the tile side with the least estimated cost. Without upsampling, 8x8 tiles have five
/// times the rounding error of 6x6, and for few channels their transforms cost what they save.
int best_side(Shape source, bool upsamples, bool may_be_8) {
  const auto cost = [&](int side) {
    const Grid grid = grid_of(side, upsamples);
    return grid.positions() *
           (round_up(count_tiles(source, grid.side), 2) + 2 * WinogradPlan::filters_cost);
  };
  return std::min({4, 6, may_be_8 ? 8 : 6}, [&](int a, int b) { return cost(a) < cost(b); });
}

Blocking with_defaults(Blocking blocking, Shape source, std::int64_t outputs, bool upsamples) {
  const std::int64_t lanes = simd::vector_lanes();
  const std::int64_t pairs = source.channels * outputs;
  const bool pretransformed = pairs <= max_pretransformed_pairs;
  const int side = blocking.side > 0
                       ? blocking.side
                       : best_side(source, upsamples, !pretransformed && !blocking.precise);
  if (pretransformed) blocking.side = side;
  // AVX2 has 16 vector registers, and the other targets have 32.
  if (blocking.vectors == 0) {
    blocking.vectors =
        std::min<std::int64_t>(lanes == 8 || blocking.rows > 6 ? 2 : 4, ceil_div(outputs, lanes));
  }
  if (blocking.rows == 0) blocking.rows = blocking.vectors == 1 ? 12 : 6;
  if (blocking.outputs == 0) blocking.outputs = pretransformed ? outputs : 128;
  blocking.outputs = round_up(std::min(blocking.outputs, outputs), blocking.vectors * lanes);
  // Larger filters cost more to read, so more tiles share each read, as long as those tiles take a
  // modest amount of memory.
  const std::int64_t points = grid_of(side, upsamples).points();
  const std::int64_t tiles_that_fit = (6 << 20) / (source.channels * points * points);
  if (blocking.tiles == 0)
    blocking.tiles = pairs <= 8192    ? 24
                     : pairs <= 32768 ? 48
                                      : std::clamp<std::int64_t>(tiles_that_fit, 24, 96);
  return blocking;
}

/// Returns a divisor of `inputs` that lets a panel's filters for one position stay in the L1 cache.
std::int64_t chunk_for(std::int64_t inputs, std::int64_t width) {
  std::int64_t chunk = round_up(4096 / width, line_floats);
  while (inputs % chunk != 0) chunk -= line_floats;
  return chunk;
}

}  // namespace

Blocking Blocking::from(const decodebench::plugin::Arguments& arguments,
                        const std::string& prefix) {
  const auto number = [&](const char* name) -> std::int64_t {
    const std::string key = prefix + name;
    return !arguments.has(key) || arguments.is(key, "auto") ? 0 : arguments.integer(key);
  };
  const Blocking blocking{
      number("block_tiles"),
      number("block_outputs"),
      number("register_rows"),
      number("register_vectors"),
      !arguments.has(prefix + "prefetch") || arguments.flag(prefix + "prefetch"),
      static_cast<int>(number("tile_side"))};
  if (blocking.side % 2 != 0)
    throw decodebench::plugin::Invalid("tile_side", "tile_side is 4, 6 or 8");
  if (!has_register_block(blocking.rows > 0 ? blocking.rows : 6,
                          std::max<std::int64_t>(blocking.vectors, 1))) {
    throw decodebench::plugin::Invalid(
        "register_rows", "register_rows is 4 or 6, or with at most 2 vectors 8 or 12");
  }
  return blocking;
}

Blocking Blocking::with_tolerance(const decodebench::plugin::Arguments& settings) const {
  Blocking blocking = *this;
  blocking.precise = settings.has("tolerance") && settings.real("tolerance") < default_tolerance;
  return blocking;
}

bool has_register_block(std::int64_t rows, std::int64_t vectors) {
  return vectors >= 1 &&
         (rows == 4 || rows == 6 ? vectors <= 4 : (rows == 8 || rows == 12) && vectors <= 2);
}

bool winograd_supports(std::int64_t in_channels) {
  return simd::vector_lanes() > 0 && in_channels % line_floats == 0;
}

bool winograd_is_faster(std::int64_t in_channels, Shape result) {
  // Small filters stay in the cache, and large ones are read untransformed, so both need few tiles.
  const std::int64_t pairs = in_channels * result.channels;
  const std::int64_t min_tiles = pairs <= 16384 ? 4 : pairs <= max_pretransformed_pairs ? 24 : 6;
  return winograd_supports(in_channels) && count_tiles(result, 4) >= min_tiles;
}

WinogradPlan::WinogradPlan(Shape typical, std::int64_t out_channels, bool after_upsampling,
                           Blocking requested)
    : inputs(typical.channels),
      outputs(out_channels),
      upsamples(after_upsampling),
      pretransformed(inputs * outputs <= max_pretransformed_pairs),
      blocking(with_defaults(requested, typical, outputs, upsamples)),
      width(blocking.vectors * simd::vector_lanes()),
      panels(ceil_div(outputs, width)),
      chunk(chunk_for(inputs, width)) {}

Grid WinogradPlan::grid_for(Shape source) const {
  return grid_of(
      blocking.side > 0 ? blocking.side : best_side(source, upsamples, !blocking.precise),
      upsamples);
}

std::int64_t WinogradPlan::filters_plane() const {
  return pad_to_odd_lines(pretransformed ? inputs * panels * width : chunk * width);
}

std::int64_t pad_to_odd_lines(std::int64_t floats) {
  return (ceil_div(floats, line_floats) | 1) * line_floats;
}

std::int64_t count_tiles(Shape shape, std::int64_t side) {
  return shape.images * ceil_div(shape.extent.height, side) * ceil_div(shape.extent.width, side);
}

}  // namespace kernels::cpu
