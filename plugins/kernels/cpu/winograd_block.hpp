// One thread's work on one block of Winograd tiles. It has three stages, each compiled for every
// instruction set: transform the tiles, multiply them by the filters, and finish them by
// transforming back. Input channels are taken in chunks, and output channels in panels of a few
// vectors. A position is one element of a transformed tile.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/winograd.hpp"

namespace kernels::cpu::simd {

/// The layout of transformed tiles or of their products. There is one plane for each position, made
/// of groups of `Blocking::rows` tiles. A group is [cache line of channels][tile][channel].
/// `plane`, `group` and `chunk` are strides, in floats.
struct Planes {
  float* start = nullptr;
  std::int64_t plane = 0;
  std::int64_t group = 0;
  std::int64_t chunk = 0;
};

/// A half-open range of output panels.
struct Panels {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

struct WinogradBlock {
  /// The plane that holds the transformed tiles' values at this pair of points. With `in_place`,
  /// that plane is overwritten by the product just after the last one that reads it.
  [[nodiscard]] std::int64_t plane_index(int row, int column) const {
    return in_place ? grid.last_product_of(row) * grid.products() + grid.last_product_of(column)
                    : row * grid.points() + column;
  }
  [[nodiscard]] float* tile_address(const Planes& planes, std::int64_t number) const {
    return planes.start + number / blocking.rows * planes.group +
           number % blocking.rows * line_floats;
  }
  /// A channel's offset from the first channel of its tile.
  [[nodiscard]] std::int64_t channel_offset(std::int64_t channel) const {
    return channel / line_floats * blocking.rows * line_floats + channel % line_floats;
  }
  /// The steps of the tiles' int16 values, at this pair of points and for this chunk.
  [[nodiscard]] float* steps_at(int row, int column, std::int64_t chunk) const {
    return steps + ((chunk * grid.points() + row) * grid.points() + column) * steps_plane;
  }
  [[nodiscard]] std::int64_t groups() const { return ceil_div(tiles, blocking.rows); }
  /// Tiles are multiplied in pairs, so an odd count gets one padding tile.
  [[nodiscard]] std::int64_t padded_tiles() const { return round_up(tiles, 2); }

  const Winograd::Operands* operands = nullptr;
  Blocking blocking;
  Grid grid;
  std::int64_t outputs = 0;
  FilterLayout layout;
  std::int64_t chunks = 0;
  /// Holds taps as [panel][chunk], or if `pretransformed`, filters as [position][panel][chunk].
  const float* filters = nullptr;
  bool pretransformed = false;
  /// The stride between the filters' positions. It spans all filters if `pretransformed`, and
  /// otherwise one chunk of one panel.
  std::int64_t filters_plane = 0;
  const float* bias = nullptr;

  std::int64_t first_tile = 0;  ///< Tiles are numbered row by row, through all the images.
  std::int64_t tiles = 0;
  Panels panels;

  /// The two columns that a tile shares with the next, as [vector of inputs][2][row].
  float* shared_columns = nullptr;
  /// Whether the products overwrite the transformed tiles, which then start one plane later. Every
  /// write then goes to cache lines that the core has just read.
  bool in_place = false;
  Planes transformed;  ///< Its channels are words.
  /// For int16, one chunk of the tile that is being transformed, as [position][channel].
  float* unrounded = nullptr;
  float* steps = nullptr;  ///< For int16, laid out as [chunk][position][tile].
  std::int64_t steps_plane = 0;
  /// A double buffer for filters that are transformed on the fly, as [2][column].
  float* filter_buffers = nullptr;
  Planes products;  ///< Holds one batch of panels, which are finished together.
  /// Each output's pivot, and its sum and sum of squares relative to that: [3][output].
  float* sums = nullptr;
  double* moments = nullptr;  ///< Accumulates [output][2], if the operands ask for moments.
};

/// A tile's position, in source pixels.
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

/// A queue of memory ranges that will soon be needed. They are prefetched during the products.
class PrefetchList {
 public:
  void add(const float* start, std::int64_t floats) {
    if (count_ == ranges_.size()) return;
    ranges_[count_++] = {start, floats};
    floats_ += floats;
  }
  [[nodiscard]] std::int64_t floats() const { return floats_; }
  /// Consumes `floats` floats of the current range and returns their start, or null if none remain.
  const float* take(std::int64_t floats) {
    if (next_ == count_) return nullptr;
    const auto [start, left] = ranges_[next_];
    ranges_[next_] = {start + floats, left - floats};
    if (left <= floats) ++next_;
    return start;
  }

 private:
  std::array<std::pair<const float*, std::int64_t>, 128> ranges_{};
  std::size_t count_ = 0;
  std::size_t next_ = 0;
  std::int64_t floats_ = 0;
};

/// Transforms one tile of the source; the padding tile needs this too. `follows` says that this
/// thread's last call was for the previous tile, whose shared columns can be reused.
void transform_tile(const WinogradBlock& block, std::int64_t number, bool follows);
void multiply_panels(const WinogradBlock& block, Panels panels, PrefetchList& prefetches);
/// Transforms one tile's products back and writes the result. Tiles must be finished in order.
void finish_tile(const WinogradBlock& block, Panels panels, std::int64_t number);

/// Transforms the taps of one chunk of one panel into one row of positions.
void transform_filters(Grid grid, const FilterLayout& layout, const float* taps, int row, float* to,
                       std::int64_t plane);

}  // namespace kernels::cpu::simd
