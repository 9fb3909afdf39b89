// Chooses the kernel for each convolution, and uploads the weights in the form that it reads.
#pragma once

#include <map>

#include "vae/graph/graph.hpp"
#include "vae/hip/library_engine.hpp"

namespace vae::hip {

/// The choices that decide how a graph is compiled.
struct Setup {
  Dtype dtype = Dtype::fp32;
  bool channels_last = true;
  LibraryEngine* library = nullptr;   ///< If it is null, our own convolutions run.
  std::int64_t max_scores = 1 << 26;  ///< The most scores that attention stores at once.
  bool fuses_norms = false;           ///< Norms are fused into the convolutions that support it.
  CardFeatures card;
  gpu::Stream stream = nullptr;
  std::map<ValueId, BlockShape> blocks;  ///< The tuned block shapes, by the layer's output.

  /// cuDNN pads all sides alike, so it cannot run the phases of a folded layer.
  [[nodiscard]] bool library_runs(const Layer& layer) const {
    return library != nullptr && !layer.folded;
  }
};

/// A layer's weights on the GPU. A convolution's are packed for whatever runs it; biases are fp32.
struct DeviceWeights {
  gpu::Memory weight;
  gpu::Memory bias;
};
using Weights = std::map<ValueId, DeviceWeights>;  ///< The key is the layer's output.

/// Throws plugin::Unsupported for widths that the kernels cannot take.
Weights upload_weights(const Graph& graph, const Setup& setup);

Norm norm_of(const Layer& layer, const Weights& weights);

/// Describes a convolution for our own kernels, leaving its addresses unset.
Product product_of(const Layer& layer, Shape source, const Setup& setup);

inline const float* floats(const gpu::Memory& memory) {
  return static_cast<const float*>(memory.get());
}

}  // namespace vae::hip
