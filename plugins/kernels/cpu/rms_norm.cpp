// RMS norm on the CPU. A thread gathers all the channels of a few pixels, as [slab][pixel][block],
// and normalises them while they are in its cache.
#include <algorithm>
#include <cmath>

#include "kernels/cpu/fp32_buffer.hpp"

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

PerPixel inverse_rms(const float* values, const View& view, std::int64_t pixels, float epsilon) {
  const std::int64_t run = pixels * view.block;
  alignas(64) std::array<float, Fp32Buffer::capacity> squares;
  std::fill_n(squares.begin(), run, 0.0F);
  for (const float* slab = values; slab < values + view.shape.channels * pixels; slab += run) {
#pragma omp simd
    for (std::int64_t i = 0; i < run; ++i) squares[i] += slab[i] * slab[i];
  }
  PerPixel factors{};
  for (std::int64_t p = 0; p < pixels; ++p) {
    float sum = static_cast<float>(view.shape.channels) * epsilon;
#pragma omp simd reduction(+ : sum)
    for (std::int64_t i = 0; i < view.block; ++i) sum += squares[p * view.block + i];
    factors[p] =
        std::sqrt(static_cast<float>(view.shape.channels)) / std::max(std::sqrt(sum), 1e-12F);
  }
  return factors;
}

void normalise(const Norm& norm, const View& from, const View& to, std::int64_t first,
               std::int64_t pixels) {
  alignas(64) std::array<float, Fp32Buffer::capacity> values;
  const std::int64_t run = pixels * from.block;
  for (std::int64_t c = 0; c < norm.channels; c += from.block) {
    simd::widen(from.address(from.index(c, first)), from.dtype, run, &values[c * pixels]);
  }
  const PerPixel factor = inverse_rms(values.data(), from, pixels, norm.epsilon);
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
