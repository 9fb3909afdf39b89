// Which kernel runs each convolution, and the weights on the GPU in the form that it reads.
#pragma once

#include <map>

#include "vae/graph/graph.hpp"
#include "vae/hip/library_engine.hpp"

namespace vae::hip {

/// How a decoder computes.
struct Setup {
  Dtype dtype = Dtype::fp32;
  bool channels_last = true;
  LibraryEngine* library = nullptr;   ///< null for our own convolutions
  std::int64_t max_scores = 1 << 26;  ///< that attention stores at once
  bool fuses_norms = false;           ///< into the convolutions beside them, where those can
  CardFeatures card;
  gpu::Stream stream = nullptr;
  std::map<ValueId, BlockShape> blocks;  ///< tuned, by the layer's output

  /// cuDNN pads all sides alike, which a folded layer's parts do not.
  [[nodiscard]] bool library_runs(const Layer& layer) const {
    return library != nullptr && !layer.folded;
  }
};

/// A layer's weights on the GPU. A convolution's are packed for whatever runs it; biases are fp32.
struct DeviceWeights {
  gpu::Memory weight;
  gpu::Memory bias;
};
using Weights = std::map<ValueId, DeviceWeights>;  ///< by the layer's output

/// Throws plugin::Unsupported for widths that the kernels cannot take.
Weights upload_weights(const Graph& graph, const Setup& setup);

Norm norm_of(const Layer& layer, const Weights& weights);

/// A convolution on our own kernels, without its addresses.
Product product_of(const Layer& layer, Shape source, const Setup& setup);

inline const float* floats(const gpu::Memory& memory) {
  return static_cast<const float*>(memory.get());
}

}  // namespace vae::hip
