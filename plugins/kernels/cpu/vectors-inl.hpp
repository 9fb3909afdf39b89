// What the vectorised kernels share. Highway includes this once for each instruction set.
#if defined(VAE_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VAE_CPU_VECTORS_INL
#undef VAE_CPU_VECTORS_INL
#else
#define VAE_CPU_VECTORS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, widest>;
using Vector = hn::Vec<Floats>;

/// Exp is right only within about +-88, and beyond that the difference is nothing to us.
HWY_INLINE Vector clamped_exp(Vector x) {
  const Floats d;
  return hn::Exp(d, hn::Max(hn::Min(x, hn::Set(d, 80)), hn::Set(d, -80)));
}

template <Activation Kind>
HWY_INLINE Vector activated(Vector x) {
  const Floats d;
  if constexpr (Kind == Activation::relu) {
    return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x);  // unlike Max, this keeps a NaN
  } else if constexpr (Kind == Activation::silu) {
    return hn::Div(x, hn::Add(hn::Set(d, 1), clamped_exp(hn::Neg(x))));
  } else if constexpr (Kind == Activation::soft_clamp) {
    return hn::Mul(hn::Set(d, 3), hn::Tanh(d, hn::Div(x, hn::Set(d, 3))));
  } else if constexpr (Kind == Activation::to_signed) {
    return hn::MulAdd(x, hn::Set(d, 2), hn::Set(d, -1));
  } else if constexpr (Kind == Activation::clamp) {
    const Vector one = hn::Set(d, 1);
    return hn::IfThenElse(hn::Gt(hn::Abs(x), one), hn::CopySign(one, x), x);
  } else {
    static_assert(Kind == Activation::none);
    return x;
  }
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
