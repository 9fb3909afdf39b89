#include "kernels/cpu/winograd.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "kernels/cpu/winograd_split.hpp"

namespace kernels::cpu {
namespace {

/// Queues the rows of pixels that a block will touch: with `of_source` those of the source, and
/// otherwise those of the skip or the result.
void prefetch_rows(simd::PrefetchList& prefetches, const simd::WinogradBlock& block,
                   bool of_source) {
  const Winograd::Operands& operands = *block.operands;
  const float* const destination = operands.skip != nullptr ? operands.skip : operands.result;
  const std::int64_t channels = of_source ? operands.frame_channels() : block.outputs;
  const std::int64_t scale = !of_source && block.grid.upsamples ? 2 : 1;
  const std::int64_t side = block.grid.side;
  const std::int64_t halo = of_source ? 1 : 0;
  for (std::int64_t index = 0; index < block.tiles;) {
    const simd::Tile tile(block, index);
    const Extent plane = tile.plane.times(scale);
    const std::int64_t width = std::min(tile.plane.width - tile.left, side * (block.tiles - index));
    for (std::int64_t y = std::max<std::int64_t>(tile.top * scale - halo, 0);
         y < std::min((tile.top + side) * scale + halo, plane.height); ++y) {
      for (std::int64_t tap = 0; tap < (of_source ? operands.taps : 1); ++tap) {
        const float* const image = of_source ? operands.frame(tile.image, tap)
                                             : destination + tile.image * plane.area() * channels;
        prefetches.add(image + (y * plane.width + tile.left * scale) * channels,
                       width * scale * channels);
      }
    }
    index += ceil_div(width, side);
  }
}

/// Multiplies a block's transformed tiles by the filters. It finishes every batch of panels but the
/// last, which it returns. `next` is this thread's next block, if known, and is prefetched.
simd::Panels multiply(const simd::WinogradBlock& block,
                      const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t width = block.blocking.vectors * simd::vector_lanes();
  const auto [start, end] = block.panels;
  simd::PrefetchList prefetches;
  if ((end - start) * width >= block.outputs) prefetch_rows(prefetches, block, false);
  if (next) prefetch_rows(prefetches, *next, true);
  for (std::int64_t first = start;; first += block.blocking.outputs / width) {
    const simd::Panels panels{first, std::min(first + block.blocking.outputs / width, end)};
    simd::multiply_panels(block, panels, prefetches);
    if (panels.end == end) return panels;
    for (std::int64_t tile = 0; tile < block.tiles; ++tile) simd::finish_tile(block, panels, tile);
  }
}

/// Finishes the last panels of `done`, and transforms the tiles of `next`. The two alternate tile
/// by tile, so that each new tile reuses the memory of one that has just been finished.
void finish_and_transform(const std::optional<simd::WinogradBlock>& done, simd::Panels panels,
                          const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t done_tiles = done ? done->tiles : 0;
  const std::int64_t next_tiles = next ? next->padded_tiles() : 0;
  for (std::int64_t tile = 0; tile < std::max(done_tiles, next_tiles); ++tile) {
    if (done && tile < done_tiles) simd::finish_tile(*done, panels, tile);
    if (next && tile < next_tiles) simd::transform_tile(*next, tile, tile > 0);
  }
}

/// One thread's loop, when each thread transforms its own tiles. `taken` counts the claimed items.
void run_with_private_tiles(const WinogradSplit& split, const simd::WinogradBlock& scratch_block,
                            std::atomic<std::int64_t>& taken) {
  const auto take = [&]() -> std::optional<simd::WinogradBlock> {
    const std::int64_t item = taken++;
    return item < split.items() ? std::optional(split.block_for_item(scratch_block, item))
                                : std::nullopt;
  };
  std::optional<simd::WinogradBlock> current = take();
  finish_and_transform(std::nullopt, {}, current);
  while (current) {
    // Except near the end, a thread claims its next item early, so that it can prefetch the pixels.
    const bool early = taken + std::int64_t{2} * omp_get_num_threads() < split.items();
    std::optional<simd::WinogradBlock> next = early ? take() : std::nullopt;
    const simd::Panels last = multiply(*current, next);
    if (!early) next = take();
    finish_and_transform(current, last, next);
    current = next;
  }
}

/// One thread's loop, when threads share transformed tiles. All the region's threads must call it.
void run_with_shared_tiles(const WinogradSplit& split, const simd::WinogradBlock& scratch_block) {
#pragma omp for schedule(static)
  for (std::int64_t item = 0; item < split.items(); ++item) {
    const simd::WinogradBlock block = split.block_for_item(scratch_block, item);
    const std::int64_t part = item % split.parts();
    const std::int64_t first = part * block.padded_tiles() / split.parts();
    for (std::int64_t tile = first; tile < (part + 1) * block.padded_tiles() / split.parts();
         ++tile)
      simd::transform_tile(block, tile, tile > first);
  }
#pragma omp for schedule(static) nowait
  for (std::int64_t item = 0; item < split.items(); ++item) {
    const simd::WinogradBlock block = split.block_for_item(scratch_block, item);
    finish_and_transform(block, multiply(block, std::nullopt), std::nullopt);
  }
}

}  // namespace

Winograd::Winograd(std::span<const float> weight, std::span<const float> bias, Shape typical,
                   bool upsamples, Blocking blocking)
    : plan_(typical, std::ssize(weight) / 9 / typical.channels, upsamples, blocking),
      bias_(bias.begin(), bias.end()) {
  bias_.resize(plan_.panels * plan_.width);
  pack(weight, typical);
}

void Winograd::pack(std::span<const float> weight, Shape typical) {
  const std::int64_t lanes = simd::vector_lanes();
  const simd::Grid grid = plan_.grid_for(typical);
  const std::int64_t chunks = plan_.inputs / plan_.chunk;
  const std::int64_t part = (plan_.pretransformed ? 1 : 9) * plan_.chunk * plan_.width;
  const std::int64_t plane = plan_.filters_plane();
  filters_ = allocate_huge_pages(
      (plan_.pretransformed ? grid.positions() * plane : plan_.panels * chunks * part) *
      sizeof(float));
#pragma omp parallel
  {
    std::vector<float> packed_taps(plan_.pretransformed ? 9 * plan_.chunk * plan_.width : 0);
#pragma omp for schedule(static)
    for (std::int64_t index = 0; index < plan_.panels * chunks; ++index) {
      float* const to = filters_.get() + index * part;
      float* taps = plan_.pretransformed ? packed_taps.data() : to;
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
      for (int row = 0; plan_.pretransformed && row < grid.products(); ++row) {
        simd::transform_filters(grid, packed_taps.data(), row, plan_.chunk * plan_.blocking.vectors,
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
    simd::WinogradBlock block =
        split.thread_block(static_cast<float*>(scratch), omp_get_thread_num());
    block.operands = &operands;
    block.filters = filters_.get();
    block.bias = bias_.data();
    std::fill_n(block.moments, 2 * plan_.outputs, 0.0);
    split.shares_tiles() ? run_with_shared_tiles(split, block)
                         : run_with_private_tiles(split, block, taken);
    if (operands.moments != nullptr) {
#pragma omp critical
      for (std::int64_t i = 0; i < 2 * plan_.outputs; ++i) operands.moments[i] += block.moments[i];
    }
  }
}

}  // namespace kernels::cpu
