// The decoders' back end for the CPU, which uses oneDNN and our own kernels.
#pragma once

#include "vae/cpu/compile.hpp"
#include "vae/runtime/backend.hpp"

namespace vae::cpu {

/// `original` keeps only its plain weights between calls, as an eager framework does.
inline constexpr Optimisations eager{.monitoring = true};

/// Returns a layer's substitute, or an empty function to keep the layer. The layer's weights last
/// as long as the back end, if that is fp32 and keeps no packed weights.
using OfferLayer = std::function<Substitute(const Layer&)>;

OpenBackend backend_for(const Optimisations& optimisations, OfferLayer offer = {});

}  // namespace vae::cpu
