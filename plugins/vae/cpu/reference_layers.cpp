#include "vae/cpu/reference_layers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "kernels/cpu/onednn.hpp"

namespace vae::cpu {
namespace {

using kernels::cpu::sgemm;

/// The weights times the unrolled input, a band of rows at a time.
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
    out.each([&](auto c, auto y, auto x) { out.at(c, y, x) += layer.bias[c]; });
  return out;
}

Image group_norm(const Layer& layer, Image image) {
  const std::size_t size = image.values.size() / layer.groups;
  const std::size_t pixels = image.shape.extent.area();
#pragma omp parallel for
  for (std::int64_t group = 0; group < layer.groups; ++group) {
    const std::span<float> values = std::span(image.values).subspan(group * size, size);
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(size);
    double variance = 0;
    for (const double value : values) variance += (value - mean) * (value - mean);
    const double deviation = std::sqrt(variance / static_cast<double>(size) + layer.epsilon);
    for (std::size_t start = 0; start < size; start += pixels) {
      const std::size_t channel = (group * size + start) / pixels;
      for (float& value : values.subspan(start, pixels)) {
        value = static_cast<float>((value - mean) / deviation * layer.weight[channel] +
                                   layer.bias[channel]);
      }
    }
  }
  return image;
}

Image rms_norm(const Layer& layer, const Image& in) {
  std::vector<double> squares(in.shape.extent.area());
  for (std::size_t i = 0; i < in.values.size(); ++i)
    squares[i % squares.size()] += std::pow(in.values[i], 2);
  Image out(in.shape);
  out.each([&](auto c, auto y, auto x) {
    const double length = std::max(std::sqrt(squares[y * in.width() + x]), 1e-12);
    out.at(c, y, x) =
        static_cast<float>(in.at(c, y, x) / length * std::sqrt(layer.channels) * layer.weight[c]);
  });
  return out;
}

float activated(Activation activation, float x) {
  switch (activation) {
    case Activation::relu: return x < 0 ? 0 : x;
    case Activation::silu: return x / (1 + std::exp(-x));
    case Activation::soft_clamp: return 3 * std::tanh(x / 3);
    case Activation::to_signed: return 2 * x - 1;
    case Activation::clamp: return std::clamp(x, -1.0F, 1.0F);
    case Activation::none: break;
  }
  return x;
}

/// One row of the picture's queries at a time.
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
    for (std::int64_t x = 0; x < in.width(); ++x) {
      const std::span<float> own = std::span(scores).subspan(x * pixels, pixels);
      const float highest = std::ranges::max(own);
      for (float& score : own) score = std::exp(score - highest);
      const double sum = std::accumulate(own.begin(), own.end(), 0.0);
      for (float& score : own) score = static_cast<float>(score / sum);
    }
    sgemm(layer.channels, in.width(), pixels, 1, {values, pixels}, {scores.data(), pixels, 'T'},
          &out.at(0, y, 0), pixels);
  }
  return out;
}

}  // namespace

Image run_plainly(const Layer& layer, const Image& in, const Image& skip) {
  const auto each_value = [&](const auto& value_at) {
    Image out(layer.result(in.shape));
    out.each([&](auto c, auto y, auto x) {
      out.at(c, y, x) = activated(layer.activation, value_at(c, y, x));
    });
    return out;
  };
  switch (layer.op) {
    case Op::conv: return conv(layer, in);
    case Op::group_norm: return group_norm(layer, in);
    case Op::rms_norm: return rms_norm(layer, in);
    case Op::attention: return attention(layer, in);
    case Op::activation: return each_value([&](auto... at) { return in.at(at...); });
    case Op::add: return each_value([&](auto... at) { return in.at(at...) + skip.at(at...); });
    case Op::upsample:
      return each_value([&](auto c, auto y, auto x) { return in.at(c, y / 2, x / 2); });
    case Op::recall:
    case Op::split_frames: break;  // decode_clip does these
  }
  refuse_layer(layer, "the CPU's reference");
}

Image decode_plainly(const Graph& graph, const Image& latent) {
  return graph.evaluate(latent, run_plainly);
}

}  // namespace vae::cpu
