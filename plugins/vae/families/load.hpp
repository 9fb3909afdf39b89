// From weights on disk to a Graph.
#pragma once

#include <filesystem>
#include <string>

#include "vae/families/description.hpp"
#include "vae/graph/graph.hpp"

namespace vae {

/// As "a|b|c".
std::string model_names();
/// The seeded weights of one of those, under `cache`. They are written unless they are there,
/// whole.
std::filesystem::path synthetic_weights(const std::string& name,
                                        const std::filesystem::path& cache);

/// The facts that go with one of those names.
LatentScaling latent_scaling_of(const std::string& name);
/// Whether it names a video decoder that is used on one frame.
bool is_for_stills(const std::string& name);

/// Whether the parameter `padding` may be given for this graph's family.
bool has_padding_choice(const Graph& graph);
/// Returns the names of the families for which it may, joined by "and".
std::string families_with_padding_choice();

/// The file itself, or the VAE's file or index in a diffusers folder. Throws a tensorfile::Error.
std::filesystem::path find_weights(const std::filesystem::path& path);

/// Finds the decoder in a file of any supported naming. Throws a tensorfile::Error that says what
/// the file is instead.
Graph load_graph(const std::filesystem::path& file);

struct Model {
  Graph graph;
  std::vector<std::filesystem::path> files;  ///< that it came from
  std::vector<std::string> unknown_keys;     ///< of its description
  std::vector<Remark> remarks;
};
Model load_model(const std::filesystem::path& file);

/// Of its bytes.
std::string hash_file(const std::filesystem::path& file);

/// A hash of the layers' fp32 weights, padding and any unusual groups, so the same in every naming.
/// It is part of a series' identity: a loader that reorders its layers starts new series.
std::string fingerprint(const Graph& graph);

}  // namespace vae
