#include "vae/reference/host_layers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vae {
namespace {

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
  out.for_each([&](auto c, auto y, auto x) {
    const double sum =
        squares[y * in.width() + x] + static_cast<double>(layer.channels) * layer.epsilon;
    const double normal =
        in.at(c, y, x) / std::max(std::sqrt(sum), 1e-12) * std::sqrt(layer.channels);
    out.at(c, y, x) =
        static_cast<float>(normal * layer.weight[c] + (layer.bias.empty() ? 0 : layer.bias[c]));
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

Image run_layer(const HeavyLayers& heavy, const Layer& layer, const Image& in, const Image& skip) {
  const auto each_value = [&](const auto& value_at) {
    Image out(layer.result(in.shape));
    out.for_each([&](auto c, auto y, auto x) {
      out.at(c, y, x) = activated(layer.activation, value_at(c, y, x));
    });
    return out;
  };
  switch (layer.op) {
    case Op::conv: return heavy.conv(layer, in);
    case Op::group_norm: return group_norm(layer, in);
    case Op::rms_norm: return rms_norm(layer, in);
    case Op::attention: return heavy.attention(layer, in);
    case Op::activation: return each_value([&](auto... at) { return in.at(at...); });
    case Op::add: return each_value([&](auto... at) { return in.at(at...) + skip.at(at...); });
    case Op::upsample:
      return each_value([&](auto c, auto y, auto x) { return in.at(c, y / 2, x / 2); });
    case Op::frame_stack:
    case Op::shuffle:
    case Op::pad_or_crop:
    case Op::move: break;  // decode_clip runs the layers that only move values.
  }
  throw_unsupported_layer(layer, "the reference");
}

}  // namespace

ReferenceDevice host_reference_device(const HeavyLayers& heavy) {
  const auto run = std::bind_front(run_layer, heavy);
  return {[run](const Graph& graph, const Image& latent) { return graph.evaluate(latent, run); },
          run};
}

void softmax(std::span<float> scores) {
  const float highest = std::ranges::max(scores);
  for (float& score : scores) score = std::exp(score - highest);
  const double sum = std::accumulate(scores.begin(), scores.end(), 0.0);
  for (float& score : scores) score = static_cast<float>(score / sum);
}

}  // namespace vae
