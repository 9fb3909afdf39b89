// Cuts a picture decoder into sections that can each be run a window at a time, with the answer of
// the whole. A norm needs the statistics of its whole input, so that input is kept whole, and a
// section ends there.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

struct Section {
  Graph graph;  ///< it has at most one norm with `given_statistics`, which reads a source
  /// For each source: how far beyond a window, in its own pixels, the result depends on it.
  std::vector<std::int64_t> halos;
};

/// The first section is the whole stage at the latent's size, and must not be run in windows. The
/// inputs of the first `kept_levels` upsamplings (at least one) are kept whole too, which trades
/// memory for narrower halos. Throws plugin::Unsupported for a decoder that cannot be cut so.
std::vector<Section> cut_into_sections(const Graph& graph, std::int64_t stored_levels);

}  // namespace vae
