// From weights on disk to a Graph.
#pragma once

#include <filesystem>
#include <string>

#include "vae/model/graph.hpp"

namespace vae {

/// The file itself, or the VAE's file in a diffusers folder. Throws a tensorfile::Error.
std::filesystem::path find_weights(const std::filesystem::path& path);

/// Finds the decoder in a file of any supported naming. Throws a tensorfile::Error that says what
/// the file is instead.
Graph load_graph(const std::filesystem::path& file);

/// A hash of the layers' fp32 weights, so the same in every naming. It is part of a series'
/// identity: a loader that reorders its layers starts new series.
std::string fingerprint(const Graph& graph);

}  // namespace vae
