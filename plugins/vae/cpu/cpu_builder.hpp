// The base of the CPU's compiler. It tracks tensors, and inserts a reorder wherever two layouts
// disagree. Tensors of a dtype without native arithmetic are always NCHW.
#pragma once

#include <optional>

#include "kernels/cpu/kernels.hpp"
#include "vae/cpu/primitive_steps.hpp"
#include "vae/runtime/program_builder.hpp"

namespace vae::cpu {

struct Tensor {
  std::size_t buffer = 0;
  Shape shape;
  Desc desc;
};

/// A tensor in a layout that our kernels know.
struct KernelTensor {
  std::size_t buffer = 0;
  Shape shape;
  Tag tag = Tag::nchw;
  Dtype dtype = Dtype::fp32;

  [[nodiscard]] Tensor tensor() const { return {buffer, shape, activations(shape, tag, dtype)}; }
  /// Returns the channel block's size, or 0 if the channels do not suit the layout.
  [[nodiscard]] std::int64_t block() const {
    if (tag == Tag::nchw) return 1;
    if (tag == Tag::nhwc) return shape.channels <= max_channel_block ? shape.channels : 0;
    const std::int64_t size = tag == Tag::nChw8c ? 8 : 16;
    return shape.channels % size == 0 ? size : 0;
  }
  [[nodiscard]] View view(Addresses at) const { return {at[buffer], shape, block(), dtype}; }
};

class CpuBuilder : public ProgramBuilder {
 protected:
  CpuBuilder(const Graph& graph, Dtype dtype, bool keeps_layout)
      : ProgramBuilder(graph), dtype_(dtype), keeps_layout_(keeps_layout) {}

  /// Makes a tensor in the layout `tag`, or in NCHW if the channels do not suit `tag`.
  KernelTensor new_tensor(Shape shape, Tag tag, std::optional<Dtype> dtype = {});
  /// Converts `x` into `y`, which must have the same layout, and returns `y`.
  KernelTensor convert_dtype(const KernelTensor& x, const KernelTensor& y);
  Tensor copy_of(const Tensor& x, const Desc& desc);
  /// The next three functions copy only if the layout differs.
  Tensor to_layout(const Tensor& x, const Desc& desc) {
    return x.desc == desc ? x : copy_of(x, desc);
  }
  KernelTensor to_layout(const Tensor& x, Tag tag);
  KernelTensor for_kernels(const Tensor& x) {
    return to_layout(x, keeps_layout_ ? tag_like(x.shape, x.desc) : Tag::nchw);
  }
  /// Returns the tag of the layout `desc`, or NCHW if our kernels do not know that layout.
  [[nodiscard]] Tag tag_like(Shape shape, const Desc& desc) const;

  Dtype dtype_;

 private:
  bool keeps_layout_;
};

}  // namespace vae::cpu
