// Describes how a job is cut into tiles, batches and chunks, and builds the schedule for that.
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
  /// `stored_levels` and `on_host` are for exact tiling; see ExactTiling.
  std::int64_t stored_levels = 0;
  bool on_host = false;
  /// The number of blended tiles, or else of images, that are decoded at once. It is 1 for video,
  /// for exact tiling and with `caches_tiles`.
  std::int64_t together = 1;
  std::int64_t chunk = 1;  ///< The latent frames that are decoded at once, or `whole_clip`.
  bool caches_tiles = false;
};

/// `graph` should be without its convolutions' weights, since the schedule takes copies.
Schedule make_schedule(const Graph& graph, Dtype dtype, const JobShape& job,
                       const Approach& approach);

}  // namespace vae
