#include "kernels/cpu/winograd.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "kernels/cpu/winograd_split.hpp"

namespace kernels::cpu {
namespace {

/// The rows of pixels that a block reads from the source, or else those that it reads or writes as
/// it ends.
void add_rows(simd::Errands& errands, const simd::WinogradBlock& block, bool of_source) {
  const Winograd::Operands& given = *block.operands;
  const float* const ending = given.skip != nullptr ? given.skip : given.result;
  const std::int64_t channels = of_source ? given.shape.channels : block.outputs;
  const std::int64_t scale = !of_source && block.grid.upsamples ? 2 : 1;
  const std::int64_t side = block.grid.side;
  const std::int64_t halo = of_source ? 1 : 0;
  for (std::int64_t number = 0; number < block.tiles;) {
    const simd::Tile tile(block, number);
    const Extent plane = tile.plane.times(scale);
    const std::int64_t width =
        std::min(tile.plane.width - tile.left, side * (block.tiles - number));
    for (std::int64_t y = std::max<std::int64_t>(tile.top * scale - halo, 0);
         y < std::min((tile.top + side) * scale + halo, plane.height); ++y) {
      const std::int64_t pixel = (tile.image * plane.height + y) * plane.width + tile.left * scale;
      errands.add((of_source ? given.source : ending) + pixel * channels, width * scale * channels);
    }
    number += parts_of(width, side);
  }
}

/// The products of a block whose tiles are transformed. It finishes all panels but the last few,
/// and returns those. `next` is the block that this thread takes afterwards, if that is known.
simd::Panels multiply(const simd::WinogradBlock& block,
                      const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t width = block.blocking.vectors * simd::useful_lanes();
  const auto [start, end] = block.panels;
  simd::Errands errands;
  if ((end - start) * width >= block.outputs) add_rows(errands, block, false);
  if (next) add_rows(errands, *next, true);
  for (std::int64_t first = start;; first += block.blocking.outputs / width) {
    const simd::Panels panels{first, std::min(first + block.blocking.outputs / width, end)};
    simd::multiply_panels(block, panels, errands);
    if (panels.end == end) return panels;
    for (std::int64_t tile = 0; tile < block.tiles; ++tile) simd::finish_tile(block, panels, tile);
  }
}

/// Finishes a block's last panels. Each tile of the next block takes the place of one that is done.
void turn_over(const std::optional<simd::WinogradBlock>& done, simd::Panels panels,
               const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t leaving = done ? done->tiles : 0;
  const std::int64_t coming = next ? next->even_tiles() : 0;
  for (std::int64_t tile = 0; tile < std::max(leaving, coming); ++tile) {
    if (done && tile < leaving) simd::finish_tile(*done, panels, tile);
    if (next && tile < coming) simd::transform_tile(*next, tile, tile > 0);
  }
}

/// One thread's part. Threads take items as they come, and count them in `taken`.
void work_alone(const WinogradSplit& split, const simd::WinogradBlock& own,
                std::atomic<std::int64_t>& taken) {
  const auto take = [&]() -> std::optional<simd::WinogradBlock> {
    const std::int64_t item = taken++;
    return item < split.items() ? std::optional(split.placed(own, item)) : std::nullopt;
  };
  std::optional<simd::WinogradBlock> current = take();
  turn_over(std::nullopt, {}, current);
  while (current) {
    // Until near the end, a thread takes its next item early, so that it can fetch its pixels.
    const bool early = taken + std::int64_t{2} * omp_get_num_threads() < split.items();
    std::optional<simd::WinogradBlock> next = early ? take() : std::nullopt;
    const simd::Panels last = multiply(*current, next);
    if (!early) next = take();
    turn_over(current, last, next);
    current = next;
  }
}

/// One thread's part, where the tiles are shared. All the threads of the region call it.
void work_together(const WinogradSplit& split, const simd::WinogradBlock& own) {
#pragma omp for schedule(static)
  for (std::int64_t item = 0; item < split.items(); ++item) {
    const simd::WinogradBlock block = split.placed(own, item);
    const std::int64_t part = item % split.parts();
    const std::int64_t first = part * block.even_tiles() / split.parts();
    for (std::int64_t tile = first; tile < (part + 1) * block.even_tiles() / split.parts(); ++tile)
      simd::transform_tile(block, tile, tile > first);
  }
#pragma omp for schedule(static) nowait
  for (std::int64_t item = 0; item < split.items(); ++item) {
    const simd::WinogradBlock block = split.placed(own, item);
    turn_over(block, multiply(block, std::nullopt), std::nullopt);
  }
}

}  // namespace

Winograd::Winograd(std::span<const float> weight, std::span<const float> bias, Shape usual,
                   bool upsamples, Blocking blocking)
    : plan_(usual, std::ssize(weight) / 9 / usual.channels, upsamples, blocking),
      bias_(bias.begin(), bias.end()) {
  bias_.resize(plan_.panels * plan_.width);
  pack(weight, usual);
}

void Winograd::pack(std::span<const float> weight, Shape usual) {
  const std::int64_t lanes = simd::useful_lanes();
  const simd::Grid grid = plan_.grid_for(usual);
  const std::int64_t chunks = plan_.inputs / plan_.chunk;
  const std::int64_t part = (plan_.keeps_transformed ? 1 : 9) * plan_.chunk * plan_.width;
  const std::int64_t plane = plan_.filters_plane();
  filters_ = allocate_lasting(
      (plan_.keeps_transformed ? grid.positions() * plane : plan_.panels * chunks * part) *
      sizeof(float));
#pragma omp parallel
  {
    std::vector<float> spare(plan_.keeps_transformed ? 9 * plan_.chunk * plan_.width : 0);
#pragma omp for schedule(static)
    for (std::int64_t index = 0; index < plan_.panels * chunks; ++index) {
      float* const to = filters_.get() + index * part;
      float* taps = plan_.keeps_transformed ? spare.data() : to;
      for (std::int64_t vector = 0; vector < plan_.chunk * plan_.blocking.vectors; ++vector) {
        const std::int64_t input = index % chunks * plan_.chunk + vector / plan_.blocking.vectors;
        const std::int64_t first =
            index / chunks * plan_.width + vector % plan_.blocking.vectors * lanes;
        for (std::int64_t lane = 0; lane < lanes; ++lane) {
          const std::int64_t from = ((first + lane) * plan_.inputs + input) * 9;
          for (std::int64_t tap = 0; tap < 9; ++tap)
            taps[tap * lanes + lane] = first + lane < plan_.outputs ? weight[from + tap] : 0;
        }
        taps += 9 * lanes;
      }
      for (int row = 0; plan_.keeps_transformed && row < grid.products(); ++row) {
        simd::transform_filters(grid, spare.data(), row, plan_.chunk * plan_.blocking.vectors,
                                to + plane * row * grid.products(), plane);
      }
    }
  }
}

std::size_t Winograd::scratch_bytes(Shape source) const {
  return WinogradSplit(plan_, source, omp_get_max_threads()).scratch_floats() * sizeof(float);
}

double Winograd::imbalance(Shape source) const {
  return WinogradSplit(plan_, source, omp_get_max_threads()).imbalance();
}

void Winograd::run(const Operands& operands, void* scratch) const {
  const WinogradSplit split(plan_, operands.shape, omp_get_max_threads());
  if (operands.moments != nullptr) std::fill_n(operands.moments, 2 * plan_.outputs, 0.0);
  std::atomic<std::int64_t> taken = 0;
#pragma omp parallel
  {
    simd::WinogradBlock block = split.block_in(static_cast<float*>(scratch), omp_get_thread_num());
    block.operands = &operands;
    block.filters = filters_.get();
    block.bias = bias_.data();
    std::fill_n(block.moments, 2 * plan_.outputs, 0.0);
    split.shares_tiles() ? work_together(split, block) : work_alone(split, block, taken);
    if (operands.moments != nullptr) {
#pragma omp critical
      for (std::int64_t i = 0; i < 2 * plan_.outputs; ++i) operands.moments[i] += block.moments[i];
    }
  }
}

}  // namespace kernels::cpu
