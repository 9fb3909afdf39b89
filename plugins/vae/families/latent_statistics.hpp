// The latent statistics of released models whose weight files do not hold them.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

/// Returns each channel's deviation and mean in Wan 2.1 and Qwen-Image (16 channels), Wan 2.2 (48)
/// or Qwen-Image 2.1 (64). They are empty for any other number of channels.
LatentScaling wan_latent_statistics(std::int64_t channels);

}  // namespace vae
