#include "vae/cpu/primitive_steps.hpp"

#include <memory>

namespace vae::cpu {

Program::Step reorder_step(std::size_t from, const Desc& from_desc, std::size_t to,
                           const Desc& to_desc) {
  auto call = std::make_shared<PrimitiveCall>();
  return {.kind = "reorder",
          .buffers = {from, to},
          .run = [call](Program::Addresses at) { call->run(at); },
          .prepare = [=] { *call = PrimitiveCall::reorder(from, from_desc, to, to_desc); }};
}

Program::Step conv_step(const ConvSpec& spec,
                        const dnnl::convolution_forward::primitive_desc& primitive,
                        const FilterSource& source, PrimitiveCall::ConvBuffers buffers) {
  auto call = std::make_shared<PrimitiveCall>();
  const Desc plain = spec.weights(Tag::oihw);
  const Desc wanted = primitive.weights_desc();
  return {.kind = kind_name(Op::conv),
          .buffers = {buffers.source, buffers.result, buffers.scratchpad, buffers.weights},
          .run =
              [=](Program::Addresses at) {
                if (!source.keeps_packed)
                  source.store->pack_into(source.filter(), plain, wanted, at[buffers.weights]);
                call->run(at);
              },
          .prepare =
              [=] {
                *call = PrimitiveCall::conv(
                    primitive, buffers,
                    source.keeps_packed ? source.store->packed(source.filter(), plain, wanted)
                                        : nullptr,
                    source.layer->bias);
              }};
}

}  // namespace vae::cpu
