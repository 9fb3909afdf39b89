// The hard inputs of vae_decode: latents that users really have, and that noise does not resemble.
#pragma once

#include <decodebench/plugin.hpp>

#include "vae/graph/graph.hpp"

namespace vae {

/// The reference is slow, so they are all of a few cells, whatever the case's own size.
std::vector<decodebench::plugin::HardInput> hard_latents(const Graph& graph);

/// Rewrites a latent of normal noise as one of those kinds.
void make_hard_latent(std::string_view kind, const decodebench::plugin::Tensor& latent);

}  // namespace vae
