// From layers to oneDNN's primitives and our own kernels.
#pragma once

#include "vae/cpu/weight_cache.hpp"
#include "vae/program.hpp"

namespace vae::cpu {

/// Cheap enough to call just to learn the memory needed: `weights` is used only when the program is
/// prepared. It and `graph` must outlive the program. With `keep_layout`, tensors stay as oneDNN's
/// convolutions leave them; without, all return to NCHW.
Program compile(const Graph& graph, WeightCache& weights, Extent latent, bool keep_layout);

}  // namespace vae::cpu
