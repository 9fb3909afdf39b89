// What the kernels of every device work on.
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

/// Of activations. Images, which may be a video's frames, lie one after another in every layout.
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
  clamp,       ///< to [-1, 1]
};

/// A group norm, or an RMS norm over each pixel's channels. Its values are in the device's memory.
struct Norm {
  std::int64_t channels = 0;
  std::int64_t groups = 0;
  float epsilon = 0;
  const float* weight = nullptr;
  const float* bias = nullptr;
  Activation activation = Activation::none;  ///< which follows it
};

inline constexpr std::int64_t max_rms_channels = 4096;

}  // namespace kernels
