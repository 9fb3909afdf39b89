// Cuts an image decoder into sections that give the untiled answer when run a window at a time. A
// norm needs the statistics of its whole input, so that input is stored whole, and a section ends
// there.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

struct Section {
  Graph graph;  ///< At most one norm has `external_statistics`, and that norm reads a source.
  /// The halo of each source: how many of its pixels beyond a window the result depends on.
  std::vector<std::int64_t> halos;
};

/// The first section holds every layer at the latent's size, and must not be run in windows. The
/// inputs of the first `stored_levels` upsamplings (at least one) are stored whole too, which
/// trades memory for narrower halos. Throws plugin::Unsupported if the decoder cannot be cut.
std::vector<Section> cut_into_sections(const Graph& graph, std::int64_t stored_levels);

}  // namespace vae
