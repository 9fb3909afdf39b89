// The choices that are fixed for a Winograd layer when its filters are packed.
#pragma once

#include <decodebench/plugin.hpp>

#include "kernels/cpu/winograd_layout.hpp"
#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu {

/// Tuning parameters, which change only the speed and the rounding. 0 lets the kernel choose.
struct Blocking {
  /// Reads the parameters whose names start with `prefix`. Any of them may be absent.
  static Blocking from(const decodebench::plugin::Arguments& arguments, const std::string& prefix);
  /// Returns a copy with the tolerance of `dtype`, or the case's if that is tighter, and with the
  /// fastest products that meet it on this processor.
  [[nodiscard]] Blocking for_precision(Dtype dtype, const decodebench::plugin::Arguments& settings,
                                       bool may_use_vnni = true) const;

  /// The tiles in a block, which a thread transforms at once and which share a read of the filters.
  std::int64_t tiles = 0;
  std::int64_t outputs = 0;  ///< The outputs that are multiplied before any is transformed back.
  std::int64_t rows = 0;  ///< The accumulators in registers are `rows` tiles by `vectors` vectors.
  std::int64_t vectors = 0;
  bool prefetch = true;
  int side = 0;  ///< A tile's side in result pixels: 4, 6 or 8.
  /// The error that a whole decode may have, which limits the side that the kernel chooses.
  double tolerance = 1e-4;
  /// A layer whose channels do not suit int16 takes fp32 whatever this says.
  simd::Products products = simd::Products::fp32;
};

/// Whether a micro-kernel exists for this block of accumulators.
bool has_register_block(std::int64_t rows, std::int64_t vectors);

/// Whether the kernel can run a size-preserving 3x3 convolution of this many channels here.
bool winograd_supports(std::int64_t in_channels);
/// Whether there are enough tiles to pay for transforming the filters.
bool winograd_is_faster(std::int64_t in_channels, Shape result);

struct WinogradPlan {
  /// The cost of reading a block's filters, as a number of tiles.
  static constexpr std::int64_t filters_cost = 8;

  /// Any source shape works, but the plan is tuned for `typical`.
  WinogradPlan(Shape typical, std::int64_t out_channels, bool after_upsampling, Blocking requested);

  [[nodiscard]] simd::Grid grid_for(Shape source) const;
  /// The stride in floats between the transformed filters of one position and the next.
  [[nodiscard]] std::int64_t filters_plane() const;

  std::int64_t inputs;
  std::int64_t outputs;
  bool upsamples;
  /// Whether the filters are stored transformed. Large ones are instead transformed in every call,
  /// since they would take up to eleven times the memory.
  bool pretransformed;
  /// A `side` of 0 is chosen for each source, which is possible only for taps in fp32.
  Blocking blocking;
  simd::FilterLayout layout;
  std::int64_t panels;
  std::int64_t chunks;
};

/// Rounds up to an odd number of cache lines, so that planes fall in different cache sets.
std::int64_t pad_to_odd_lines(std::int64_t floats);
std::int64_t count_tiles(Shape shape, std::int64_t side);

}  // namespace kernels::cpu
