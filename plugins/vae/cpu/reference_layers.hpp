// The reference's layers: loops in double precision, and matrix products for the heavy parts.
#pragma once

#include "vae/reference/reference.hpp"

namespace vae::cpu {

/// Layers must be as loaded, with no pass applied.
Image run_plainly(const Layer& layer, const Image& in, const Image& skip);
Image decode_plainly(const Graph& graph, const Image& latent);

}  // namespace vae::cpu
