// The arithmetic of a bicubic resize's gradient, shared by the host and the kernels. Pixel i of the
// resized image samples the source at (i + 0.5) * source / resized - 0.5, with four taps that are
// clamped to the edges.
#pragma once

#include <cmath>
#include <cstdint>
#include <decodebench/plugin.hpp>
#include <vector>

#if defined(__CUDACC__) || defined(__HIP__)
#define RESIZE_HOST_DEVICE __host__ __device__
#else
#define RESIZE_HOST_DEVICE
#endif

namespace resize_grad {

namespace plugin = decodebench::plugin;

struct Axis {
  int source = 0;   ///< The length of dx.
  int resized = 0;  ///< The length of dy.
  float scale = 0;
};

struct Sizes {
  explicit Sizes(const plugin::Job& job)
      : planes(job.inputs[0].shape()[0] * job.inputs[0].shape()[1]),
        down(axis(job, 2)),
        across(axis(job, 3)) {}

  /// Computes the scales, which is all the planning that the on-the-fly variants need.
  void plan() {
    for (Axis* each : {&down, &across})
      each->scale = static_cast<float>(each->source) / static_cast<float>(each->resized);
  }

  std::int64_t planes;
  Axis down;
  Axis across;

 private:
  static Axis axis(const plugin::Job& job, std::size_t index) {
    return {static_cast<int>(job.outputs[0].shape()[index]),
            static_cast<int>(job.inputs[0].shape()[index])};
  }
};

/// The point that a resized pixel samples: `fraction` of the way from pixel `whole` to the next.
struct SamplePoint {
  int whole;
  float fraction;

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  RESIZE_HOST_DEVICE int pixel(int tap, const Axis& axis) const {
    const int at = whole - 1 + tap;
    return at < 0 ? 0 : at < axis.source ? at : axis.source - 1;
  }
  RESIZE_HOST_DEVICE float weight(int tap) const {  // NOLINT(modernize-use-nodiscard)
    constexpr float alpha = -0.75F;
    const float x = fabsf(static_cast<float>(tap - 1) - fraction);
    return tap == 1 || tap == 2 ? ((alpha + 2) * x - (alpha + 3)) * x * x + 1
                                : alpha * (((x - 5) * x + 8) * x - 4);
  }
};

struct FloatIndexing {
  RESIZE_HOST_DEVICE static SamplePoint point(int i, const Axis& axis) {
    const float at = (static_cast<float>(i) + 0.5F) * axis.scale - 0.5F;
    const float whole = floorf(at);
    return {static_cast<int>(whole), at - whole};
  }
};

struct IntIndexing {
  RESIZE_HOST_DEVICE static SamplePoint point(int i, const Axis& axis) {
    // One whole pixel is added, so that the division rounds down.
    const int unit = 2 * axis.resized;
    const int at = (2 * i + 1) * axis.source + axis.resized;
    return {at / unit - 1, static_cast<float>(at % unit) / static_cast<float>(unit)};
  }
};

/// For each source pixel, the range of resized pixels that contribute to it, and their weights.
struct Taps {
  explicit Taps(const Axis& axis) : first(axis.source, 0), count(axis.source, 0) {
    const auto each = [&](const auto& visit) {
      for (int i = 0; i < axis.resized; ++i) {
        const SamplePoint point = IntIndexing::point(i, axis);
        for (int tap = 0; tap < 4; ++tap) visit(point.pixel(tap, axis), i, point.weight(tap));
      }
    };
    each([&](int pixel, int i, float /*weight*/) {
      if (count[pixel] == 0) first[pixel] = i;
      count[pixel] = i - first[pixel] + 1;
      max_count = count[pixel] > max_count ? count[pixel] : max_count;
    });
    weights.resize(first.size() * max_count);
    each([&](int pixel, int i, float weight) {
      weights[pixel * max_count + i - first[pixel]] += weight;
    });
  }

  std::vector<int> first;
  std::vector<int> count;
  int max_count = 0;
  std::vector<float> weights;  ///< [pixel][max_count]
};

inline constexpr const char* float_help =
    "Works out each source coordinate in floating point, as it goes";
inline constexpr const char* int_help = "Works out each source coordinate in integers, as it goes";
inline constexpr const char* separable_help = "One axis after the other, with taps that it planned";

std::vector<dcb_variant> gpu_variants();

}  // namespace resize_grad
