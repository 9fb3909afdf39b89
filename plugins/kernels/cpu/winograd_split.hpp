// How a Winograd layer's work on one source is dealt out, and each thread's scratch. An item of
// work is one block of tiles, for one part of the outputs.
#pragma once

#include "kernels/cpu/winograd_block.hpp"

namespace kernels::cpu {

class WinogradSplit {
 public:
  WinogradSplit(const WinogradPlan& plan, Shape source, std::int64_t threads);

  [[nodiscard]] std::int64_t items() const { return blocks_ * parts_; }
  [[nodiscard]] std::int64_t parts() const { return parts_; }
  /// Whether no thread has more than one item, and those of a block transform its tiles together.
  [[nodiscard]] bool shares_tiles() const { return can_share(blocks_, parts_); }
  [[nodiscard]] std::int64_t scratch_floats() const;
  /// The busiest thread's products over the mean, if all threads are equally fast.
  [[nodiscard]] double imbalance() const;

  /// A block with its sizes and one thread's scratch. It lacks its operands, filters and bias.
  [[nodiscard]] simd::WinogradBlock thread_block(float* scratch, std::int64_t thread) const;
  [[nodiscard]] simd::WinogradBlock block_for_item(simd::WinogradBlock block,
                                                   std::int64_t item) const;

 private:
  /// Blocks are cut between multiples of this many tiles.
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
  // Offsets in floats. The moments come first, and shared tiles follow the last thread's scratch.
  std::int64_t sums_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t filter_buffers_ = 0;
  std::int64_t products_ = 0;
  std::int64_t transformed_ = 0;
  std::int64_t thread_floats_ = 0;
  std::int64_t tiles_floats_ = 0;
};

}  // namespace kernels::cpu
