// The reference's layers on a GPU: the plainest kernels, in fp32 and NCHW. They share nothing with
// those that they check.
#pragma once

#include "devices/hip/gpu.hpp"
#include "vae/graph/graph.hpp"

namespace vae::hip {

/// All in device memory.
struct ReferenceOperands {
  const float* input = nullptr;
  const float* skip = nullptr;
  const float* weight = nullptr;
  const float* bias = nullptr;
  float* output = nullptr;
};

/// `layer` must be as loaded, with no pass applied. Has finished when it returns.
void run_reference_layer(const Layer& layer, Extent source, const ReferenceOperands& operands,
                         gpu::Stream stream);

}  // namespace vae::hip
