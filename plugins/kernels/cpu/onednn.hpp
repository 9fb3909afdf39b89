// The part of oneDNN that the decoders use, across its 2.6 and 3.x interfaces.
#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu {

using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

const dnnl::engine& engine();
dnnl::stream& stream();

/// Whether the processor multiplies in this type, so that oneDNN may be given tensors of it.
bool has_native_arithmetic(Dtype dtype);

/// Of a type without arithmetic, only the size is right.
Desc activations(Shape shape, Tag tag, Dtype dtype = Dtype::fp32);
dnnl::memory wrap(const Desc& desc, const void* data);

struct ConvSpec {
  Shape source;
  std::int64_t channels = 0;
  std::int64_t kernel = 0;
  std::int64_t pad_top = 0;  ///< the other sides get whatever keeps the size
  std::int64_t pad_left = 0;
  bool bias = false;
  bool accumulate = false;  ///< adds to what the destination holds
  bool relu = false;
  Dtype dtype = Dtype::fp32;  ///< of all but the bias
  Tag layout = Tag::any;
  bool pads_rows = true;  ///< otherwise the source has the rows for that, and `pad_top` is unused

  [[nodiscard]] Shape result() const;
  [[nodiscard]] Desc weights(Tag tag) const;
  [[nodiscard]] Desc biases() const;
};

/// In the layouts that oneDNN prefers, unless the spec has one. The caller provides the scratchpad.
dnnl::convolution_forward::primitive_desc describe_conv(const ConvSpec& spec);

void reorder(const Desc& from_desc, const void* from, const Desc& to_desc, void* to);

dnnl::primitive_attr conv_attributes(bool accumulate, bool relu);

/// Across oneDNN's versions. `args` are those of a convolution's description, from its algorithm
/// on.
template <class... Args>
dnnl::convolution_forward::primitive_desc describe_any_conv(bool accumulate, bool relu,
                                                            const Args&... args) {
  constexpr auto inference = dnnl::prop_kind::forward_inference;
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), inference, args..., conv_attributes(accumulate, relu)};
#else
  return {dnnl::convolution_forward::desc(inference, args...), conv_attributes(accumulate, relu),
          engine()};
#endif
}

/// Row-major C = alpha A B, where 'T' reads a matrix transposed. `ld` is a row's stride.
struct Matrix {
  const float* data;
  std::int64_t ld;
  char transposed = 'N';
};
void sgemm(std::int64_t rows, std::int64_t columns, std::int64_t depth, float alpha, Matrix a,
           Matrix b, float* c, std::int64_t ldc);

}  // namespace kernels::cpu
