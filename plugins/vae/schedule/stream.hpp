// A clip, decoded a few latent frames at a time with the state that its convolutions carry along.
#pragma once

#include "kernels/dtype.hpp"
#include "vae/schedule/schedule.hpp"

namespace vae {

struct Streaming {
  std::int64_t latent_frames = 1;
  std::int64_t chunk = 1;  ///< as in strides_of
  /// The longest side of an exact tile, in latent cells; 0 for none. Each tile goes through the
  /// whole clip before the next, so only one tile's state is held.
  std::int64_t tile = 0;
};

/// For one NCTHW clip at a time. No buffer grows with the clip.
AddDecode streamed_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                          const Streaming& streaming);

}  // namespace vae
