// The `reference` variant, whose answer the other decoders are checked against. It is written to be
// read. It shares the loaded layers with them and nothing else: no pass, no kernel, no convolution
// primitive and no tile schedule. So its blended tiling is deliberately a second copy.
#pragma once

#include <functional>

#include "vae/workload/request.hpp"

namespace vae {

inline constexpr const char* reference_help =
    "Plain and slow: the answer that the others are checked against";

/// An fp32 image in CHW order, which starts as zeros.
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
  /// Calls visit(channel, y, x) for every value, on several threads where there is OpenMP.
  template <class Visit>
  void for_each(const Visit& visit) const {
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (std::int64_t c = 0; c < shape.channels; ++c) {
      for (std::int64_t y = 0; y < height(); ++y) {
        for (std::int64_t x = 0; x < width(); ++x) visit(c, y, x);
      }
    }
  }

  Shape shape;
  std::vector<float> values;
};

/// The simple implementations that a device supplies to the reference.
struct ReferenceDevice {
  std::function<Image(const Graph& graph, const Image& latent)> decode;
  /// Runs one layer that works within a frame. `skip` is empty unless the layer adds.
  std::function<Image(const Layer& layer, const Image& input, const Image& skip)> run_layer;
};

/// Decodes a clip one latent frame at a time. In `latent` and in the result, each channel's frames
/// count as channels.
Image decode_clip(const Graph& graph, const Image& latent, const ReferenceDevice& device);

/// Handles batches, tiles and frames on the host, and leaves the layers to a ReferenceDevice.
class Reference {
 public:
  Reference(const plugin::Job& job, ReferenceDevice device)
      : request_(job), tiling_(request_.fixed_tiling()), device_(std::move(device)) {}

  void load();
  void decode_batch(std::span<const float> latents, std::span<float> pictures) const;
  void report(plugin::Host host) const { request_.report_tiling(host, tiling_); }

 private:
  [[nodiscard]] Image decode(const Image& latent) const;
  [[nodiscard]] Image decode_tile(const Image& latent) const;
  [[nodiscard]] Image feathered(const Image& latent, Extent tile) const;
  [[nodiscard]] Image cross_faded(const Image& latent) const;

  Request request_;
  Tiling tiling_;
  ReferenceDevice device_;
  Graph graph_;
  std::int64_t scale_ = 0;
  Shape picture_;
};

}  // namespace vae
