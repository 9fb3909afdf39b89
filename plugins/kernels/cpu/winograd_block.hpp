// One thread's work on one block of tiles, in three stages that are compiled for each instruction
// set. The inputs are taken in chunks, and the outputs in panels of a few vectors.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/winograd.hpp"

namespace kernels::cpu::simd {

/// A plane holds one position, for groups of tiles. A group is [line of channels][tile][channel].
/// Strides are in floats.
struct Planes {
  float* start = nullptr;
  std::int64_t plane = 0;
  std::int64_t group = 0;
  std::int64_t chunk = 0;  ///< of the inputs
};

/// Panels of outputs, from `first` up to `end`.
struct Panels {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

struct WinogradBlock {
  /// Of the transformed tiles' values at two points. In place, each lies where the product goes
  /// that comes after the last one to read it.
  [[nodiscard]] std::int64_t plane_index(int row, int column) const {
    return in_place ? grid.last_product_of(row) * grid.products() + grid.last_product_of(column)
                    : row * grid.points() + column;
  }
  [[nodiscard]] float* tile_address(const Planes& planes, std::int64_t number) const {
    return planes.start + number / blocking.rows * planes.group +
           number % blocking.rows * line_floats;
  }
  /// Of a channel, from its tile's first.
  [[nodiscard]] std::int64_t channel_offset(std::int64_t channel) const {
    return channel / line_floats * blocking.rows * line_floats + channel % line_floats;
  }
  [[nodiscard]] std::int64_t groups() const { return ceil_div(tiles, blocking.rows); }
  /// Tiles are multiplied in pairs, so there may be a spare one.
  [[nodiscard]] std::int64_t padded_tiles() const { return round_up(tiles, 2); }

  const Winograd::Operands* operands = nullptr;
  Blocking blocking;
  Grid grid;
  std::int64_t outputs = 0;
  std::int64_t chunk = 0;  ///< its inputs
  std::int64_t chunks = 0;
  /// [panel][chunk][input][vector][tap][lane]; or, if they are kept transformed,
  /// [position][panel][chunk][input][output].
  const float* filters = nullptr;
  bool pretransformed = false;
  /// Of one position: one chunk of one panel, or all the filters if they are kept.
  std::int64_t filters_plane = 0;
  const float* bias = nullptr;

  std::int64_t first_tile = 0;  ///< counted along rows, through all the images
  std::int64_t tiles = 0;
  Panels panels;

  float* shared_columns = nullptr;  ///< [vector of inputs][2][row]: those that the next tile shares
  /// Whether the products are written over the transformed tiles, which then start one plane later.
  /// Every write then goes to lines that were just read, and are still in the core's own cache.
  bool in_place = false;
  Planes transformed;
  float* filter_buffers = nullptr;  ///< [2][column][input][output]: in use, and in the making
  Planes products;                  ///< of the panels that are finished together
  float* sums = nullptr;            ///< [3][output of the block]: a pivot, and moments about it
  double* moments = nullptr;        ///< [output][2], which it adds to if the operands ask
};

/// Where a tile lies, in the source's pixels.
struct Tile {
  Tile(const WinogradBlock& block, std::int64_t number) : plane(block.operands->shape.extent) {
    const std::int64_t side = block.grid.side;
    const std::int64_t across = ceil_div(plane.width, side);
    const std::int64_t down = ceil_div(plane.height, side);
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
class PrefetchList {
 public:
  void add(const float* start, std::int64_t floats) {
    if (count_ == ranges_.size()) return;
    ranges_[count_++] = {start, floats};
    floats_ += floats;
  }
  [[nodiscard]] std::int64_t floats() const { return floats_; }
  /// The start of the next so many floats; null if none are left.
  const float* take(std::int64_t floats) {
    if (next_ == count_) return nullptr;
    const auto [start, left] = ranges_[next_];
    ranges_[next_] = {start + floats, left - floats};
    if (left <= floats) ++next_;
    return start;
  }

 private:
  std::array<std::pair<const float*, std::int64_t>, 64> ranges_{};
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::int64_t floats_ = 0;
};

/// The spare tile needs it too. With `follows`, this thread's last call took the tile before.
void transform_tile(const WinogradBlock& block, std::int64_t number, bool follows);
void multiply_panels(const WinogradBlock& block, Panels panels, PrefetchList& prefetches);
/// Tiles are taken in order.
void finish_tile(const WinogradBlock& block, Panels panels, std::int64_t number);

/// One row of products of one chunk of one panel, of so many vectors, from its taps.
void transform_filters(Grid grid, const float* taps, int row, std::int64_t vectors, float* to,
                       std::int64_t plane);

}  // namespace kernels::cpu::simd
