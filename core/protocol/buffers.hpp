// The memory that the runner and its workers share.
//
//   | call count | guard | slot 0: input, guard, ..., output, guard | slot 1: ... |
//
// Each tensor starts on a 256-byte boundary. Its guard runs from its last byte to the next tensor.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "core/base/descriptor.hpp"
#include "core/protocol/descriptions.hpp"

namespace decodebench {

/// The offsets of the tensors. A slot holds the inputs and outputs of one call.
class BufferLayout {
 public:
  static constexpr std::size_t alignment = 256;
  static constexpr std::size_t smallest_guard = 1024;
  /// The size of the header, which holds the call count. The first guard follows it.
  static constexpr std::size_t header_bytes = alignment;

  BufferLayout(std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs, std::size_t slots);

  [[nodiscard]] const std::vector<TensorSpec>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<TensorSpec>& outputs() const { return outputs_; }
  [[nodiscard]] std::size_t slots() const { return slots_; }

  [[nodiscard]] std::size_t input_offset(std::size_t slot, std::size_t index) const {
    return end_of(slot) + offsets_[index];
  }
  [[nodiscard]] std::size_t output_offset(std::size_t slot, std::size_t index) const {
    return input_offset(slot, inputs_.size() + index);
  }
  /// The size of the header, the first guard and the first `slots` slots.
  [[nodiscard]] std::size_t end_of(std::size_t slots) const {
    return header_bytes + smallest_guard + slots * offsets_.back();
  }
  [[nodiscard]] std::size_t bytes() const { return end_of(slots_); }

 private:
  std::vector<TensorSpec> inputs_;
  std::vector<TensorSpec> outputs_;
  std::size_t slots_;
  std::vector<std::size_t> offsets_;  // within a slot; the last is the slot's size
};

class SharedBuffers {
 public:
  /// Creates zeroed memory. Throws a Failure if the machine has too little.
  explicit SharedBuffers(BufferLayout layout);
  /// Maps memory that another process has created.
  SharedBuffers(BufferLayout layout, Descriptor memory);
  /// Adds a copy of the buffers to the same file, for variants whose calls overlap. `first` is copy
  /// 0, and the others must be made in order.
  SharedBuffers(const SharedBuffers& first, std::size_t copy);
  SharedBuffers(const SharedBuffers&) = delete;
  SharedBuffers& operator=(const SharedBuffers&) = delete;
  ~SharedBuffers();

  /// Whether the machine has room for so many copies.
  static bool fits_in_memory(const BufferLayout& layout, std::size_t copies);

  [[nodiscard]] const BufferLayout& layout() const { return layout_; }
  [[nodiscard]] int descriptor() const { return memory_.get(); }
  [[nodiscard]] std::span<std::byte> all() const { return {data_, layout_.bytes()}; }
  [[nodiscard]] std::span<std::byte> input(std::size_t slot, std::size_t index) const {
    return all().subspan(layout_.input_offset(slot, index), layout_.inputs()[index].bytes());
  }
  [[nodiscard]] std::span<std::byte> output(std::size_t slot, std::size_t index) const {
    return all().subspan(layout_.output_offset(slot, index), layout_.outputs()[index].bytes());
  }
  /// Makes every page resident in this process, so that no variant pays for the first touch.
  void prefault() const;
  /// Maps the given copy in place of the current one, at the same addresses.
  void select_copy(std::size_t copy);
  /// Counts the finished calls, so that the runner can tell a long sample from a hung call.
  [[nodiscard]] std::atomic_ref<std::uint64_t> call_count() const {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(data_));
  }

 private:
  [[nodiscard]] off_t offset_of(std::size_t copy) const;
  void grow_file() const;
  void map();

  BufferLayout layout_;
  Descriptor memory_;
  std::size_t copy_ = 0;
  std::byte* data_ = nullptr;
};

}  // namespace decodebench
