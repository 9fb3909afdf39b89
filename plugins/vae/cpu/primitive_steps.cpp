#include "vae/cpu/primitive_steps.hpp"

#include <memory>

namespace vae::cpu {
namespace {

/// A primitive with its arguments made once, so that a call only sets addresses.
class Call {
 public:
  void set(dnnl::primitive primitive) { primitive_ = std::move(primitive); }

  void constant(int role, const Desc& desc, const float* data) {
    arguments_.push_back({role, memories_.emplace_back(wrap(desc, data)).get()});
  }
  void buffer(int role, const Desc& desc, std::size_t number) {
    moving_.emplace_back(memories_.size(), number);
    constant(role, desc, nullptr);
  }

  void run(Program::Addresses addresses) const {
    for (const auto& [memory, number] : moving_)
      memories_[memory].set_data_handle(addresses[number]);
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive_.get(), stream().get(),
                               static_cast<int>(arguments_.size()), arguments_.data()),
        "a oneDNN primitive failed");
    stream().wait();
  }

 private:
  dnnl::primitive primitive_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
  std::vector<std::pair<std::size_t, std::size_t>> moving_;
};

template <class Setup>
Program::Step step_of(const char* kind, const std::vector<std::size_t>& buffers,
                      const Setup& setup) {
  auto call = std::make_shared<Call>();
  return {.kind = kind,
          .buffers = buffers,
          .run = [call](Program::Addresses addresses) { call->run(addresses); },
          .prepare = [call, setup] { setup(*call); }};
}

}  // namespace

Program::Step reorder_step(std::size_t from, const Desc& from_desc, std::size_t to,
                           const Desc& to_desc) {
  return step_of("reorder", {from, to}, [=](Call& call) {
    call.set(dnnl::reorder(dnnl::reorder::primitive_desc(engine(), from_desc, engine(), to_desc)));
    call.buffer(DNNL_ARG_FROM, from_desc, from);
    call.buffer(DNNL_ARG_TO, to_desc, to);
  });
}

Program::Step conv_step(const ConvSpec& spec,
                        const dnnl::convolution_forward::primitive_desc& described,
                        WeightCache& cache, Filter filter, ConvBuffers buffers) {
  const auto setup = [=, &cache](Call& call) {
    call.set(dnnl::convolution_forward(described));
    call.buffer(DNNL_ARG_SRC, described.src_desc(), buffers.source);
    call.buffer(DNNL_ARG_DST, described.dst_desc(), buffers.result);
    call.buffer(DNNL_ARG_SCRATCHPAD, described.scratchpad_desc(), buffers.scratchpad);
    call.constant(DNNL_ARG_WEIGHTS, described.weights_desc(),
                  cache.packed(filter, spec.weights(Tag::oihw), described.weights_desc()));
    if (spec.bias) call.constant(DNNL_ARG_BIAS, spec.biases(), filter.layer->bias.data());
  };
  return step_of(kind_name(Op::conv), {buffers.source, buffers.result, buffers.scratchpad}, setup);
}

}  // namespace vae::cpu
