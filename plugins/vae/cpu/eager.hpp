// Runs layers as an eager framework does: NCHW, one operation at a time, an allocation for each.
#pragma once

#include "vae/model/graph.hpp"
#include "vae/spans.hpp"

namespace vae::cpu {

/// `graph` must be as loaded, with no pass applied.
void decode_eagerly(const Graph& graph, const float* latent, Extent extent, float* picture,
                    Spans& spans);

}  // namespace vae::cpu
