#include "kernels/cpu/call.hpp"

namespace kernels::cpu {

void PrimitiveCall::bind_constant(int argument, const Desc& desc, const void* data) {
  arguments_.push_back({argument, memories_.emplace_back(wrap(desc, data)).get()});
}

void PrimitiveCall::bind_slot(int argument, const Desc& desc, std::size_t slot) {
  slots_.emplace_back(memories_.size(), slot);
  bind_constant(argument, desc, nullptr);
}

PrimitiveCall PrimitiveCall::reorder(std::size_t from, const Desc& from_desc, std::size_t to,
                                     const Desc& to_desc) {
  PrimitiveCall call;
  call.primitive_ =
      dnnl::reorder(dnnl::reorder::primitive_desc(engine(), from_desc, engine(), to_desc));
  call.bind_slot(DNNL_ARG_FROM, from_desc, from);
  call.bind_slot(DNNL_ARG_TO, to_desc, to);
  return call;
}

PrimitiveCall PrimitiveCall::conv(const dnnl::convolution_forward::primitive_desc& descriptor,
                                  ConvBuffers buffers, const void* packed_weights,
                                  const std::vector<float>& bias) {
  PrimitiveCall call;
  call.primitive_ = dnnl::convolution_forward(descriptor);
  call.bind_slot(DNNL_ARG_SRC, descriptor.src_desc(), buffers.source);
  call.bind_slot(DNNL_ARG_DST, descriptor.dst_desc(), buffers.result);
  call.bind_slot(DNNL_ARG_SCRATCHPAD, descriptor.scratchpad_desc(), buffers.scratchpad);
  if (packed_weights != nullptr) {
    call.bind_constant(DNNL_ARG_WEIGHTS, descriptor.weights_desc(), packed_weights);
  } else {
    call.bind_slot(DNNL_ARG_WEIGHTS, descriptor.weights_desc(), buffers.weights);
  }
  if (!bias.empty()) call.bind_constant(DNNL_ARG_BIAS, descriptor.bias_desc(), bias.data());
  return call;
}

void PrimitiveCall::run(std::span<void* const> addresses) const {
  for (const auto& [memory, slot] : slots_) memories_[memory].set_data_handle(addresses[slot]);
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream().get(), static_cast<int>(arguments_.size()),
                             arguments_.data()),
      "a oneDNN primitive failed");
  stream().wait();
}

}  // namespace kernels::cpu
