// Converts the host's values to the C structs of the plugin ABI. Each Raw class owns the arrays
// that its struct points to, so it can be moved but not copied.
#pragma once

#include <decodebench/plugin.h>

#include <span>
#include <vector>

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"

namespace decodebench::worker {

class RawArguments {
 public:
  explicit RawArguments(Arguments arguments);
  RawArguments(RawArguments&&) = default;

  [[nodiscard]] dcb_arguments get() const { return {items_.data(), items_.size()}; }

 private:
  Values values_;
  std::vector<dcb_argument> items_;
};

/// The device that holds a set of tensors.
struct Placement {
  std::int32_t device_type = DCB_DEVICE_CPU;
  std::int32_t device_index = 0;
};

class RawTensors {
 public:
  /// `addresses` has an entry for each tensor, or is empty to describe only the shapes.
  RawTensors(std::vector<TensorSpec> specs, std::span<std::byte* const> addresses,
             Placement placement);
  RawTensors(RawTensors&&) = default;

  [[nodiscard]] const dcb_tensors& get() const { return raw_; }

 private:
  std::vector<TensorSpec> specs_;
  std::vector<std::vector<std::int64_t>> strides_;
  std::vector<const char*> names_;
  std::vector<dcb_tensor> items_;
  dcb_tensors raw_{};
};

class RawJob {
 public:
  RawJob(const protocol::OpenVariant& request, const BufferLayout& layout, Placement placement,
         void* stream);

  [[nodiscard]] const dcb_job& get() const { return raw_; }

 private:
  RawArguments parameters_;
  RawArguments options_;
  RawArguments settings_;
  RawTensors inputs_;
  RawTensors outputs_;
  dcb_job raw_;
};

struct RawSlot {
  RawTensors inputs;
  RawTensors outputs;
};

/// Describes the tensors of every slot, for buffers that start at `base`.
std::vector<RawSlot> raw_slots(const BufferLayout& layout, std::byte* base, Placement placement);

}  // namespace decodebench::worker
