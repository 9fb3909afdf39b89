#include "kernels/cpu/winograd_plan.hpp"

#include <algorithm>

#include "kernels/cpu/winograd_int16.hpp"

namespace kernels::cpu {
namespace {

using simd::Grid;
using simd::line_floats;
using simd::Products;

// Filters are stored transformed if inputs * outputs is at most this.
constexpr std::int64_t max_pretransformed_pairs = 65536;
// With fewer inputs or outputs than this, rounding the tiles costs what the products save.
constexpr std::int64_t min_int16_channels = 32;
// The relative L2 errors that a whole decode may have in each type, unless its case allows less.
constexpr double fp32_tolerance = 1e-4;
constexpr double fp16_tolerance = 1e-2;
constexpr double bf16_tolerance = 5e-2;
// A flat picture, whose tiles all round the same way, can use up nearly all of this in int16.
constexpr double min_int16_tolerance = fp16_tolerance;

Grid grid_of(int side, bool upsamples) {
  if (!upsamples) return {side};
  return {side == 4 ? 2 : 4, true};
}

/// Returns the largest tile side whose rounding error suits the tolerance. Each larger side has
/// four or five times the error of the one before, except after an upsampling.
int max_side_for(const Blocking& blocking, std::int64_t pairs) {
  const bool is_large = pairs > max_pretransformed_pairs;
  // In int16, 8x8 would round more than bf16 does. Large layers come first in a decoder, so their
  // errors are magnified most.
  if (blocking.products != Products::fp32)
    return blocking.tolerance >= (is_large ? 2 : 1) * fp16_tolerance ? 6 : 4;
  // Stored filters would take too much memory in 8x8.
  return is_large && blocking.tolerance >= fp32_tolerance ? 8 : 6;
}

/// Returns the tile side with the least estimated cost.
int best_side(Shape source, std::int64_t outputs, bool upsamples, const Blocking& blocking) {
  if (blocking.side > 0) return blocking.side;
  const auto cost = [&](int side) {
    const Grid grid = grid_of(side, upsamples);
    return grid.positions() *
           (round_up(count_tiles(source, grid.side), 2) + 2 * WinogradPlan::filters_cost);
  };
  const int most = upsamples ? 6 : max_side_for(blocking, source.channels * outputs);
  return std::min({4, std::min(6, most), most}, [&](int a, int b) { return cost(a) < cost(b); });
}

Blocking with_defaults(Blocking blocking, Shape source, std::int64_t outputs, bool upsamples) {
  const std::int64_t lanes = simd::vector_lanes();
  const std::int64_t pairs = source.channels * outputs;
  const bool pretransformed = pairs <= max_pretransformed_pairs;
  if (source.channels % (2 * line_floats) != 0 ||
      std::min(source.channels, outputs) < min_int16_channels)
    blocking.products = Products::fp32;
  const int side = best_side(source, outputs, upsamples, blocking);
  if (pretransformed || blocking.products != Products::fp32) blocking.side = side;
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
    blocking.tiles = pairs <= 32768 ? 48 : std::clamp<std::int64_t>(tiles_that_fit, 24, 96);
  return blocking;
}

/// Chooses a chunk that divides `inputs`, and lets a panel's filters for one position stay in the
/// L1 cache.
simd::FilterLayout layout_for(std::int64_t inputs, const Blocking& blocking) {
  simd::FilterLayout layout{blocking.products, 0, blocking.vectors * simd::vector_lanes()};
  layout.chunk =
      layout.is_int16() ? simd::max_int16_chunk : round_up(4096 / layout.width, line_floats);
  while (inputs % layout.chunk != 0) layout.chunk -= (layout.is_int16() ? 2 : 1) * line_floats;
  return layout;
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

Blocking Blocking::for_precision(Dtype dtype, const decodebench::plugin::Arguments& settings,
                                 bool may_use_vnni) const {
  Blocking blocking = *this;
  blocking.tolerance = dtype == Dtype::fp32   ? fp32_tolerance
                       : dtype == Dtype::fp16 ? fp16_tolerance
                                              : bf16_tolerance;
  if (settings.has("tolerance"))
    blocking.tolerance = std::min(blocking.tolerance, settings.real("tolerance"));
  if (blocking.tolerance >= min_int16_tolerance && simd::int16_is_faster(may_use_vnni))
    blocking.products = may_use_vnni && simd::has_vnni() ? Products::int16_vnni : Products::int16;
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
  const std::int64_t min_tiles = pairs > 16384 && pairs <= max_pretransformed_pairs ? 24 : 4;
  return winograd_supports(in_channels) && count_tiles(result, 4) >= min_tiles;
}

WinogradPlan::WinogradPlan(Shape typical, std::int64_t out_channels, bool after_upsampling,
                           Blocking requested)
    : inputs(typical.channels),
      outputs(out_channels),
      upsamples(after_upsampling),
      pretransformed(inputs * outputs <= max_pretransformed_pairs),
      blocking(with_defaults(requested, typical, outputs, upsamples)),
      layout(layout_for(inputs, blocking)),
      panels(ceil_div(outputs, layout.width)),
      chunks(inputs / layout.chunk) {}

Grid WinogradPlan::grid_for(Shape source) const {
  return grid_of(best_side(source, outputs, upsamples, blocking), upsamples);
}

std::int64_t WinogradPlan::filters_plane() const {
  return pad_to_odd_lines((pretransformed ? chunks * panels : 1) * layout.transformed_size());
}

std::int64_t pad_to_odd_lines(std::int64_t floats) {
  return (ceil_div(floats, line_floats) | 1) * line_floats;
}

std::int64_t count_tiles(Shape shape, std::int64_t side) {
  return shape.images * ceil_div(shape.extent.height, side) * ceil_div(shape.extent.width, side);
}

}  // namespace kernels::cpu
