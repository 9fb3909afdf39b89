// One thread's work on one block of tiles, in three stages that are compiled for each instruction
// set. The inputs are taken in chunks, and the outputs in panels of a few vectors.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/winograd.hpp"

namespace kernels::cpu::simd {

inline constexpr auto line = static_cast<std::int64_t>(widest);  ///< floats in a cache line

/// A tile of `side` x `side` pixels is transformed into a grid of positions. Its rows are taken in
/// bands of two, which the filters' transform makes together: the first and the last, then 1 and 2,
/// and so on. A slot is a position within its band.
struct Grid {
  [[nodiscard]] constexpr std::int64_t rows() const { return side + 2; }
  [[nodiscard]] constexpr std::int64_t positions() const { return rows() * rows(); }
  [[nodiscard]] constexpr std::int64_t products(bool upsamples) const {
    return upsamples ? (rows() - 1) * (rows() - 1) : positions();
  }
  [[nodiscard]] constexpr std::int64_t bands() const { return rows() / 2; }
  [[nodiscard]] constexpr std::int64_t slots() const { return 2 * rows(); }
  [[nodiscard]] constexpr std::int64_t row_of(std::int64_t band, std::int64_t slot) const {
    if (band == 0) return slot < rows() ? 0 : rows() - 1;
    return slot < rows() ? 2 * band - 1 : 2 * band;
  }
  [[nodiscard]] constexpr std::int64_t band_of(std::int64_t row) const {
    return (row + 1) / 2 % bands();
  }
  [[nodiscard]] constexpr std::int64_t first_slot_of(std::int64_t row) const {
    return row_of(band_of(row), 0) == row ? 0 : rows();
  }

  std::int64_t side = 4;
};

/// After an upsampling, the third row and column of a transformed tile are zero.
constexpr bool is_needed(std::int64_t row, std::int64_t column, bool upsamples) {
  return !upsamples || (row != 2 && column != 2);
}

/// Strides are in floats. Planes are padded so that they fall in different cache sets.
struct WinogradBlock {
  const Winograd::Operands* operands = nullptr;
  Blocking blocking;
  Grid grid;
  bool upsamples = false;
  std::int64_t outputs = 0;
  std::int64_t chunk = 0;  ///< its inputs
  std::int64_t chunks = 0;
  /// [panel][chunk][input][vector][tap][lane]; or, if they are kept transformed,
  /// [panel][chunk][band][slot][input][output].
  const float* filters = nullptr;
  bool keeps_transformed = false;
  std::int64_t filters_plane = 0;  ///< of one slot
  const float* bias = nullptr;

  std::int64_t first_tile = 0;  ///< counted along rows, through all the images
  std::int64_t tiles = 0;
  std::int64_t first_panel = 0;
  std::int64_t end_panel = 0;

  float* columns = nullptr;  ///< [vector of inputs][2][row]: those that the next tile shares
  /// [band][chunk][slot][group of tiles][line of inputs][tile][input]
  float* transformed = nullptr;
  std::int64_t transformed_plane = 0;
  float* fresh_filters = nullptr;  ///< [2][slot][input][output]: in use, and in the making
  float* products = nullptr;       ///< [position][panel of the block][tile][output]
  std::int64_t products_panel = 0;
  std::int64_t products_plane = 0;
  float* sums = nullptr;      ///< [3][output of the block]: a pivot, and moments about it
  double* moments = nullptr;  ///< [output][2], which it adds to; or null
};

/// Where a tile lies, in the result's pixels.
struct Tile {
  Tile(const WinogradBlock& block, std::int64_t number)
      : plane(block.operands->shape.extent.times(block.upsamples ? 2 : 1)) {
    const std::int64_t side = block.grid.side;
    const std::int64_t across = (plane.width + side - 1) / side;
    const std::int64_t down = (plane.height + side - 1) / side;
    number += block.first_tile;
    image = number / across / down;
    top = number / across % down * side;
    left = number % across * side;
  }

  Extent plane;
  std::int64_t image;
  std::int64_t top;
  std::int64_t left;
};

/// Parts of the images that will soon be needed, and are fetched during the products.
class Errands {
 public:
  void add(const float* start, std::int64_t floats) {
    if (count_ == strips_.size()) return;
    strips_[count_++] = {start, floats};
    floats_ += floats;
  }
  [[nodiscard]] std::int64_t floats() const { return floats_; }
  /// The start of the next so many floats; null if none are left.
  const float* take(std::int64_t floats) {
    if (next_ == count_) return nullptr;
    const auto [start, left] = strips_[next_];
    strips_[next_] = {start + floats, left - floats};
    if (left <= floats) ++next_;
    return start;
  }

 private:
  std::array<std::pair<const float*, std::int64_t>, 48> strips_{};
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::int64_t floats_ = 0;
};

void transform_tiles(const WinogradBlock& block);
/// This and the next take the panels from `first` up to `end`.
void multiply_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end,
                     Errands& errands);
void finish_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end);

/// One band of one chunk of one panel, of so many vectors, from its taps to its slots.
void transform_filters(Grid grid, const float* taps, std::int64_t band, std::int64_t vectors,
                       float* to, std::int64_t plane);

/// Floats in a vector; 0 where the processor has only the portable form of the kernel.
std::int64_t useful_lanes();

}  // namespace kernels::cpu::simd
