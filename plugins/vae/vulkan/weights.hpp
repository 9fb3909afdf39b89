// Each layer's weights on the GPU, with the kernel that a convolution's are packed for.
#pragma once

#include <optional>

#include "kernels/vulkan/product.hpp"
#include "vae/graph/graph.hpp"

namespace vae::vulkan {

using namespace kernels::vulkan;

/// How a decoder computes.
struct Setup {
  Dtype dtype = Dtype::fp32;
  bool channels_last = true;
  bool fuses_norms = false;             ///< into the convolutions beside them
  std::map<ValueId, BlockShape> tiles;  ///< tuned, by the layer's output
};

struct LayerWeights {
  /// `layer` is a norm.
  [[nodiscard]] Norm norm(const Layer& layer) const;

  std::optional<ProductKernel> product;
  Memory weight;
  Memory bias;  ///< fp32, as a norm's weight is too
};
using Weights = std::map<ValueId, LayerWeights>;  ///< by the layer's output

/// Throws plugin::Unsupported for widths that the kernels cannot take.
Weights upload_weights(const Gpu& gpu, const Graph& graph, const Setup& setup);

}  // namespace vae::vulkan
