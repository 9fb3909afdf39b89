#include "vae/cpu/reference_layers.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/cpu/onednn.hpp"
#include "vae/reference/host_layers.hpp"

namespace vae::cpu {
namespace {

using kernels::cpu::sgemm;

/// Multiplies the weights by the unrolled (im2col) input, a band of rows at a time.
Image conv(const Layer& layer, const Image& in) {
  Image out(layer.result(in.shape));
  const std::int64_t side = layer.kernel;
  const std::int64_t depth = layer.in_channels * side * side;
  const std::int64_t band = std::clamp<std::int64_t>(1024 / in.width(), 1, in.height());
  Image unrolled({depth, {band, in.width()}});
  for (std::int64_t top = 0; top < in.height(); top += band) {
#pragma omp parallel for
    for (std::int64_t tap = 0; tap < depth; ++tap) {
      const std::int64_t channel = tap / (side * side);
      const std::int64_t down = top + tap / side % side - side / 2;
      const std::int64_t across = tap % side - side / 2;
      for (std::int64_t y = 0; y < band; ++y) {
        for (std::int64_t x = 0; x < in.width(); ++x) {
          const bool inside =
              y + down >= 0 && y + down < in.height() && x + across >= 0 && x + across < in.width();
          unrolled.at(tap, y, x) = inside ? in.at(channel, y + down, x + across) : 0;
        }
      }
    }
    sgemm(layer.channels, std::min(band, in.height() - top) * in.width(), depth, 1,
          {layer.weight.data(), depth}, {unrolled.values.data(), band * in.width()},
          &out.at(0, top, 0), in.shape.extent.area());
  }
  if (!layer.bias.empty())
    out.for_each([&](auto c, auto y, auto x) { out.at(c, y, x) += layer.bias[c]; });
  return out;
}

/// Attends with one row of the picture's queries at a time.
Image attention(const Layer& layer, const Image& in) {
  Image out(layer.result(in.shape));
  const std::int64_t pixels = in.shape.extent.area();
  const float* queries = in.values.data();
  const float* keys = queries + out.values.size();
  const float* values = keys + out.values.size();
  std::vector<float> scores(in.width() * pixels);
  for (std::int64_t y = 0; y < in.height(); ++y) {
    sgemm(in.width(), pixels, layer.channels, 1 / std::sqrt(static_cast<float>(layer.channels)),
          {queries + y * in.width(), pixels, 'T'}, {keys, pixels}, scores.data(), pixels);
#pragma omp parallel for
    for (std::int64_t x = 0; x < in.width(); ++x)
      softmax(std::span(scores).subspan(x * pixels, pixels));
    sgemm(layer.channels, in.width(), pixels, 1, {values, pixels}, {scores.data(), pixels, 'T'},
          &out.at(0, y, 0), pixels);
  }
  return out;
}

}  // namespace

ReferenceDevice reference_device() { return host_reference_device({conv, attention}); }

}  // namespace vae::cpu
