#include "kernels/cpu/winograd_split.hpp"

#include <algorithm>
#include <vector>

namespace kernels::cpu {
namespace {

using simd::line_floats;

// The cost of transforming a tile, as a number of output channels.
constexpr std::int64_t transform_cost = 24;

}  // namespace

WinogradSplit::WinogradSplit(const WinogradPlan& plan, Shape source, std::int64_t threads)
    : prototype_{.blocking = plan.blocking,
                 .grid = plan.grid_for(source),
                 .outputs = plan.outputs,
                 .layout = plan.layout,
                 .chunks = plan.chunks,
                 .pretransformed = plan.pretransformed,
                 .filters_plane = plan.filters_plane()},
      threads_(threads),
      panels_(plan.panels),
      tiles_(count_tiles(source, prototype_.grid.side)) {
  choose_items(plan);
  lay_out(plan);
}

std::int64_t WinogradSplit::unit_for(std::int64_t blocks) const {
  // Whole groups are quicker, but a thread with only one block cannot make up for an uneven split.
  return blocks <= threads_ ? 2 : prototype_.blocking.rows;
}

std::int64_t WinogradSplit::max_tiles_for(std::int64_t blocks) const {
  return ceil_div(ceil_div(tiles_, unit_for(blocks)), blocks) * unit_for(blocks);
}

bool WinogradSplit::can_share(std::int64_t blocks, std::int64_t parts) const {
  return parts > 1 && blocks * parts <= threads_;
}

void WinogradSplit::choose_items(const WinogradPlan& plan) {
  const std::int64_t groups = ceil_div(tiles_, plan.blocking.rows);
  const std::int64_t fewest = ceil_div(groups, ceil_div(plan.blocking.tiles, plan.blocking.rows));
  // Each block reads the filters again, and each part may transform the tiles again.
  std::int64_t least_cost = INT64_MAX;
  for (std::int64_t parts = 1; parts <= std::min(panels_, threads_); ++parts) {
    for (std::int64_t blocks = fewest; blocks < fewest + threads_ && blocks <= groups; ++blocks) {
      const std::int64_t outputs = ceil_div(panels_, parts) * plan.layout.width;
      const std::int64_t transforms =
          can_share(blocks, parts) ? ceil_div(transform_cost, parts) : transform_cost;
      const std::int64_t cost =
          ceil_div(blocks * parts, threads_) *
          (max_tiles_for(blocks) * (outputs + transforms) + outputs * WinogradPlan::filters_cost);
      if (cost >= least_cost) continue;
      least_cost = cost;
      blocks_ = blocks;
      parts_ = parts;
    }
  }
}

void WinogradSplit::lay_out(const WinogradPlan& plan) {
  const simd::Grid grid = prototype_.grid;
  const std::int64_t part = ceil_div(panels_, parts_) * plan.layout.width;
  const std::int64_t outputs = round_up(std::min(plan.blocking.outputs, part), line_floats);
  const std::int64_t groups = ceil_div(max_tiles_for(blocks_), plan.blocking.rows);
  prototype_.in_place = !shares_tiles() && plan.pretransformed && plan.blocking.outputs >= part;
  const std::int64_t depth = plan.layout.depth();
  const auto planes_of = [&](std::int64_t channels) {
    const std::int64_t group = plan.blocking.rows * channels;
    return simd::Planes{nullptr, pad_to_odd_lines(groups * group), group,
                        plan.blocking.rows * depth};
  };
  prototype_.products =
      planes_of(prototype_.in_place ? std::max(plan.chunks * depth, outputs) : outputs);
  prototype_.transformed = prototype_.in_place ? prototype_.products : planes_of(depth);
  const int last = grid.points() - 1;
  tiles_floats_ = (prototype_.plane_index(last, last) + 1) * prototype_.transformed.plane;
  if (!prototype_.in_place) {
    // A chunk's planes are adjacent, so that they spread over the cache's sets.
    prototype_.transformed.chunk = tiles_floats_;
    tiles_floats_ *= prototype_.chunks;
  }

  steps_ = tiles_floats_;
  const std::int64_t int16_positions = plan.layout.is_int16() ? grid.points() * grid.points() : 0;
  prototype_.steps_plane = pad_to_odd_lines(groups * plan.blocking.rows);
  tiles_floats_ += plan.chunks * int16_positions * prototype_.steps_plane;

  sums_ = round_up(4 * plan.outputs, line_floats);
  columns_ = sums_ + 3 * outputs;
  unrounded_ = columns_ + 2 * plan.inputs * grid.points();
  filter_buffers_ = unrounded_ + int16_positions * plan.layout.chunk;
  products_ =
      filter_buffers_ + (plan.pretransformed ? 0 : 2 * prototype_.filters_plane * grid.products());
  transformed_ =
      products_ + (prototype_.in_place ? 1 : grid.positions()) * prototype_.products.plane;
  thread_floats_ = transformed_ + (shares_tiles() ? 0 : tiles_floats_);
}

std::int64_t WinogradSplit::scratch_floats() const {
  return threads_ * thread_floats_ + (shares_tiles() ? blocks_ * tiles_floats_ : 0);
}

double WinogradSplit::imbalance() const {
  std::vector<std::int64_t> loads(threads_);
  for (std::int64_t item = 0; item < items(); ++item) {
    const simd::WinogradBlock block = with_item_range(prototype_, item);
    *std::ranges::min_element(loads) +=
        block.padded_tiles() * (block.panels.end - block.panels.first);
  }
  return static_cast<double>(std::ranges::max(loads) * threads_) /
         static_cast<double>(tiles_ * panels_);
}

simd::WinogradBlock WinogradSplit::thread_block(float* scratch, std::int64_t thread) const {
  float* const base = scratch + thread * thread_floats_;
  simd::WinogradBlock block = prototype_;
  block.moments = reinterpret_cast<double*>(base);
  block.sums = base + sums_;
  block.shared_columns = base + columns_;
  block.unrounded = base + unrounded_;
  block.filter_buffers = base + filter_buffers_;
  block.products.start = base + products_;
  block.transformed.start =
      shares_tiles() ? scratch + threads_ * thread_floats_ : base + transformed_;
  return block;
}

simd::WinogradBlock WinogradSplit::with_item_range(simd::WinogradBlock block,
                                                   std::int64_t item) const {
  const std::int64_t unit = unit_for(blocks_);
  const auto start_of = [&](std::int64_t number) {
    return std::min(number * ceil_div(tiles_, unit) / blocks_ * unit, tiles_);
  };
  block.first_tile = start_of(item / parts_);
  block.tiles = start_of(item / parts_ + 1) - block.first_tile;
  block.panels = {item % parts_ * panels_ / parts_, (item % parts_ + 1) * panels_ / parts_};
  return block;
}

simd::WinogradBlock WinogradSplit::block_for_item(simd::WinogradBlock block,
                                                  std::int64_t item) const {
  if (shares_tiles()) block.transformed.start += item / parts_ * tiles_floats_;
  block.steps = block.transformed.start + steps_;
  return with_item_range(block, item);
}

}  // namespace kernels::cpu
