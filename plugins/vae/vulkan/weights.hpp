// Uploads each layer's weights to the GPU, packed for the kernel that will read them.
#pragma once

#include <optional>

#include "kernels/vulkan/product.hpp"
#include "vae/graph/graph.hpp"

namespace vae::vulkan {

using namespace kernels::vulkan;

/// The choices that decide how a graph is compiled.
struct Setup {
  Dtype dtype = Dtype::fp32;
  bool channels_last = true;
  bool fuses_norms = false;             ///< Norms are fused into the convolutions beside them.
  std::map<ValueId, BlockShape> tiles;  ///< The tuned block shapes, by the layer's output.
};

struct LayerWeights {
  /// Describes the norm `layer`, with its weights at their addresses on the GPU.
  [[nodiscard]] Norm norm(const Layer& layer) const;

  std::optional<ProductKernel> product;
  Memory weight;
  Memory bias;  ///< The bias is fp32, and so is a norm's weight.
};
using Weights = std::map<ValueId, LayerWeights>;  ///< The key is the layer's output.

/// Throws plugin::Unsupported for widths that the kernels cannot take.
Weights upload_weights(const Gpu& gpu, const Graph& graph, const Setup& setup);

}  // namespace vae::vulkan
