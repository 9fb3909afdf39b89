// The reference's layers: loops in double precision, and matrix products for the heavy parts.
#pragma once

#include "vae/model/graph.hpp"

namespace vae::cpu {

/// CHW, zeroed.
struct Image {
  Image() = default;
  explicit Image(Shape its_shape) : shape(its_shape), values(shape.size()) {}

  [[nodiscard]] std::int64_t height() const { return shape.extent.height; }
  [[nodiscard]] std::int64_t width() const { return shape.extent.width; }
  float& at(std::int64_t c, std::int64_t y, std::int64_t x) {
    return values[(c * height() + y) * width() + x];
  }
  [[nodiscard]] float at(std::int64_t c, std::int64_t y, std::int64_t x) const {
    return values[(c * height() + y) * width() + x];
  }
  /// Calls visit(channel, y, x) for every value, on several threads.
  template <class Visit>
  void each(const Visit& visit) const {
#pragma omp parallel for
    for (std::int64_t c = 0; c < shape.channels; ++c) {
      for (std::int64_t y = 0; y < height(); ++y) {
        for (std::int64_t x = 0; x < width(); ++x) visit(c, y, x);
      }
    }
  }

  Shape shape;
  std::vector<float> values;
};

/// `graph` must be as loaded, with no pass applied.
Image decode_plainly(const Graph& graph, const Image& latent);

}  // namespace vae::cpu
