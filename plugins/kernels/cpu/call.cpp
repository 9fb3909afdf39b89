#include "kernels/cpu/call.hpp"

namespace kernels::cpu {

void PrimitiveCall::constant(int role, const Desc& desc, const void* data) {
  arguments_.push_back({role, memories_.emplace_back(wrap(desc, data)).get()});
}

void PrimitiveCall::buffer(int role, const Desc& desc, std::size_t number) {
  moving_.emplace_back(memories_.size(), number);
  constant(role, desc, nullptr);
}

PrimitiveCall PrimitiveCall::reorder(std::size_t from, const Desc& from_desc, std::size_t to,
                                     const Desc& to_desc) {
  PrimitiveCall call;
  call.primitive_ =
      dnnl::reorder(dnnl::reorder::primitive_desc(engine(), from_desc, engine(), to_desc));
  call.buffer(DNNL_ARG_FROM, from_desc, from);
  call.buffer(DNNL_ARG_TO, to_desc, to);
  return call;
}

PrimitiveCall PrimitiveCall::conv(const dnnl::convolution_forward::primitive_desc& described,
                                  ConvBuffers buffers, const void* kept_weights,
                                  const std::vector<float>& bias) {
  PrimitiveCall call;
  call.primitive_ = dnnl::convolution_forward(described);
  call.buffer(DNNL_ARG_SRC, described.src_desc(), buffers.source);
  call.buffer(DNNL_ARG_DST, described.dst_desc(), buffers.result);
  call.buffer(DNNL_ARG_SCRATCHPAD, described.scratchpad_desc(), buffers.scratchpad);
  if (kept_weights != nullptr) {
    call.constant(DNNL_ARG_WEIGHTS, described.weights_desc(), kept_weights);
  } else {
    call.buffer(DNNL_ARG_WEIGHTS, described.weights_desc(), buffers.weights);
  }
  if (!bias.empty()) call.constant(DNNL_ARG_BIAS, described.bias_desc(), bias.data());
  return call;
}

void PrimitiveCall::run(std::span<void* const> addresses) const {
  for (const auto& [memory, number] : moving_) memories_[memory].set_data_handle(addresses[number]);
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream().get(), static_cast<int>(arguments_.size()),
                             arguments_.data()),
      "a oneDNN primitive failed");
  stream().wait();
}

}  // namespace kernels::cpu
