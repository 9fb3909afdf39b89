// Runs the reference's layers on a GPU, with the simplest kernels, in fp32 and NCHW. They share
// nothing with the kernels that they check.
#pragma once

#include "devices/hip/gpu.hpp"
#include "vae/graph/graph.hpp"

namespace vae::hip {

/// A layer's operands, all in device memory.
struct ReferenceOperands {
  const float* input = nullptr;
  const float* skip = nullptr;
  const float* weight = nullptr;
  const float* bias = nullptr;
  float* output = nullptr;
};

/// Runs one layer, and waits for it. `layer` must be as loaded, with no pass applied.
void run_reference_layer(const Layer& layer, Extent source, const ReferenceOperands& operands,
                         gpu::Stream stream);

}  // namespace vae::hip
