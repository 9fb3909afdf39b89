// A CPU Program under construction: its tensors, and the reorders that go wherever two layouts
// disagree. Tensors of a type without arithmetic are always NCHW.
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
  /// 0 if the channels do not fill whole blocks.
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

  /// NCHW, if the channels do not suit `tag`.
  KernelTensor new_tensor(Shape shape, Tag tag, std::optional<Dtype> dtype = {});
  /// Both have one layout. Returns `y`.
  KernelTensor convert_dtype(const KernelTensor& x, const KernelTensor& y);
  Tensor copy_of(const Tensor& x, const Desc& desc);
  /// These three copy only if they must.
  Tensor to_layout(const Tensor& x, const Desc& desc) {
    return x.desc == desc ? x : copy_of(x, desc);
  }
  KernelTensor to_layout(const Tensor& x, Tag tag);
  KernelTensor for_kernels(const Tensor& x) {
    return to_layout(x, keeps_layout_ ? tag_like(x.shape, x.desc) : Tag::nchw);
  }
  /// NCHW, for a layout that our kernels do not know.
  [[nodiscard]] Tag tag_like(Shape shape, const Desc& desc) const;

  Dtype dtype_;

 private:
  bool keeps_layout_;
};

}  // namespace vae::cpu
