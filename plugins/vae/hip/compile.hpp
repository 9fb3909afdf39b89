// Compiles a graph into a Program of HIP kernels and vendor library calls.
#pragma once

#include "vae/hip/weights.hpp"
#include "vae/runtime/program.hpp"

namespace vae::hip {

/// Only the leading steps read the caller's inputs, and only the last writes the output, so that
/// the rest can be captured. `graph` and `weights` must outlive the program.
Program compile(const Graph& graph, const Weights& weights, Extent extent, std::int64_t images,
                const Setup& setup);

/// Returns an upper bound on the compiled program's arena, without calling the vendor's library.
std::size_t arena_bound(const Graph& graph, const Weights& weights, Extent extent,
                        std::int64_t images, const Setup& setup);

}  // namespace vae::hip
