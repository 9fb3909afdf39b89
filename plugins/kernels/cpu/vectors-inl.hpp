// What the vectorised kernels share. Highway includes this once for each instruction set.
#if defined(VAE_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VAE_CPU_VECTORS_INL
#undef VAE_CPU_VECTORS_INL
#else
#define VAE_CPU_VECTORS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <numbers>

#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, widest>;
using Vector = hn::Vec<Floats>;

inline constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Floats()));

HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, Floats(), to); }
/// factor * x + y
HWY_INLINE Vector times_plus(float factor, Vector x, Vector y) {
  return hn::MulAdd(hn::Set(Floats(), factor), x, y);
}

/// factor / (1 + 2^x), to within 2e-7 of itself.
HWY_INLINE Vector over_one_plus_exp2(Vector factor, Vector x) {
  const Floats d;
  x = hn::Max(hn::Min(x, hn::Set(d, 115)), hn::Set(d, -115));
  // Adding this leaves the nearest whole number, with an exponent's bias, in the lowest bits.
  const Vector shifter = hn::Set(d, 0x1.8p23F + 127);
  const Vector shifted = hn::Add(x, shifter);
  const Vector rest = hn::Sub(x, hn::Sub(shifted, shifter));
  // The polynomial of least relative error for 2^rest, between -1/2 and 1/2.
  Vector power = times_plus(0.00132647272F, rest, hn::Set(d, 0.00967151281F));
  for (const float term : {0.0555073374F, 0.240222421F, 0.693146978F, 1.0F})
    power = hn::MulAdd(power, rest, hn::Set(d, term));
  const Vector whole =
      hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToSigned<Floats>(), shifted)));
  return hn::Div(factor, hn::MulAdd(power, whole, hn::Set(d, 1)));
}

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
    return over_one_plus_exp2(x, hn::Mul(x, hn::Set(d, -std::numbers::log2e_v<float>)));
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
