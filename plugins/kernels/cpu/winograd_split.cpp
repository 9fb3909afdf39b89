#include "kernels/cpu/winograd_split.hpp"

#include <algorithm>
#include <vector>

namespace kernels::cpu {
namespace {

using simd::line;

// What a tile's transform costs, in outputs.
constexpr std::int64_t transform_cost = 24;

}  // namespace

WinogradSplit::WinogradSplit(const WinogradPlan& plan, Shape source, std::int64_t threads)
    : sizes_{.blocking = plan.blocking,
             .grid = plan.grid_for(source),
             .outputs = plan.outputs,
             .chunk = plan.chunk,
             .chunks = plan.inputs / plan.chunk,
             .keeps_transformed = plan.keeps_transformed,
             .filters_plane = plan.filters_plane()},
      threads_(threads),
      panels_(plan.panels),
      tiles_(tiles_in(source, sizes_.grid.side)) {
  choose_items(plan);
  lay_out(plan);
}

std::int64_t WinogradSplit::unit_for(std::int64_t blocks) const {
  // Whole groups are quicker, but a thread with one block cannot make up for an uneven cut.
  return blocks <= threads_ ? 2 : sizes_.blocking.rows;
}

std::int64_t WinogradSplit::most_tiles_for(std::int64_t blocks) const {
  return parts_of(parts_of(tiles_, unit_for(blocks)), blocks) * unit_for(blocks);
}

bool WinogradSplit::can_share(std::int64_t blocks, std::int64_t parts) const {
  return parts > 1 && blocks * parts <= threads_;
}

void WinogradSplit::choose_items(const WinogradPlan& plan) {
  const std::int64_t groups = parts_of(tiles_, plan.blocking.rows);
  const std::int64_t fewest = parts_of(groups, parts_of(plan.blocking.tiles, plan.blocking.rows));
  // Each block reads the filters again, and each part may transform the tiles again.
  std::int64_t least = INT64_MAX;
  for (std::int64_t parts = 1; parts <= std::min(panels_, threads_); ++parts) {
    for (std::int64_t blocks = fewest; blocks < fewest + threads_ && blocks <= groups; ++blocks) {
      const std::int64_t outputs = parts_of(panels_, parts) * plan.width;
      const std::int64_t transforms =
          can_share(blocks, parts) ? parts_of(transform_cost, parts) : transform_cost;
      const std::int64_t cost =
          parts_of(blocks * parts, threads_) *
          (most_tiles_for(blocks) * (outputs + transforms) + outputs * WinogradPlan::filters_cost);
      if (cost >= least) continue;
      least = cost;
      blocks_ = blocks;
      parts_ = parts;
    }
  }
}

void WinogradSplit::lay_out(const WinogradPlan& plan) {
  const simd::Grid grid = sizes_.grid;
  const std::int64_t part = parts_of(panels_, parts_) * plan.width;
  const std::int64_t outputs = round_up(std::min(plan.blocking.outputs, part), line);
  const std::int64_t groups = parts_of(most_tiles_for(blocks_), plan.blocking.rows);
  sizes_.in_place = !shares_tiles() && plan.keeps_transformed && plan.blocking.outputs >= part;
  const auto planes_of = [&](std::int64_t channels) {
    const std::int64_t group = plan.blocking.rows * channels;
    return simd::Planes{nullptr, spread(groups * group), group, plan.blocking.rows * plan.chunk};
  };
  sizes_.products = planes_of(sizes_.in_place ? std::max(plan.inputs, outputs) : outputs);
  sizes_.transformed = sizes_.in_place ? sizes_.products : planes_of(plan.chunk);
  const int last = grid.points() - 1;
  tiles_floats_ = (sizes_.plane_of(last, last) + 1) * sizes_.transformed.plane;
  if (!sizes_.in_place) {
    // All of a chunk's planes lie together, so that they spread over the cache's sets.
    sizes_.transformed.chunk = tiles_floats_;
    tiles_floats_ *= sizes_.chunks;
  }

  sums_ = round_up(4 * plan.outputs, line);
  columns_ = sums_ + 3 * outputs;
  fresh_filters_ = columns_ + 2 * plan.inputs * grid.points();
  products_ =
      fresh_filters_ + (plan.keeps_transformed ? 0 : 2 * sizes_.filters_plane * grid.products());
  transformed_ = products_ + (sizes_.in_place ? 1 : grid.positions()) * sizes_.products.plane;
  floats_ = transformed_ + (shares_tiles() ? 0 : tiles_floats_);
}

std::int64_t WinogradSplit::scratch_floats() const {
  return threads_ * floats_ + (shares_tiles() ? blocks_ * tiles_floats_ : 0);
}

double WinogradSplit::imbalance() const {
  std::vector<std::int64_t> loads(threads_);
  for (std::int64_t item = 0; item < items(); ++item) {
    const simd::WinogradBlock block = cut(sizes_, item);
    *std::ranges::min_element(loads) +=
        block.even_tiles() * (block.panels.end - block.panels.first);
  }
  return static_cast<double>(std::ranges::max(loads) * threads_) /
         static_cast<double>(tiles_ * panels_);
}

simd::WinogradBlock WinogradSplit::block_in(float* scratch, std::int64_t thread) const {
  float* const own = scratch + thread * floats_;
  simd::WinogradBlock block = sizes_;
  block.moments = reinterpret_cast<double*>(own);
  block.sums = own + sums_;
  block.columns = own + columns_;
  block.fresh_filters = own + fresh_filters_;
  block.products.start = own + products_;
  block.transformed.start = shares_tiles() ? scratch + threads_ * floats_ : own + transformed_;
  return block;
}

simd::WinogradBlock WinogradSplit::cut(simd::WinogradBlock block, std::int64_t item) const {
  const std::int64_t unit = unit_for(blocks_);
  const auto start_of = [&](std::int64_t number) {
    return std::min(number * parts_of(tiles_, unit) / blocks_ * unit, tiles_);
  };
  block.first_tile = start_of(item / parts_);
  block.tiles = start_of(item / parts_ + 1) - block.first_tile;
  block.panels = {item % parts_ * panels_ / parts_, (item % parts_ + 1) * panels_ / parts_};
  return block;
}

simd::WinogradBlock WinogradSplit::placed(simd::WinogradBlock block, std::int64_t item) const {
  if (shares_tiles()) block.transformed.start += item / parts_ * tiles_floats_;
  return cut(block, item);
}

}  // namespace kernels::cpu
