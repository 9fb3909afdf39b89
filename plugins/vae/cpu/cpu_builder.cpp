#include "vae/cpu/cpu_builder.hpp"

namespace vae::cpu {

KernelTensor CpuBuilder::new_tensor(Shape shape, Tag tag, std::optional<Dtype> dtype) {
  KernelTensor made{new_buffer(shape.size() * size_of(dtype.value_or(dtype_))), shape, tag,
                    dtype.value_or(dtype_)};
  if (made.block() == 0) made.tag = Tag::nchw;
  return made;
}

KernelTensor CpuBuilder::convert_dtype(const KernelTensor& x, const KernelTensor& y) {
  emit({"reorder", {x.buffer, y.buffer}, [=](Addresses at) {
          convert(at[x.buffer], x.dtype, x.shape.size(), at[y.buffer], y.dtype);
        }});
  return y;
}

Tensor CpuBuilder::copy_of(const Tensor& x, const Desc& desc) {
  Tensor y{new_buffer(desc.get_size()), x.shape, desc};
  emit(reorder_step(x.buffer, x.desc, y.buffer, desc));
  return y;
}

KernelTensor CpuBuilder::to_layout(const Tensor& x, Tag tag) {
  return {to_layout(x, activations(x.shape, tag, dtype_)).buffer, x.shape, tag, dtype_};
}

Tag CpuBuilder::tag_like(Shape shape, const Desc& desc) const {
  if (!has_native_arithmetic(dtype_)) return Tag::nchw;
  for (const Tag tag : {Tag::nChw16c, Tag::nChw8c, Tag::nchw, Tag::nhwc}) {
    const KernelTensor candidate{0, shape, tag, dtype_};
    if (candidate.block() != 0 && candidate.tensor().desc == desc) return tag;
  }
  return Tag::nchw;
}

}  // namespace vae::cpu
