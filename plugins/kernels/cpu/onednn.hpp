// A thin wrapper over the part of oneDNN that the decoders use, for versions 2.6 and 3.x.
#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu {

using Desc = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;

const dnnl::engine& engine();
dnnl::stream& stream();

/// Whether the processor has these instructions, and DNNL_MAX_CPU_ISA does not hide them.
bool has_instruction_set(dnnl::cpu_isa set);
/// Whether the processor can multiply in this type, so that oneDNN may be given tensors of it.
bool has_native_arithmetic(Dtype dtype);

/// Describes an activation tensor. For a type without native arithmetic, only the size is right.
Desc activations(Shape shape, Tag tag, Dtype dtype = Dtype::fp32);
dnnl::memory wrap(const Desc& desc, const void* data);

struct ConvSpec {
  Shape source;
  std::int64_t channels = 0;
  std::int64_t kernel = 0;
  std::int64_t pad_top = 0;  ///< The bottom and right get the padding that keeps the size.
  std::int64_t pad_left = 0;
  bool bias = false;
  bool accumulate = false;  ///< Adds the result to what the destination holds.
  bool relu = false;
  Dtype dtype = Dtype::fp32;  ///< The type of every tensor except the bias.
  Tag layout = Tag::any;
  /// If false, the source already includes the rows above and below, and `pad_top` is unused.
  bool pads_rows = true;

  [[nodiscard]] Shape result() const;
  [[nodiscard]] Desc weights(Tag tag) const;
  [[nodiscard]] Desc biases() const;
};

/// Describes a convolution, in the spec's layout or else in the one that oneDNN prefers. The caller
/// provides the scratchpad.
dnnl::convolution_forward::primitive_desc describe_conv(const ConvSpec& spec);

void reorder(const Desc& from_desc, const void* from, const Desc& to_desc, void* to);

dnnl::primitive_attr conv_attributes(bool accumulate, bool relu);

/// Builds a convolution's descriptor in any oneDNN version. `args` are the descriptor's own
/// arguments, starting with the algorithm.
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

/// A row-major matrix with the row stride `ld`. With 'T', it is read transposed.
struct Matrix {
  const float* data;
  std::int64_t ld;
  char transposed = 'N';
};
/// Computes C = alpha A B.
void sgemm(std::int64_t rows, std::int64_t columns, std::int64_t depth, float alpha, Matrix a,
           Matrix b, float* c, std::int64_t ldc);

}  // namespace kernels::cpu
