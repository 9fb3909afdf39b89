// One thread's work on one block of tiles, compiled for each instruction set.
#pragma once

#include "kernels/cpu/winograd.hpp"

namespace kernels::cpu::simd {

inline constexpr std::int64_t positions = 36;

/// After an upsampling, the third row and column of a transformed tile are zero.
constexpr bool is_needed(std::int64_t position, bool upsamples) {
  return !upsamples || (position / 6 != 2 && position % 6 != 2);
}

/// Strides are in floats, and padded so that rows fall in different cache sets.
struct WinogradBlock {
  const Winograd::Operands* operands = nullptr;
  Blocking blocking;
  bool upsamples = false;
  std::int64_t outputs = 0;
  const float* filters = nullptr;
  const float* bias = nullptr;

  std::int64_t first_tile = 0;  ///< counted along rows, through all the images
  std::int64_t tiles = 0;
  std::int64_t first_panel = 0;
  std::int64_t end_panel = 0;

  float* columns = nullptr;      ///< [8][6][input]: a ring of columns, transformed downwards
  float* transformed = nullptr;  ///< [position][tile][input]
  std::int64_t transformed_row = 0;
  std::int64_t transformed_plane = 0;
  float* products = nullptr;  ///< [position][tile][output of the block]
  std::int64_t products_row = 0;
  std::int64_t products_plane = 0;
  float* sums = nullptr;      ///< [3][output of the block]: a pivot, and moments about it
  double* moments = nullptr;  ///< [output][2], which it adds to; or null
};

void run_block(const WinogradBlock& block);
/// Floats in a vector; 0 where the processor has only the portable form of the kernel.
std::int64_t useful_lanes();

}  // namespace kernels::cpu::simd
