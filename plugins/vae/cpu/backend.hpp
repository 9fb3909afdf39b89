// The CPU, through oneDNN and our own kernels.
#pragma once

#include "vae/cpu/compile.hpp"
#include "vae/runtime/backend.hpp"

namespace vae::cpu {

/// What `original` has: an eager framework keeps nothing between calls but its plain weights.
inline constexpr Optimisations eager{.monitoring = true};

/// Sees each layer with its weights, which last as long as an fp32 backend that keeps none packed.
/// An empty result leaves the layer as it is.
using OfferLayer = std::function<Substitute(const Layer&)>;

OpenBackend backend_for(const Optimisations& optimisations, OfferLayer offer = {});

}  // namespace vae::cpu
