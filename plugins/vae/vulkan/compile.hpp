// Compiles a graph into a Program of Vulkan shader dispatches.
#pragma once

#include "vae/runtime/program.hpp"
#include "vae/vulkan/weights.hpp"

namespace vae::vulkan {

/// Only the leading steps read the caller's inputs, and only the last writes the output, so that
/// the rest can be recorded. The first three arguments must outlive the program.
Program compile(Gpu& gpu, const Graph& graph, const Weights& weights, const Setup& setup,
                Extent extent, std::int64_t images);

/// Returns the size in bytes of one image's scales and shifts.
inline std::size_t statistics_stride(const Layer& norm) {
  return 2 * norm.channels * sizeof(float);
}

}  // namespace vae::vulkan
