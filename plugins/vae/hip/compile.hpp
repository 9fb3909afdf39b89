// From layers to GPU kernels.
#pragma once

#include <map>

#include "vae/hip/library_engine.hpp"
#include "vae/program.hpp"

namespace vae::hip {

/// How a decoder computes.
struct Setup {
  Dtype dtype = Dtype::fp32;
  bool channels_last = true;
  LibraryEngine* library = nullptr;    ///< null for our own convolutions
  std::int64_t most_scores = 1 << 26;  ///< that attention stores at once
  bool fuses_norms = false;            ///< into the convolutions beside them, where those can
  Card card;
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

/// The leading steps alone read the caller's inputs, and the last alone writes the output, so that
/// the rest can be captured. `graph` and `weights` must outlive the program.
Program compile(const Graph& graph, const Weights& weights, Extent extent, std::int64_t images,
                const Setup& setup);

/// At least the arena that `compile` would need, without troubling the library.
std::size_t arena_bound(const Graph& graph, const Weights& weights, Extent extent,
                        std::int64_t images, const Setup& setup);

}  // namespace vae::hip
