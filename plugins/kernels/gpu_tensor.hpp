// What the kernels of every GPU work on.
#pragma once

#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels {

inline std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit * unit;
}

/// Activations have a multiple of 8 channels, so that every load can be wide. Those added are
/// finite.
inline std::int64_t padded(std::int64_t channels) { return round_up(channels, 8); }

struct Tensor {
  void* data = nullptr;
  Dtype dtype = Dtype::fp32;
  Shape shape;
  bool channels_last = false;

  [[nodiscard]] std::size_t bytes() const { return shape.size() * size_of(dtype); }
  [[nodiscard]] Tensor image(std::int64_t number) const {
    return {advanced(data, number * bytes() / shape.images), dtype, shape.one(), channels_last};
  }
};

/// Where a filter lies on the source, along one axis.
struct Slide {
  int taps = 1;
  int padding = 0;  ///< before the first pixel
  int stride = 1;
  int dilation = 1;
};

}  // namespace kernels
