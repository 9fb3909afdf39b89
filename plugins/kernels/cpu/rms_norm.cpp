// RMS norm on the CPU. An fp32 NHWC tensor is normalised where it lies, a pixel at a time. In any
// other layout, a thread gathers all the channels of a few pixels, as [slab][pixel][block], and
// normalises them while they are in its cache.
#include <algorithm>

#include "kernels/cpu/fp32_buffer.hpp"
#include "kernels/cpu/rms_factor.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/rms_norm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/vectors-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// The channels must fill whole vectors, and the activation must be SiLU.
void normalise_pixels(const Norm& norm, const float* from, std::int64_t pixels, float* to) {
  const Floats d;
  const std::int64_t channels = norm.channels;
  const float* const weight = norm.weight;
  const float* const bias = norm.bias;
  const auto factor_of = [&](const float* pixel) HWY_ATTR {
    Vector squares = hn::Zero(d);
    for (std::int64_t c = 0; c < channels; c += lanes)
      squares = hn::MulAdd(load(pixel + c), load(pixel + c), squares);
    return rms_factor(norm, hn::GetLane(hn::SumOfLanes(d, squares)));
  };
  // Each factor is computed a pixel early, which hides the latency of its square root.
  float next = factor_of(from);
  for (std::int64_t p = 0; p < pixels; ++p, from += channels, to += channels) {
    const Vector factor = hn::Set(d, next);
    if (p + 1 < pixels) next = factor_of(from + channels);
    for (std::int64_t c = 0; c < channels; c += lanes) {
      const Vector value = hn::MulAdd(load(from + c), hn::Mul(factor, load(weight + c)),
                                      bias != nullptr ? load(bias + c) : hn::Zero(d));
      store(activated<Activation::silu>(value), to + c);
    }
  }
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(normalise_pixels);

void normalise_with_silu(const Norm& norm, const float* from, std::int64_t pixels, float* to) {
  HWY_DYNAMIC_DISPATCH(normalise_pixels)(norm, from, pixels, to);
}

}  // namespace kernels::cpu::simd

namespace kernels::cpu {
namespace {

constexpr std::int64_t max_pixels = 256;
using PerPixel = std::array<float, max_pixels>;

/// Calls work(value, pixel, channel) in memory order, keeping the innermost loop long.
template <class Work>
void for_each_value(float* values, const View& view, std::int64_t pixels, const Work& work) {
  for (std::int64_t first = 0; first < view.shape.channels; first += view.block) {
    float* slab = values + first * pixels;
    if (view.block == 1) {
#pragma omp simd
      for (std::int64_t p = 0; p < pixels; ++p) work(slab[p], p, first);
      continue;
    }
    for (std::int64_t p = 0; p < pixels; ++p) {
#pragma omp simd
      for (std::int64_t i = 0; i < view.block; ++i) work(slab[p * view.block + i], p, first + i);
    }
  }
}

PerPixel inverse_rms(const float* values, const View& view, std::int64_t pixels, const Norm& norm) {
  const std::int64_t run = pixels * view.block;
  alignas(64) std::array<float, Fp32Buffer::capacity> squares;
  std::fill_n(squares.begin(), run, 0.0F);
  for (const float* slab = values; slab < values + view.shape.channels * pixels; slab += run) {
#pragma omp simd
    for (std::int64_t i = 0; i < run; ++i) squares[i] += slab[i] * slab[i];
  }
  PerPixel factors{};
  for (std::int64_t p = 0; p < pixels; ++p) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < view.block; ++i) sum += squares[p * view.block + i];
    factors[p] = rms_factor(norm, sum);
  }
  return factors;
}

void normalise(const Norm& norm, const View& from, const View& to, std::int64_t first,
               std::int64_t pixels) {
  if (from.dtype == Dtype::fp32 && from.block == norm.channels &&
      norm.channels % simd::max_lanes == 0 && norm.activation == Activation::silu) {
    return simd::normalise_with_silu(norm, &from.at(0, first), pixels, &to.at(0, first));
  }
  alignas(64) std::array<float, Fp32Buffer::capacity> values;
  const std::int64_t run = pixels * from.block;
  for (std::int64_t c = 0; c < norm.channels; c += from.block) {
    simd::widen(from.address(from.index(c, first)), from.dtype, run, &values[c * pixels]);
  }
  const PerPixel factor = inverse_rms(values.data(), from, pixels, norm);
  const float* gamma = norm.weight;
  for_each_value(values.data(), from, pixels,
                 [&](float& value, std::int64_t pixel, std::int64_t channel) {
                   value *= factor[pixel] * gamma[channel];
                 });
  if (const float* shift = norm.bias) {
    for_each_value(values.data(), from, pixels,
                   [&](float& value, std::int64_t /*pixel*/, std::int64_t channel) {
                     value += shift[channel];
                   });
  }
  if (norm.activation != Activation::none) {
    activate_values(values.data(), values.data(), norm.channels * pixels, norm.activation);
  }
  for (std::int64_t c = 0; c < norm.channels; c += from.block) {
    simd::narrow(&values[c * pixels], run, to.dtype, to.address(to.index(c, first)));
  }
}

}  // namespace

void rms_norm(const Norm& norm, const View& from, void* to) {
  static_assert(max_rms_channels <= Fp32Buffer::capacity);
  const std::int64_t area = from.shape.extent.area();
  const auto step = std::min<std::int64_t>(Fp32Buffer::capacity / norm.channels, max_pixels);
#pragma omp parallel for collapse(2) schedule(static)
  for (std::int64_t image = 0; image < from.shape.images; ++image) {
    for (std::int64_t first = 0; first < area; first += step) {
      normalise(norm, from.image(image), from.with_data(to).image(image), first,
                std::min(step, area - first));
    }
  }
}

}  // namespace kernels::cpu
#endif
