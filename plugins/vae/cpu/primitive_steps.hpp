// Wraps oneDNN's primitives as steps of a Program.
#pragma once

#include "kernels/cpu/call.hpp"
#include "vae/cpu/weight_store.hpp"
#include "vae/runtime/program.hpp"

namespace vae::cpu {

Program::Step reorder_step(std::size_t from, const Desc& from_desc, std::size_t to,
                           const Desc& to_desc);

/// Where a convolution's weights come from. The layer must outlive the step.
struct FilterSource {
  WeightStore* store = nullptr;
  const Layer* layer = nullptr;
  std::int64_t phase = 0;
  bool keeps_packed = true;  ///< If false, every run packs the weights again.

  [[nodiscard]] Filter filter() const { return {layer->output, phase}; }
};

Program::Step conv_step(const ConvSpec& spec,
                        const dnnl::convolution_forward::primitive_desc& primitive,
                        const FilterSource& source, PrimitiveCall::ConvBuffers buffers);

}  // namespace vae::cpu
