// A oneDNN primitive that is set up once and called many times.
#pragma once

#include <span>

#include "kernels/cpu/onednn.hpp"

namespace kernels::cpu {

/// A primitive whose arguments are built in advance. Buffers are named by slots, which index the
/// addresses given to `run`, so a call only has to set those addresses.
class PrimitiveCall {
 public:
  PrimitiveCall() = default;
  static PrimitiveCall reorder(std::size_t from, const Desc& from_desc, std::size_t to,
                               const Desc& to_desc);

  struct ConvBuffers {
    std::size_t source;
    std::size_t result;
    std::size_t scratchpad;
    std::size_t weights;
  };
  /// `packed_weights`, unless null, replaces `buffers.weights`. `bias` must outlive this object.
  static PrimitiveCall conv(const dnnl::convolution_forward::primitive_desc& descriptor,
                            ConvBuffers buffers, const void* packed_weights,
                            const std::vector<float>& bias);

  void run(std::span<void* const> addresses) const;

 private:
  void bind_constant(int argument, const Desc& desc, const void* data);
  void bind_slot(int argument, const Desc& desc, std::size_t slot);

  dnnl::primitive primitive_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
  /// For each buffer, its index in `memories_` and its slot.
  std::vector<std::pair<std::size_t, std::size_t>> slots_;
};

}  // namespace kernels::cpu
