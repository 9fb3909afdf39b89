// The table of model families. To add one, write a file that defines its Family, and list it here.
// Only that file knows the family's tensor names.
#pragma once

#include "vae/families/builder.hpp"
#include "vae/families/description.hpp"
#include "vae/families/seeded.hpp"

namespace vae {

/// A value of the parameter `model`: an architecture whose weights are generated from a seed.
struct NamedModel {
  const char* name;
  std::int64_t latent_channels;
  /// The stem of the cached weight file. Its number must change whenever the values do.
  const char* file;
  /// The sampler's latent is (the autoencoder's - shift) * scale. The scale is 0 if unknown.
  double scale = 0;
  double shift = 0;
  bool is_still = false;  ///< Whether this video decoder is normally used on one frame.
};

/// An architecture: how to load its weights, and the traits that the rest of the plugin asks about.
struct Family {
  using Reader = decodebench::tensorfile::Reader;

  const char* name;
  /// Builds the graph, or returns nullopt if the file has no such decoder under `prefix`.
  std::optional<Graph> (*load)(Reader& file, const std::string& prefix, Description& config);
  /// Generates the weights of one of `models`.
  SeededWeights (*seed)(const NamedModel& model);
  std::vector<NamedModel> models;

  bool is_video = false;
  /// Whether the parameter `padding` applies, because the tensors do not show the padding.
  bool has_padding_choice = false;
  /// The group count of its norms where the config gives none; 0 if no config can change it.
  std::int64_t default_groups = 0;
  /// A tensor name that it shares with unsupported video decoders. A file that has this tensor,
  /// and that no family loads, is reported as such a decoder.
  const char* video_lookalike = nullptr;
  /// Renames the tensors of a file that was saved in some other form, before any loader runs.
  void (*restore_names)(Reader& file) = nullptr;
};

const Family& autoencoder_kl_family();
const Family& ltx_family();
const Family& qwen21_family();
const Family& taehv_family();
const Family& taesd_family();
const Family& wan_family();

/// Loaders are tried in this order. Wan and Qwen-Image 2.1 come first, since they share some of
/// AutoencoderKL's tensor names.
inline std::vector<const Family*> families() {
  return {&wan_family(),   &qwen21_family(), &autoencoder_kl_family(),
          &taesd_family(), &ltx_family(),    &taehv_family()};
}

/// Returns "neither Wan's nor LTX's nor ...", for the message about an unsupported video decoder.
std::string no_video_family();

}  // namespace vae
