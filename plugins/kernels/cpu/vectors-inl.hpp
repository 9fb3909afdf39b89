// Vector types and activation functions. Highway includes this once for each instruction set.
#if defined(KERNELS_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_VECTORS_INL
#undef KERNELS_VECTORS_INL
#else
#define KERNELS_VECTORS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <numbers>

#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, max_lanes>;
using Vector = hn::Vec<Floats>;

inline constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(Floats()));

HWY_INLINE Vector load(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, Floats(), to); }
HWY_INLINE Vector mul_add(float factor, Vector x, Vector y) {
  return hn::MulAdd(hn::Set(Floats(), factor), x, y);
}

/// Computes x / (1 + e^-x), with a relative error under 2e-7. Each step depends on the one before,
/// so `Count` vectors are interleaved to hide the latency.
template <int Count>
HWY_INLINE void apply_silu(Vector* x) {
  const Floats d;
  // Adding this rounds to an integer, which lands in the lowest bits with the exponent bias added.
  const Vector shifter = hn::Set(d, 0x1.8p23F + 127);
  Vector shifted[Count];
  Vector fraction[Count];
  Vector power[Count];
  HWY_UNROLL(8)
  for (int i = 0; i < Count; ++i) {
    const Vector exponent = hn::Mul(x[i], hn::Set(d, -std::numbers::log2e_v<float>));
    fraction[i] = hn::Max(hn::Min(exponent, hn::Set(d, 115)), hn::Set(d, -115));
  }
  HWY_UNROLL(8)
  for (int i = 0; i < Count; ++i) {
    shifted[i] = hn::Add(fraction[i], shifter);
    fraction[i] = hn::Sub(fraction[i], hn::Sub(shifted[i], shifter));
    power[i] = hn::Set(d, 0.00132647272F);
  }
  // The minimax polynomial (by relative error) for 2^fraction, between -1/2 and 1/2.
  HWY_UNROLL(5)
  for (const float term : {0.00967151281F, 0.0555073374F, 0.240222421F, 0.693146978F, 1.0F}) {
    HWY_UNROLL(8)
    for (int i = 0; i < Count; ++i) power[i] = hn::MulAdd(power[i], fraction[i], hn::Set(d, term));
  }
  HWY_UNROLL(8)
  for (int i = 0; i < Count; ++i) {
    const Vector integer_power =
        hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToSigned<Floats>(), shifted[i])));
    x[i] = hn::Div(x[i], hn::MulAdd(power[i], integer_power, hn::Set(d, 1)));
  }
}

/// Highway's Exp is right only within about +-88. Clamping makes no difference that matters here.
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
    apply_silu<1>(&x);
    return x;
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
