#include "vae/cpu/onednn.hpp"

namespace vae::cpu {
namespace {

constexpr auto f32 = dnnl::memory::data_type::f32;
constexpr auto inference = dnnl::prop_kind::forward_inference;

/// oneDNN 2 wraps an operation's arguments in a `desc`; oneDNN 3 takes them as they are.
template <class Primitive, class... Args>
typename Primitive::primitive_desc describe(const dnnl::primitive_attr& attributes,
                                            const Args&... args) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), inference, args..., attributes};
#else
  return {typename Primitive::desc(inference, args...), attributes, engine()};
#endif
}

}  // namespace

const dnnl::engine& engine() {
  static const dnnl::engine shared(dnnl::engine::kind::cpu, 0);
  return shared;
}

dnnl::stream& stream() {
  static dnnl::stream shared(engine());
  return shared;
}

Desc activations(Shape shape, Tag tag) {
  return {{1, shape.channels, shape.extent.height, shape.extent.width}, f32, tag};
}

dnnl::memory wrap(const Desc& desc, const float* data) {
  return {desc, engine(), const_cast<float*>(data)};
}

ConvSpec ConvSpec::plain(const Layer& layer, Shape source) {
  return {.source = source,
          .channels = layer.channels,
          .kernel = layer.kernel,
          .pad_top = layer.kernel / 2,
          .pad_left = layer.kernel / 2,
          .bias = !layer.bias.empty()};
}

Desc ConvSpec::weights(Tag tag) const {
  return {{channels, source.channels, kernel, kernel}, f32, tag};
}

Desc ConvSpec::biases() const { return bias ? Desc({channels}, f32, Tag::a) : Desc(); }

dnnl::convolution_forward::primitive_desc describe_conv(const ConvSpec& spec) {
  dnnl::post_ops after;
  if (spec.accumulate) after.append_sum(1.0F);
#if DNNL_VERSION_MAJOR >= 3
  if (spec.relu) after.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  if (spec.relu) after.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  using Dims = dnnl::memory::dims;
  return describe<dnnl::convolution_forward>(
      attributes, dnnl::algorithm::convolution_direct, activations(spec.source, Tag::any),
      spec.weights(Tag::any), spec.biases(),
      activations({spec.channels, spec.source.extent}, Tag::any), Dims{1, 1},
      Dims{spec.pad_top, spec.pad_left},
      Dims{spec.kernel - 1 - spec.pad_top, spec.kernel - 1 - spec.pad_left});
}

void eltwise(dnnl::algorithm algorithm, float alpha, float beta, const Desc& desc,
             const float* from, float* to) {
#if DNNL_VERSION_MAJOR >= 3
  const auto described = describe<dnnl::eltwise_forward>({}, algorithm, desc, desc, alpha, beta);
#else
  const auto described = describe<dnnl::eltwise_forward>({}, algorithm, desc, alpha, beta);
#endif
  dnnl::eltwise_forward(described).execute(
      stream(), {{DNNL_ARG_SRC, wrap(desc, from)}, {DNNL_ARG_DST, wrap(desc, to)}});
  stream().wait();
}

void reorder(const Desc& from_desc, const float* from, const Desc& to_desc, float* to) {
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

}  // namespace vae::cpu
