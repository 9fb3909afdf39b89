// Exact tiling: the untiled picture, in less memory. Each section of the decoder goes over its
// whole inputs in windows, whose halos are cropped away.
#pragma once

#include "kernels/dtype.hpp"
#include "vae/schedule/schedule.hpp"

namespace vae {

struct ExactTiling {
  std::int64_t side = 0;           ///< in the pixels of each section's own result
  std::int64_t stored_levels = 0;  ///< as in cut_into_sections
  bool on_host = false;            ///< where the whole activations are
};

/// One image. `graph` is a picture decoder.
void add_exact_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                      const ExactTiling& windows, Location from, Extent latent, Location to);

}  // namespace vae
