// Winograd's multiplication stage: a (tiles x inputs) by (inputs x outputs) product at each
// position. It is compute-bound, so the memory-bound work is interleaved with it: the next filters
// are transformed, and later filters, tiles and pixels are prefetched.
#include "kernels/cpu/winograd_block.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/winograd_filters-inl.hpp"
#include "kernels/cpu/winograd_multiply-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

void transform_filters_impl(Grid grid, const FilterLayout& layout, const float* taps, int row,
                            float* to, std::int64_t plane) {
  tables_of(grid).transform_words(layout, taps, row, 0, layout.depth(), to, plane);
}

struct Position {
  int row = 0;
  int column = 0;
};

/// Multiplies all of a block's tiles by one chunk of one panel at a time.
class Multiplier {
 public:
  Multiplier(const WinogradBlock& block, Panels panels, PrefetchList& prefetches)
      : block_(block),
        tables_(tables_of(block.grid)),
        panels_(panels),
        prefetches_(prefetches),
        multiply_(multiply_for(block.layout.products, block.blocking.rows, block.blocking.vectors)),
        multiply_last_(multiply_for(block.layout.products,
                                    block.padded_tiles() - (groups_ - 1) * block.blocking.rows,
                                    block.blocking.vectors)),
        pixels_step_(step_for(prefetches.floats(), (block.panels.end - block.panels.first) *
                                                       block.grid.positions() * block.groups() *
                                                       block.chunks * block.layout.depth())) {}

  [[nodiscard]] std::int64_t step_for(std::int64_t floats, std::int64_t steps) const {
    return block_.blocking.prefetch ? std::min(ceil_div(floats, steps), line_floats) : 0;
  }

  [[nodiscard]] const float* tiles_at(Position at, std::int64_t chunk) const {
    const Grid grid = block_.grid;
    return block_.transformed.start + chunk * block_.transformed.chunk +
           block_.plane_index(grid.point_of(at.row), grid.point_of(at.column)) *
               block_.transformed.plane;
  }

  /// `next_tiles` are the next call's tiles. `later_tiles`, unless null, are prefetched into L2.
  void run(Position at, std::int64_t panel, std::int64_t chunk, const float* filters,
           const float* next_tiles, const float* later_tiles, PrefetchStream next_filters) {
    const std::int64_t vectors = block_.blocking.vectors;
    MultiplyArgs product{
        .tiles = tiles_at(at, chunk),
        .filters = filters,
        .steps =
            block_.steps_at(block_.grid.point_of(at.row), block_.grid.point_of(at.column), chunk),
        .to = block_.products.start +
              (at.row * block_.grid.products() + at.column) * block_.products.plane,
        .tiles_stride = block_.transformed.group,
        .sums_stride = block_.products.group,
        .depth = block_.layout.depth(),
        .line_stride = block_.channel_offset(line_floats),
        .factor = static_cast<float>(tables_.factors[at.row] * tables_.factors[at.column]),
        .accumulates = chunk > 0};
    for (std::int64_t v = 0; v < vectors; ++v)
      product.offsets[v] = block_.channel_offset(((panel - panels_.first) * vectors + v) * lanes);
    const float* const pixels = prefetches_.take(groups_ * product.depth * pixels_step_);
    product.pixels =
        pixels != nullptr ? PrefetchStream{pixels, pixels_step_} : PrefetchStream{product.tiles};
    product.next_filters = next_filters;
    product.to_later_tiles = later_tiles != nullptr ? later_tiles - product.tiles : 0;
    const bool has_rest = multiply_last_ != multiply_;
    product.groups = groups_ - (has_rest ? 1 : 0);
    product.next_group =
        has_rest ? product.tiles + product.groups * product.tiles_stride : next_tiles;
    multiply_(product);
    if (!has_rest) return;
    product.groups = 1;
    product.next_group = next_tiles;
    multiply_last_(product);
  }

 private:
  const WinogradBlock& block_;
  const GridTables& tables_;
  Panels panels_;
  PrefetchList& prefetches_;
  std::int64_t groups_ = block_.groups();
  Multiply multiply_;
  Multiply multiply_last_;
  std::int64_t pixels_step_;
};

/// Multiplies by stored transformed filters, one position at a time, which is their memory order.
void multiply_pretransformed(const WinogradBlock& block, Panels panels, PrefetchList& prefetches) {
  Multiplier multiplier(block, panels, prefetches);
  const int side = block.grid.products();
  const std::int64_t part = block.layout.transformed_size();
  const std::int64_t step = multiplier.step_for(part, block.layout.depth() * block.groups());
  const float* const start = block.filters + panels.first * block.chunks * part;
  for (int position = 0; position < side * side; ++position) {
    const int next = (position + 1) % (side * side);
    const Position at{position / side, position % side};
    const float* filters = start + position * block.filters_plane;
    for (std::int64_t panel = panels.first; panel < panels.end; ++panel) {
      for (std::int64_t chunk = 0; chunk < block.chunks; ++chunk, filters += part) {
        const bool is_last = panel + 1 == panels.end && chunk + 1 == block.chunks;
        const PrefetchStream next_filters{
            is_last ? start + next * block.filters_plane : filters + part, step};
        const Position after{next / side, next % side};
        multiplier.run(
            at, panel, chunk, filters,
            multiplier.tiles_at(is_last ? after : at, chunk + 1 < block.chunks ? chunk + 1 : 0),
            panel + 1 == panels.end ? multiplier.tiles_at(after, chunk) : nullptr, next_filters);
      }
    }
  }
}

/// Multiplies by filters that are transformed on the fly. A step is one row of positions, for one
/// chunk of one panel. The next step's filters are transformed a few at a time during each step.
class OnTheFlyMultiplier {
 public:
  OnTheFlyMultiplier(const WinogradBlock& block, Panels panels, PrefetchList& prefetches)
      : block_(block), multiplier_(block, panels, prefetches), step_{panels, panels.first} {}

  void run() {
    float* current = block_.filter_buffers;
    float* upcoming = current + side_ * block_.filters_plane;
    transform_taps_of(step_, 0, depth_, current);
    const auto [first, end] = step_.panels;
    for (std::int64_t left = side_ * block_.chunks * (end - first); left > 0; --left) {
      const Step next = step_after(step_);
      for (int column = 0; column < side_; ++column) {
        const float* const next_tiles =
            column + 1 < side_ ? multiplier_.tiles_at({step_.row, column + 1}, step_.chunk)
                               : multiplier_.tiles_at({next.row, 0}, next.chunk);
        const bool is_new = (column + 1 < side_ ? step_ : next).panel == first;
        multiplier_.run({step_.row, column}, step_.panel, step_.chunk,
                        current + column * block_.filters_plane, next_tiles,
                        is_new || reads_taps_once_ ? next_tiles : nullptr,
                        taps_to_prefetch(column));
        if (left > 1)
          transform_taps_of(next, column * depth_ / side_, (column + 1) * depth_ / side_, upcoming);
      }
      step_ = next;
      std::swap(current, upcoming);
    }
  }

 private:
  struct Step {
    Panels panels;
    std::int64_t panel = 0;
    std::int64_t chunk = 0;
    int row = 0;
  };

  /// The block's last step wraps around to its first, where the next block is likely to start.
  [[nodiscard]] Step step_after(const Step& step) const {
    const auto [panels, panel, chunk, row] = step;
    if (reads_taps_once_ && row + 1 < side_) return {panels, panel, chunk, row + 1};
    const int same_row = reads_taps_once_ ? 0 : row;
    if (panel + 1 < panels.end) return {panels, panel + 1, chunk, same_row};
    if (chunk + 1 < block_.chunks) return {panels, panels.first, chunk + 1, same_row};
    if (row + 1 < side_) return {panels, panels.first, 0, row + 1};
    const std::int64_t first = panels.end < block_.panels.end ? panels.end : block_.panels.first;
    const std::int64_t together = block_.blocking.outputs / block_.blocking.vectors / lanes;
    return {{first, std::min(first + together, block_.panels.end)}, first};
  }

  [[nodiscard]] const float* taps_of(const Step& step) const {
    return block_.filters + (step.panel * block_.chunks + step.chunk) * taps_size_;
  }

  void transform_taps_of(const Step& step, std::int64_t first, std::int64_t end, float* to) const {
    tables_.transform_words(block_.layout, taps_of(step), step.row, first, end, to,
                            block_.filters_plane);
  }

  [[nodiscard]] PrefetchStream taps_to_prefetch(int column) const {
    if (reads_taps_once_) {
      // The next chunk's or panel's taps are first needed during the last row.
      const Step later = step_after({step_.panels, step_.panel, step_.chunk, side_ - 1});
      const int done = std::min(step_.row * side_ + column, columns_to_fetch_);
      return {taps_of(later) + done * taps_size_ / columns_to_fetch_, taps_step_};
    }
    // Prefetch only two columns ahead, or the taps would leave the cache again before their use.
    const int ahead = column + 2;
    const Step next = step_after(step_);
    return {taps_of(ahead < side_ ? next : step_after(next)) + ahead % side_ * taps_size_ / side_,
            taps_step_};
  }

  const WinogradBlock& block_;
  Multiplier multiplier_;
  Step step_;
  const GridTables& tables_ = tables_of(block_.grid);
  int side_ = block_.grid.products();
  std::int64_t depth_ = block_.layout.depth();
  std::int64_t taps_size_ = block_.layout.taps_size(block_.grid);
  // The loop order either rereads the taps from memory for each row, or the sums for each chunk.
  // With few tiles the sums are smaller, so the taps are read only once.
  bool reads_taps_once_ = side_ * block_.tiles <= 400;
  int columns_to_fetch_ = reads_taps_once_ ? side_ * (side_ - 1) : side_;
  std::int64_t taps_step_ =
      multiplier_.step_for(taps_size_, block_.groups() * depth_ * columns_to_fetch_);
};

void multiply_panels_impl(const WinogradBlock& block, Panels panels, PrefetchList& prefetches) {
  if (block.pretransformed) {
    multiply_pretransformed(block, panels, prefetches);
  } else {
    OnTheFlyMultiplier(block, panels, prefetches).run();
  }
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(multiply_panels_impl);
HWY_EXPORT(transform_filters_impl);

void multiply_panels(const WinogradBlock& block, Panels panels, PrefetchList& prefetches) {
  HWY_DYNAMIC_DISPATCH(multiply_panels_impl)(block, panels, prefetches);
}

void transform_filters(Grid grid, const FilterLayout& layout, const float* taps, int row, float* to,
                       std::int64_t plane) {
  HWY_DYNAMIC_DISPATCH(transform_filters_impl)(grid, layout, taps, row, to, plane);
}

}  // namespace kernels::cpu::simd
#endif
