// Runs a Winograd layer a block of tiles at a time: it transforms the tiles, multiplies them by the
// filters, and transforms the products back.
//
// A block's tiles do not fit in a core's own cache, so the transforms move them through the shared
// one. Prefetching that traffic during the products only slows the products by as much. The stores
// are ordinary ones, since on many cores non-temporal stores would send every tile to main memory.
#include "kernels/cpu/winograd.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "kernels/cpu/winograd_int16.hpp"
#include "kernels/cpu/winograd_split.hpp"

namespace kernels::cpu {
namespace {

/// Queues the rows of source pixels that a block will read.
void prefetch_rows(simd::PrefetchList& prefetches, const simd::WinogradBlock& block) {
  const Winograd::Operands& operands = *block.operands;
  const std::int64_t channels = operands.frame_channels();
  const std::int64_t side = block.grid.side;
  for (std::int64_t index = 0; index < block.tiles;) {
    const simd::Tile tile(block, index);
    const Extent plane = tile.plane;
    const std::int64_t width = std::min(plane.width - tile.left, side * (block.tiles - index));
    for (std::int64_t y = std::max<std::int64_t>(tile.top - 1, 0);
         y < std::min(tile.top + side + 1, plane.height); ++y) {
      for (std::int64_t tap = 0; tap < operands.taps; ++tap) {
        prefetches.add(operands.frame(tile.image, tap) + (y * plane.width + tile.left) * channels,
                       width * channels);
      }
    }
    index += ceil_div(width, side);
  }
}

/// Multiplies a block's transformed tiles by the filters. It finishes every batch of panels but the
/// last, which it returns. `next` is this thread's next block, if known, and is prefetched.
simd::Panels multiply(const simd::WinogradBlock& block,
                      const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t width = block.layout.width;
  const auto [start, end] = block.panels;
  simd::PrefetchList prefetches;
  if (next) prefetch_rows(prefetches, *next);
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

/// Copies the taps of one chunk of one panel to [input][vector][tap][lane]. `part` counts the
/// chunks of every panel.
void gather_taps(const WinogradPlan& plan, std::span<const float> weight, std::int64_t part,
                 float* taps) {
  const std::int64_t lanes = simd::vector_lanes();
  const std::int64_t vectors = plan.blocking.vectors;
  for (std::int64_t vector = 0; vector < plan.layout.chunk * vectors; ++vector, taps += 9 * lanes) {
    const std::int64_t input = part % plan.chunks * plan.layout.chunk + vector / vectors;
    const std::int64_t first = part / plan.chunks * plan.layout.width + vector % vectors * lanes;
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      const std::int64_t from = ((first + lane) * plan.inputs + input) * 9;
      for (std::int64_t tap = 0; tap < 9; ++tap)
        taps[tap * lanes + lane] = first + lane < plan.outputs ? weight[from + tap] : 0;
    }
  }
}

}  // namespace

Winograd::Winograd(std::span<const float> weight, std::span<const float> bias, Shape typical,
                   bool upsamples, Blocking blocking)
    : plan_(typical, std::ssize(weight) / 9 / typical.channels, upsamples, blocking),
      bias_(bias.begin(), bias.end()) {
  bias_.resize(plan_.panels * plan_.layout.width);
  pack(weight, typical);
}

void Winograd::pack(std::span<const float> weight, Shape typical) {
  const simd::FilterLayout layout = plan_.layout;
  const simd::Grid grid = plan_.grid_for(typical);
  const std::int64_t parts = plan_.panels * plan_.chunks;
  const std::int64_t taps_size = layout.taps_size(grid);
  const std::int64_t plane = plan_.filters_plane();
  filters_ = allocate_huge_pages(
      (plan_.pretransformed ? grid.positions() * plane : parts * taps_size) * sizeof(float));
#pragma omp parallel
  {
    std::vector<float> unrounded(layout.is_int16() ? 9 * layout.chunk * layout.width : 0);
    std::vector<float> untransformed(plan_.pretransformed ? taps_size : 0);
#pragma omp for schedule(static)
    for (std::int64_t part = 0; part < parts; ++part) {
      float* const taps =
          plan_.pretransformed ? untransformed.data() : filters_.get() + part * taps_size;
      gather_taps(plan_, weight, part, layout.is_int16() ? unrounded.data() : taps);
      if (layout.is_int16()) simd::round_taps(grid, layout, unrounded.data(), taps);
      for (int row = 0; plan_.pretransformed && row < grid.products(); ++row) {
        simd::transform_filters(
            grid, layout, taps, row,
            filters_.get() + part * layout.transformed_size() + plane * row * grid.products(),
            plane);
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
