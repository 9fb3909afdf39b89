#include "kernels/cpu/onednn.hpp"

namespace kernels::cpu {
namespace {

constexpr auto f32 = dnnl::memory::data_type::f32;

auto type_of(Dtype dtype) { return dtype == Dtype::fp32 ? f32 : dnnl::memory::data_type::bf16; }

}  // namespace

const dnnl::engine& engine() {
  static const dnnl::engine shared(dnnl::engine::kind::cpu, 0);
  return shared;
}

dnnl::stream& stream() {
  static dnnl::stream shared(engine());
  return shared;
}

bool has_instruction_set(dnnl::cpu_isa set) {
  // An instruction set's enum value includes the bits of every set that it extends.
  const auto wanted = static_cast<unsigned>(set);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

bool has_native_arithmetic(Dtype dtype) {
  return dtype == Dtype::fp32 ||
         (dtype == Dtype::bf16 && has_instruction_set(dnnl::cpu_isa::avx512_core_bf16));
}

Desc activations(Shape shape, Tag tag, Dtype dtype) {
  return {
      {shape.images, shape.channels, shape.extent.height, shape.extent.width}, type_of(dtype), tag};
}

dnnl::memory wrap(const Desc& desc, const void* data) {
  return {desc, engine(), const_cast<void*>(data)};
}

Shape ConvSpec::result() const {
  return {channels,
          {source.extent.height - (pads_rows ? 0 : kernel - 1), source.extent.width},
          source.images};
}

Desc ConvSpec::weights(Tag tag) const {
  return {{channels, source.channels, kernel, kernel}, type_of(dtype), tag};
}

Desc ConvSpec::biases() const { return bias ? Desc({channels}, f32, Tag::a) : Desc(); }

dnnl::primitive_attr conv_attributes(bool accumulate, bool relu) {
  dnnl::post_ops post_ops;
  if (accumulate) post_ops.append_sum(1.0F);
#if DNNL_VERSION_MAJOR >= 3
  if (relu) post_ops.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  if (relu) post_ops.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(post_ops);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

dnnl::convolution_forward::primitive_desc describe_conv(const ConvSpec& spec) {
  using Dims = dnnl::memory::dims;
  return describe_any_conv(
      spec.accumulate, spec.relu, dnnl::algorithm::convolution_direct,
      activations(spec.source, spec.layout, spec.dtype), spec.weights(Tag::any), spec.biases(),
      activations(spec.result(), spec.layout, spec.dtype), Dims{1, 1},
      Dims{spec.pads_rows ? spec.pad_top : 0, spec.pad_left},
      Dims{spec.pads_rows ? spec.kernel - 1 - spec.pad_top : 0, spec.kernel - 1 - spec.pad_left});
}

void reorder(const Desc& from_desc, const void* from, const Desc& to_desc, void* to) {
  dnnl::memory source = wrap(from_desc, from);
  dnnl::memory target = wrap(to_desc, to);
  dnnl::reorder(source, target).execute(stream(), source, target);
  stream().wait();
}

void sgemm(std::int64_t rows, std::int64_t columns, std::int64_t depth, float alpha, Matrix a,
           Matrix b, float* c, std::int64_t ldc) {
  dnnl::error::wrap_c_api(dnnl_sgemm(a.transposed, b.transposed, rows, columns, depth, alpha,
                                     a.data, a.ld, b.data, b.ld, 0, c, ldc),
                          "a matrix product failed");
}

}  // namespace kernels::cpu
