// What is settled for a Winograd layer when its filters are packed.
#pragma once

#include <decodebench/plugin.hpp>

#include "kernels/cpu/winograd_grid.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu {

/// What changes the speed and not the answer, but for its rounding. 0 leaves one to the kernel.
struct Blocking {
  /// From the options, or from settings under a prefix; any may be absent.
  static Blocking from(const decodebench::plugin::Arguments& arguments, const std::string& prefix);
  /// Precise, if the case's settings ask for less than the usual error.
  [[nodiscard]] Blocking with_tolerance(const decodebench::plugin::Arguments& settings) const;

  std::int64_t tiles =
      0;  ///< that a thread transforms at once, and that share a read of the filters
  std::int64_t outputs = 0;  ///< that are multiplied before any is transformed back
  std::int64_t rows = 0;     ///< this and the next: the sums that stay in registers
  std::int64_t vectors = 0;
  bool prefetch = true;
  int side = 0;          ///< of a tile, in the result's pixels: 4, 6 or 8
  bool precise = false;  ///< the kernel does not choose the side that has the most rounding error
};

/// Whether there is a kernel for these sums in registers.
bool has_register_block(std::int64_t rows, std::int64_t vectors);

/// Of a 3x3 convolution that keeps the size, after any upsampling.
bool winograd_supports(std::int64_t in_channels);
/// Whether there are enough tiles to pay for transforming the filters.
bool winograd_is_faster(std::int64_t in_channels, Shape result);

struct WinogradPlan {
  /// What a block's filters cost, in tiles.
  static constexpr std::int64_t filters_cost = 8;

  /// It suits a source of the `typical` shape best.
  WinogradPlan(Shape typical, std::int64_t out_channels, bool after_upsampling, Blocking requested);

  [[nodiscard]] simd::Grid grid_for(Shape source) const;
  /// In floats, from the transformed filters at one position to those at the next.
  [[nodiscard]] std::int64_t filters_plane() const;

  std::int64_t inputs;
  std::int64_t outputs;
  bool upsamples;
  /// Small filters are. Larger ones would take up to eleven times the memory, so they are
  /// transformed again in every call.
  bool pretransformed;
  /// Its side is 0 if it is chosen for each source, which filters that are not kept allow.
  Blocking blocking;
  std::int64_t width;  ///< of a panel of outputs
  std::int64_t panels;
  std::int64_t chunk;  ///< of the inputs
};

/// Rounds up to an odd number of cache lines, so that planes fall in different cache sets.
std::int64_t pad_to_odd_lines(std::int64_t floats);
std::int64_t count_tiles(Shape shape, std::int64_t side);

}  // namespace kernels::cpu
