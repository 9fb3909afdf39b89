#include "vae/vulkan/reference.hpp"

#include <algorithm>
#include <cmath>
#include <decodebench/vulkan.hpp>

#include "vae/reference/host_layers.hpp"

namespace vae::vulkan {
namespace {

using decodebench::vulkan::Memory;
using decodebench::vulkan::Stream;

#include "reference.comp.h"

/// Copies `count` rows of every channel, starting at `top`.
Image rows_of(const Image& whole, std::int64_t top, std::int64_t count) {
  Image part({whole.shape.channels, {count, whole.width()}});
  part.for_each([&](auto c, auto y, auto x) { part.at(c, y, x) = whole.at(c, top + y, x); });
  return part;
}

class Products {
 public:
  explicit Products(const plugin::Job& job)
      : stream_(job), shader_(stream_.shader(reference_comp)) {}

  /// Convolves a band of rows at a time, with its halo, so that no buffer is large.
  [[nodiscard]] Image conv(const Layer& layer, const Image& in) const {
    Image out(layer.result(in.shape));
    const Memory weight = stream_.upload(layer.weight);
    const std::int64_t halo = layer.kernel / 2;
    for (std::int64_t top = 0; top < in.height(); top += band) {
      const std::int64_t end = std::min(top + band, in.height());
      const std::int64_t first = std::max<std::int64_t>(top - halo, 0);
      const Image part = multiply(rows_of(in, first, std::min(end + halo, in.height()) - first),
                                  weight, layer.channels, layer.kernel);
      part.for_each([&](auto c, auto y, auto x) {
        if (first + y < top || first + y >= end) return;
        out.at(c, first + y, x) = part.at(c, y, x) + (layer.bias.empty() ? 0 : layer.bias[c]);
      });
    }
    return out;
  }

  /// Attends with a few rows of queries at a time, as two 1x1 convolutions: by the keys, and then
  /// by the values.
  [[nodiscard]] Image attention(const Layer& layer, const Image& in) const {
    Image out(layer.result(in.shape));
    const std::int64_t pixels = in.shape.extent.area();
    const auto size = std::ssize(out.values);
    const float scale = 1 / std::sqrt(static_cast<float>(layer.channels));
    std::vector<float> keys(size);
    for (std::int64_t i = 0; i < size; ++i)
      keys[i % pixels * layer.channels + i / pixels] = scale * in.values[size + i];
    const Memory by_keys = stream_.upload(keys);
    const Memory by_values = stream_.upload(std::vector(in.values.end() - size, in.values.end()));
    for (std::int64_t top = 0; top < in.height(); top += query_rows) {
      Image queries({layer.channels, {std::min(query_rows, in.height() - top), in.width()}});
      queries.for_each([&](auto c, auto y, auto x) { queries.at(c, y, x) = in.at(c, top + y, x); });
      Image scores = multiply(queries, by_keys, pixels, 1);
      const std::int64_t count = queries.shape.extent.area();
#pragma omp parallel for
      for (std::int64_t query = 0; query < count; ++query) {
        std::vector<float> row(pixels);
        for (std::int64_t key = 0; key < pixels; ++key)
          row[key] = scores.values[key * count + query];
        softmax(row);
        for (std::int64_t key = 0; key < pixels; ++key)
          scores.values[key * count + query] = row[key];
      }
      const Image mixed = multiply(scores, by_values, layer.channels, 1);
      mixed.for_each([&](auto c, auto y, auto x) { out.at(c, top + y, x) = mixed.at(c, y, x); });
    }
    return out;
  }

 private:
  static constexpr std::int64_t band = 64;
  static constexpr std::int64_t query_rows = 4;

  [[nodiscard]] Image multiply(const Image& in, const Memory& weight, std::int64_t outputs,
                               std::int64_t side) const {
    Image out({outputs, in.shape.extent});
    const std::size_t bytes = out.values.size() * sizeof(float);
    const Memory source = stream_.upload(in.values);
    const Memory result = stream_.allocate(bytes);
    const auto narrow = [](std::int64_t number) { return static_cast<std::int32_t>(number); };
    const struct {
      const void *source, *weight, *result;
      std::int32_t height, width, inputs, outputs, side;
    } arguments{source.get(),        weight.get(),       result.get(),
                narrow(in.height()), narrow(in.width()), narrow(in.shape.channels),
                narrow(outputs),     narrow(side)};
    // The shader loads a weight for every product, so it costs several times its arithmetic.
    const double flop = 8.0 * static_cast<double>(out.values.size()) *
                        static_cast<double>(in.shape.channels * side * side);
    stream_.dispatch(shader_, (in.shape.extent.area() + 255) / 256 * ((outputs + 7) / 8), arguments,
                     {flop});
    stream_.download(out.values.data(), result.get(), bytes);
    return out;
  }

  Stream stream_;
  decodebench::vulkan::Shader shader_;
};

ReferenceDevice reference_device(const plugin::Job& job) {
  const Products products(job);
  return host_reference_device({std::bind_front(&Products::conv, products),
                                std::bind_front(&Products::attention, products)});
}

struct OnGpu : Reference {
  explicit OnGpu(const plugin::Job& job) : Reference(job, reference_device(job)), stream(job) {}

  void run(plugin::Tensors inputs, plugin::Tensors outputs) const {
    std::vector<float> from(inputs[0].size());
    std::vector<float> to(outputs[0].size());
    stream.download(from.data(), inputs[0].raw().data, std::span(from).size_bytes());
    decode_batch(from, to);
    stream.upload(outputs[0].raw().data, to.data(), std::span(to).size_bytes());
  }

  Stream stream;
};

}  // namespace

dcb_variant describe_reference() {
  return plugin::variant<OnGpu>("vae_decode", "reference", "vulkan", reference_help);
}

}  // namespace vae::vulkan
