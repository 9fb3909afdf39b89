#include "kernels/cpu/simd.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "tensorfile/float16.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/vectors-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

// Only these targets convert fp16 natively. Highway's emulation elsewhere mishandles infinity.
#undef KERNELS_CONVERTS_FP16
#define KERNELS_CONVERTS_FP16 \
  ((HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) || (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON))

void widen_impl(const void* data, Dtype dtype, std::size_t count, float* to) {
  const auto* from = static_cast<const std::uint16_t*>(data);
  if (dtype == Dtype::fp32) {
    std::memcpy(to, data, count * sizeof(float));
  } else if (dtype == Dtype::bf16) {
    for (std::size_t i = 0; i < count; ++i) to[i] = decodebench::tensorfile::from_bf16(from[i]);
  } else {
    std::size_t i = 0;
#if KERNELS_CONVERTS_FP16
    const hn::Rebind<hwy::float16_t, Floats> half;
    for (const Floats d; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
      hn::StoreU(hn::PromoteTo(d, hn::LoadU(half, static_cast<const hwy::float16_t*>(data) + i)), d,
                 to + i);
    }
#endif
    for (; i < count; ++i) to[i] = decodebench::tensorfile::from_fp16(from[i]);
  }
}

void narrow_impl(const float* from, std::size_t count, Dtype dtype, void* data) {
  auto* to = static_cast<std::uint16_t*>(data);
  if (dtype == Dtype::fp32) {
    std::memcpy(data, from, count * sizeof(float));
  } else if (dtype == Dtype::bf16) {
    for (std::size_t i = 0; i < count; ++i) to[i] = decodebench::tensorfile::to_bf16(from[i]);
  } else {
    std::size_t i = 0;
#if KERNELS_CONVERTS_FP16
    const hn::Rebind<hwy::float16_t, Floats> half;
    for (const Floats d; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
      hn::StoreU(hn::DemoteTo(half, hn::LoadU(d, from + i)), half,
                 static_cast<hwy::float16_t*>(data) + i);
    }
#endif
    for (; i < count; ++i) to[i] = decodebench::tensorfile::to_fp16(from[i]);
  }
}

template <Activation Kind>
void scale_all(const float* from, float* to, std::size_t count, std::size_t period,
               const float* scale, const float* shift) {
  const Floats d;
  std::size_t i = 0;
  std::size_t phase = 0;
  for (; i + lanes <= count; i += lanes) {
    const Vector x = hn::MulAdd(hn::LoadU(d, from + i), hn::LoadU(d, scale + phase),
                                hn::LoadU(d, shift + phase));
    hn::StoreU(activated<Kind>(x), d, to + i);
    phase = phase + lanes == period ? 0 : phase + lanes;
  }
  if (i == count) return;
  std::array<float, max_lanes> tail{};
  std::copy(from + i, from + count, tail.begin());
  scale_all<Kind>(tail.data(), tail.data(), lanes, lanes, scale + phase, shift + phase);
  std::copy_n(tail.begin(), count - i, to + i);
}

void scale_and_activate_impl(const float* from, float* to, std::size_t count, std::size_t period,
                             const float* scale, const float* shift, Activation activation) {
  const std::array by_kind{&scale_all<Activation::none>,      &scale_all<Activation::relu>,
                           &scale_all<Activation::silu>,      &scale_all<Activation::soft_clamp>,
                           &scale_all<Activation::to_signed>, &scale_all<Activation::clamp>};
  by_kind.at(static_cast<std::size_t>(activation))(from, to, count, period, scale, shift);
}

void moments_impl(const float* values, std::size_t count, std::size_t period, const float* pivot,
                  float* sums, float* squares) {
  const Floats d;
  const std::size_t whole = count / period * period;
  for (std::size_t phase = 0; phase < period; phase += hn::Lanes(d)) {
    const Vector centre = hn::LoadU(d, pivot + phase);
    Vector sum = hn::Zero(d);
    Vector square = hn::Zero(d);
    for (std::size_t i = phase; i < whole; i += period) {
      const Vector deviation = hn::Sub(hn::LoadU(d, values + i), centre);
      sum = hn::Add(sum, deviation);
      square = hn::MulAdd(deviation, deviation, square);
    }
    hn::StoreU(sum, d, sums + phase);
    hn::StoreU(square, d, squares + phase);
  }
  for (std::size_t phase = 0; whole + phase < count; ++phase) {
    const float deviation = values[whole + phase] - pivot[phase];
    sums[phase] += deviation;
    squares[phase] += deviation * deviation;
  }
}

/// The accumulators are 6 x 4 vector registers with AVX-512, and 6 x 2 on other targets.
void panel_product_impl(const float* a, const float* b, std::size_t depth, float* c,
                        bool accumulate) {
  constexpr std::size_t vectors = lanes == max_lanes ? 4 : 2;
  for (std::size_t column = 0; column < queries; column += vectors * lanes) {
    const auto address = [&](std::size_t i) {
      return c + i / vectors * queries + column + i % vectors * lanes;
    };
    Vector sums[panel_rows * vectors];
    HWY_UNROLL(24)
    for (Vector& sum : sums) sum = hn::Zero(Floats());
    for (std::size_t k = 0; k < depth; ++k) {
      __builtin_prefetch(a + (depth + k) * panel_rows, 0, 2);
      Vector columns[vectors];
      HWY_UNROLL(4)
      for (std::size_t v = 0; v < vectors; ++v)
        columns[v] = load(b + k * queries + column + v * lanes);
      HWY_UNROLL(24)
      for (std::size_t i = 0; i < panel_rows * vectors; ++i)
        sums[i] = mul_add(a[k * panel_rows + i / vectors], columns[i % vectors], sums[i]);
    }
    HWY_UNROLL(24)
    for (std::size_t i = 0; i < panel_rows * vectors; ++i)
      store(accumulate ? hn::Add(sums[i], load(address(i))) : sums[i], address(i));
  }
}

/// Returns exp(x) for x <= 0, or 0 if that is so small that products would be slow subnormals.
HWY_INLINE Vector softmax_weight(Vector x) {
  return hn::IfThenZeroElse(hn::Lt(x, hn::Set(Floats(), -50)), clamped_exp(x));
}

void running_softmax_impl(float* scores, std::size_t keys, float* max_score, float* weight_sum,
                          float* accumulator, std::size_t channels) {
  const Floats d;
  for (std::size_t column = 0; column < queries; column += hn::Lanes(d)) {
    const Vector before = hn::LoadU(d, max_score + column);
    Vector highest = before;
    for (std::size_t key = 0; key < keys; ++key) {
      highest = hn::Max(highest, hn::LoadU(d, scores + key * queries + column));
    }
    const Vector rescale = softmax_weight(hn::Sub(before, highest));
    Vector sum = hn::Zero(d);
    for (std::size_t key = 0; key < keys; ++key) {
      float* const at = scores + key * queries + column;
      const Vector weight = softmax_weight(hn::Sub(hn::LoadU(d, at), highest));
      sum = hn::Add(sum, weight);
      hn::StoreU(weight, d, at);
    }
    hn::StoreU(highest, d, max_score + column);
    hn::StoreU(hn::MulAdd(hn::LoadU(d, weight_sum + column), rescale, sum), d, weight_sum + column);
    if (hn::AllTrue(d, hn::Eq(before, highest))) continue;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      float* const at = accumulator + channel * queries + column;
      hn::StoreU(hn::Mul(hn::LoadU(d, at), rescale), d, at);
    }
  }
}

std::int64_t lanes_impl() {
  return HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 ? 0 : lanes;
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(widen_impl);
HWY_EXPORT(narrow_impl);
HWY_EXPORT(moments_impl);
HWY_EXPORT(scale_and_activate_impl);
HWY_EXPORT(panel_product_impl);
HWY_EXPORT(running_softmax_impl);
HWY_EXPORT(lanes_impl);

void widen(const void* from, Dtype dtype, std::size_t count, float* to) {
  HWY_DYNAMIC_DISPATCH(widen_impl)(from, dtype, count, to);
}

void narrow(const float* from, std::size_t count, Dtype dtype, void* to) {
  HWY_DYNAMIC_DISPATCH(narrow_impl)(from, count, dtype, to);
}

void moments(const float* values, std::size_t count, std::size_t period, const float* pivot,
             float* sums, float* squares) {
  HWY_DYNAMIC_DISPATCH(moments_impl)(values, count, period, pivot, sums, squares);
}

void scale_and_activate(const float* from, float* to, std::size_t count, std::size_t period,
                        const float* scale, const float* shift, Activation activation) {
  HWY_DYNAMIC_DISPATCH(scale_and_activate_impl)(from, to, count, period, scale, shift, activation);
}

void panel_product(const float* a, const float* b, std::size_t depth, float* c, bool accumulate) {
  HWY_DYNAMIC_DISPATCH(panel_product_impl)(a, b, depth, c, accumulate);
}

void running_softmax(float* scores, std::size_t keys, float* max_score, float* weight_sum,
                     float* accumulator, std::size_t channels) {
  HWY_DYNAMIC_DISPATCH(running_softmax_impl)(scores, keys, max_score, weight_sum, accumulator,
                                             channels);
}

std::int64_t vector_lanes() { return HWY_DYNAMIC_DISPATCH(lanes_impl)(); }

}  // namespace kernels::cpu::simd
#endif
