// Schedules the decode of a clip a few latent frames at a time, carrying the convolutions' state
// from step to step.
#pragma once

#include "kernels/dtype.hpp"
#include "vae/schedule/schedule.hpp"

namespace vae {

struct Streaming {
  std::int64_t latent_frames = 1;
  std::int64_t chunk = 1;  ///< See plan_stream_steps.
  /// The longest side of an exact tile, in latent cells; 0 for none. Each tile goes through the
  /// whole clip before the next, so only one tile's state is held.
  std::int64_t tile = 0;
};

/// Returns an AddDecode for one NCTHW clip at a time. Unless the clip is decoded whole, no
/// buffer grows with its length.
AddDecode streamed_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                          const Streaming& streaming);

}  // namespace vae
