// The shapes, activation functions and norms that the kernels of every device share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernels {

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t each) {
  return (count + each - 1) / each;
}
constexpr std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return ceil_div(count, unit) * unit;
}

struct Extent {
  std::int64_t height = 0;
  std::int64_t width = 0;

  [[nodiscard]] std::int64_t area() const { return height * width; }
  [[nodiscard]] Extent times(std::int64_t factor) const {
    return {height * factor, width * factor};
  }
  auto operator<=>(const Extent&) const = default;
};

/// An activation tensor's shape. In every layout, the images (or video frames) are outermost.
struct Shape {
  std::int64_t channels = 0;
  Extent extent;
  std::int64_t images = 1;

  [[nodiscard]] Shape one_image() const { return {channels, extent}; }
  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(images * channels * extent.area());
  }
};

enum class Activation : std::uint8_t {
  none,
  relu,
  silu,
  soft_clamp,  ///< 3 tanh(x / 3)
  to_signed,   ///< 2x - 1
  clamp,       ///< Clamps to [-1, 1].
};

/// A group norm, or an RMS norm over each pixel's channels. The pointers are to device memory.
struct Norm {
  std::int64_t channels = 0;
  std::int64_t groups = 0;
  float epsilon = 0;
  const float* weight = nullptr;
  const float* bias = nullptr;
  Activation activation = Activation::none;  ///< Applied after the norm.
};

inline constexpr std::int64_t max_rms_channels = 4096;

}  // namespace kernels
