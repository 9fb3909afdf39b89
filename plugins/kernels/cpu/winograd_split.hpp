// Divides a Winograd layer's work on one source among threads, and lays out their scratch memory. A
// work item is one block of tiles, for one part of the output channels.
#pragma once

#include "kernels/cpu/winograd_block.hpp"

namespace kernels::cpu {

class WinogradSplit {
 public:
  WinogradSplit(const WinogradPlan& plan, Shape source, std::int64_t threads);

  [[nodiscard]] std::int64_t items() const { return blocks_ * parts_; }
  [[nodiscard]] std::int64_t parts() const { return parts_; }
  /// Whether a block's threads transform its tiles together. Each then has at most one item.
  [[nodiscard]] bool shares_tiles() const { return can_share(blocks_, parts_); }
  [[nodiscard]] std::int64_t scratch_floats() const;
  /// The busiest thread's work divided by the mean, assuming that all threads are equally fast.
  [[nodiscard]] double imbalance() const;

  /// Returns a block with one thread's scratch. The caller sets its operands, filters and bias.
  [[nodiscard]] simd::WinogradBlock thread_block(float* scratch, std::int64_t thread) const;
  [[nodiscard]] simd::WinogradBlock block_for_item(simd::WinogradBlock block,
                                                   std::int64_t item) const;

 private:
  /// Block boundaries fall on multiples of this many tiles.
  [[nodiscard]] std::int64_t unit_for(std::int64_t blocks) const;
  [[nodiscard]] std::int64_t max_tiles_for(std::int64_t blocks) const;
  [[nodiscard]] bool can_share(std::int64_t blocks, std::int64_t parts) const;
  [[nodiscard]] simd::WinogradBlock with_item_range(simd::WinogradBlock block,
                                                    std::int64_t item) const;
  void choose_items(const WinogradPlan& plan);
  void lay_out(const WinogradPlan& plan);

  simd::WinogradBlock prototype_;
  std::int64_t threads_;
  std::int64_t panels_;
  std::int64_t tiles_;
  std::int64_t blocks_ = 0;
  std::int64_t parts_ = 0;
  // Offsets into a thread's scratch, in floats. The moments come first. Shared tiles follow the
  // last thread's scratch.
  std::int64_t sums_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t unrounded_ = 0;
  std::int64_t filter_buffers_ = 0;
  std::int64_t products_ = 0;
  std::int64_t transformed_ = 0;
  std::int64_t thread_floats_ = 0;
  std::int64_t tiles_floats_ = 0;
  std::int64_t steps_ = 0;  // This is an offset into a block's tiles.
};

}  // namespace kernels::cpu
