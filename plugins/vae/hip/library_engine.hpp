// The interface to a vendor library's convolutions, which can run in place of ours.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "kernels/hip/kernels.hpp"

namespace vae::hip {

using namespace kernels;
using namespace kernels::hip;

struct LibraryConv {
  std::size_t workspace_bytes = 0;
  /// Runs the convolution, without a bias. The weights are packed as OHWI for a channels-last
  /// source, and as OIHW otherwise.
  std::function<void(const void* source, const void* weights, void* result, void* workspace)> run;
};

/// Whether the convolution's tensors fit cuDNN, which counts elements in 32 bits.
inline bool fits_library(const Tensor& source, std::int64_t outputs) {
  return std::max(source.shape.channels, outputs) * source.shape.extent.area() *
             source.shape.images <=
         INT32_MAX;
}

class LibraryEngine {
 public:
  virtual ~LibraryEngine() = default;

  /// Returns the library's preferred algorithm among those that need at most `max_workspace` bytes.
  /// The result is cached, and lasts as long as the engine. Only the source's dtype, shape and
  /// layout are read.
  virtual const LibraryConv& plan(const Tensor& source, std::int64_t outputs, std::int64_t kernel,
                                  std::size_t max_workspace) = 0;
};

/// Opens cuDNN, and cuBLASLt for 1x1 convolutions. With `tf32`, fp32 tensors go through the tensor
/// cores. Throws plugin::Unsupported, with the reason, in a build or on a machine without them.
std::unique_ptr<LibraryEngine> open_library_engine(bool tf32, gpu::Stream stream);

}  // namespace vae::hip
