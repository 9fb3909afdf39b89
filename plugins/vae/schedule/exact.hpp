// Schedules exact tiling, which gives the untiled picture in less memory. Each section of the
// decoder goes over its stored inputs in windows, whose halos are cropped away.
#pragma once

#include "kernels/dtype.hpp"
#include "vae/schedule/schedule.hpp"

namespace vae {

struct ExactTiling {
  std::int64_t side = 0;           ///< A window's side, in the pixels of each section's own result.
  std::int64_t stored_levels = 0;  ///< See cut_into_sections.
  bool on_host = false;            ///< The stored activations are in the host's memory.
};

/// Adds the steps that decode one image. `graph` must not be a video decoder.
void add_exact_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                      const ExactTiling& windows, Location from, Extent latent, Location to);

}  // namespace vae
