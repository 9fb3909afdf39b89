// One thread's work on one block of tiles, in three stages that are compiled for each instruction
// set. The inputs are taken in chunks, and the outputs in panels of a few vectors.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/winograd.hpp"
#include "kernels/cpu/winograd_grid.hpp"

namespace kernels::cpu::simd {

inline constexpr auto line = static_cast<std::int64_t>(widest);  ///< floats in a cache line

/// Strides are in floats. Planes are padded so that they fall in different cache sets.
struct WinogradBlock {
  const Winograd::Operands* operands = nullptr;
  Blocking blocking;
  Grid grid;
  std::int64_t outputs = 0;
  std::int64_t chunk = 0;  ///< its inputs
  std::int64_t chunks = 0;
  /// [panel][chunk][input][vector][tap][lane]; or, if they are kept transformed,
  /// [panel][chunk][row][column][input][output].
  const float* filters = nullptr;
  bool keeps_transformed = false;
  std::int64_t filters_plane = 0;  ///< of one position
  const float* bias = nullptr;

  std::int64_t first_tile = 0;  ///< counted along rows, through all the images
  std::int64_t tiles = 0;
  std::int64_t first_panel = 0;
  std::int64_t end_panel = 0;

  float* columns = nullptr;  ///< [vector of inputs][2][row]: those that the next tile shares
  /// [row][chunk][column][group of tiles][line of inputs][tile][input]
  float* transformed = nullptr;
  std::int64_t transformed_plane = 0;
  float* fresh_filters = nullptr;  ///< [2][column][input][output]: in use, and in the making
  float* products = nullptr;       ///< [position][panel of the block][tile][output]
  std::int64_t products_panel = 0;
  std::int64_t products_plane = 0;
  float* sums = nullptr;      ///< [3][output of the block]: a pivot, and moments about it
  double* moments = nullptr;  ///< [output][2], which it adds to; or null
};

/// Where a tile lies, in the source's pixels.
struct Tile {
  Tile(const WinogradBlock& block, std::int64_t number) : plane(block.operands->shape.extent) {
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
  std::array<std::pair<const float*, std::int64_t>, 64> strips_{};
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::int64_t floats_ = 0;
};

void transform_tiles(const WinogradBlock& block);
/// This and the next take the panels from `first` up to `end`.
void multiply_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end,
                     Errands& errands);
void finish_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end);

/// One row of products of one chunk of one panel, of so many vectors, from its taps.
void transform_filters(Grid grid, const float* taps, int row, std::int64_t vectors, float* to,
                       std::int64_t plane);

/// Floats in a vector; 0 where the processor has only the portable form of the kernel.
std::int64_t useful_lanes();

}  // namespace kernels::cpu::simd
