// From the way that a job is to be cut up, to its schedule.
#pragma once

#include "vae/schedule/exact.hpp"
#include "vae/schedule/tiling.hpp"

namespace vae {

struct JobShape {
  std::int64_t batch = 1;
  Extent latent;
  std::int64_t latent_frames = 1;
};

struct Approach {
  Tiling tiling;
  std::int64_t stored_levels = 0;  ///< this and the next: for exact tiling, as in Windows
  bool on_host = false;
  /// Blended tiles, or else images at once. It is 1 for video, exact tiling and `remembers`.
  std::int64_t together = 1;
  std::int64_t chunk = 1;     ///< latent frames
  bool caches_tiles = false;  ///< decoded tiles
};

/// `graph` should be without its convolutions' weights, since the schedule takes copies.
Schedule make_schedule(const Graph& graph, Dtype dtype, const JobShape& job,
                       const Approach& approach);

}  // namespace vae
