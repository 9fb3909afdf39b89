// The optimized decoder's own operations, threaded, on any of oneDNN's usual layouts.
#pragma once

#include <cstddef>

#include "vae/model/graph.hpp"

namespace vae::cpu {

/// Activations laid out as [channels / block][height][width][block]. A block of 1 is NCHW, 8 and 16
/// are oneDNN's blocked layouts, and all the channels is NHWC.
struct View {
  float* data = nullptr;
  Shape shape;
  std::int64_t block = 1;

  [[nodiscard]] std::int64_t slabs() const { return shape.channels / block; }
  [[nodiscard]] float& at(std::int64_t channel, std::int64_t pixel) const {
    return data[(channel / block * shape.extent.area() + pixel) * block + channel % block];
  }
};

/// `to` has the layout of `from`, and may be it.
void activate(const View& from, float* to, Activation activation);
void add(const View& from, const float* other, float* to);

/// The norm and the layer's activation in two passes: one reads, and one reads and writes.
void group_norm(const Layer& layer, const View& from, float* to, void* scratch);
std::size_t group_norm_scratch_bytes(const View& from);

/// Copies pixel (y, x) to (2y + row, 2x + column) of `to`, which is twice as high and as wide.
void interleave(const View& from, float* to, std::int64_t row, std::int64_t column);

/// Blockwise, with a running softmax: no score matrix is stored. `to` has a third of the channels
/// of `from`, a multiple of 4.
void attention(const View& from, const View& to, void* scratch);
std::size_t attention_scratch_bytes(Shape result);

}  // namespace vae::cpu
