// From layers to GPU kernels.
#pragma once

#include "vae/hip/weights.hpp"
#include "vae/runtime/program.hpp"

namespace vae::hip {

/// The leading steps alone read the caller's inputs, and the last alone writes the output, so that
/// the rest can be captured. `graph` and `weights` must outlive the program.
Program compile(const Graph& graph, const Weights& weights, Extent extent, std::int64_t images,
                const Setup& setup);

/// At least the arena that `compile` would need, without troubling the library.
std::size_t arena_bound(const Graph& graph, const Weights& weights, Extent extent,
                        std::int64_t images, const Setup& setup);

}  // namespace vae::hip
