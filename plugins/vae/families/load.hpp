// Loads a Graph from weights on disk, and answers questions about the table of families.
#pragma once

#include <filesystem>
#include <string>

#include "vae/families/description.hpp"
#include "vae/graph/graph.hpp"

namespace vae {

/// Returns the values that the parameter `model` takes, as "a|b|c".
std::string model_names();
/// Returns the file of a named model's seeded weights under `cache`. It is written first if it is
/// missing or damaged.
std::filesystem::path synthetic_weights(const std::string& name,
                                        const std::filesystem::path& cache);

/// Returns a named model's latent scaling, which is empty if unknown.
LatentScaling latent_scaling_of(const std::string& name);
/// Whether the named model is a video decoder that is normally used on one frame.
bool is_for_stills(const std::string& name);

/// Whether the parameter `padding` may be given for this graph's family.
bool has_padding_choice(const Graph& graph);
/// Returns the names of the families that take `padding`, joined by "and".
std::string families_with_padding_choice();

/// Resolves a path to a weight file or an index of shards. The path may be a diffusers folder.
/// Throws a tensorfile::Error if the folder holds no weights.
std::filesystem::path find_weights(const std::filesystem::path& path);

/// Finds the decoder in a file of any supported naming. Throws a tensorfile::Error that says what
/// the file is instead.
Graph load_graph(const std::filesystem::path& file);

struct Model {
  Graph graph;
  std::vector<std::filesystem::path> files;  ///< The files that it was read from.
  /// The description's keys that the loader does not know.
  std::vector<std::string> unknown_keys;
  std::vector<Remark> remarks;
};
Model load_model(const std::filesystem::path& file);

std::string hash_file(const std::filesystem::path& file);

/// Hashes the layers' fp32 weights, padding and any unusual group count, so that the tensors' names
/// do not matter. The hash is part of a series' identity, so a loader that reorders its layers
/// starts new series.
std::string fingerprint(const Graph& graph);

}  // namespace vae
