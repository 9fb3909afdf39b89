// The tensor and convolution types that the HIP and Vulkan kernels share.
#pragma once

#include <string>

#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels {

/// Rounds a channel count up to a multiple of 8, so that every load can be a vector load. The
/// padding channels must hold finite values.
inline std::int64_t padded_channels(std::int64_t channels) { return round_up(channels, 8); }

struct Tensor {
  void* data = nullptr;
  Dtype dtype = Dtype::fp32;
  Shape shape;
  bool channels_last = false;

  [[nodiscard]] std::size_t bytes() const { return shape.size() * size_of(dtype); }
  [[nodiscard]] Tensor image(std::int64_t number) const {
    return {advance_bytes(data, number * bytes() / shape.images), dtype, shape.one_image(),
            channels_last};
  }
};

/// A convolution's geometry along one axis.
struct FilterAxis {
  int taps = 1;
  int padding = 0;  ///< The padding before the first pixel.
  int stride = 1;
  int dilation = 1;
};

/// The pixels and output channels that one thread block, or Vulkan work group, computes. Filters
/// are packed for a particular shape.
struct BlockShape {
  /// Parses a name such as 128x64. Any other text leaves the choice to the kernel.
  static BlockShape named(const std::string& name) {
    const std::size_t cross = name.find('x');
    if (cross == std::string::npos) return {};
    return {std::stoi(name), std::stoi(name.substr(cross + 1))};
  }

  int pixels = 128;
  int outputs = 0;  ///< 0 leaves the choice to the kernel
};

}  // namespace kernels
