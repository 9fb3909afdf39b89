// Rounds Winograd's transformed tiles and filters to int16, where x86 has twice as many products a
// cycle as in fp32.
//
// At each position, one chunk of a tile's channels is a vector, and so is the same chunk of an
// output's filter. Each vector is rounded to multiples of its own step, which is chosen to give the
// integers a fixed length. No sum of products can then exceed the product of the two lengths, which
// is under 2^31.
//
// Two int16 values share a word, which is stored as a float so that the fp32 kernel's layouts and
// loops serve both. A cache line of words holds 32 channels: the first 16 in the low halves, and
// the others in the high halves.
#pragma once

#include "kernels/cpu/winograd_block.hpp"

namespace kernels::cpu::simd {

/// Whether this processor can multiply pairs of int16 and add them to a sum in one instruction, on
/// the vectors that the kernels use.
bool has_vnni();
/// Whether products in int16 are faster here than those in fp32.
bool int16_is_faster(bool may_use_vnni);

/// Rounds one chunk of one tile from `block.unrounded` into `block.transformed`, and stores its
/// steps. `to` is the address of the chunk in the first plane.
void round_tile(const WinogradBlock& block, std::int64_t number, std::int64_t chunk, float* to);

/// One chunk of the channels of several pixels, or of several 1x1 filters, rounded to int16.
struct RoundedRows {
  static constexpr std::int64_t count = 48;
  static constexpr std::int64_t group = 6;

  /// The layout of rows of `length` floats, which is [group][cache line][row][float].
  static std::int64_t offset(std::int64_t row, std::int64_t index, std::int64_t length) {
    return row / group * group * length + index / line_floats * group * line_floats +
           row % group * line_floats + index % line_floats;
  }

  std::array<float, count * max_int16_chunk / 2> words;
  std::array<float, count> steps;
};

/// Rounds at most `RoundedRows::count` rows of `chunks` whole chunks each into `to[chunk]`. The
/// last group is filled with zeros.
void round_rows(const float* values, std::int64_t rows, std::int64_t chunks, RoundedRows* to);

/// Rounds the taps of one chunk of one panel, from [input][vector][tap][lane] to the form that
/// `FilterLayout` describes. It overwrites `taps` with what the rounded ones stand for.
void round_taps(Grid grid, const FilterLayout& layout, float* taps, float* to);

}  // namespace kernels::cpu::simd
