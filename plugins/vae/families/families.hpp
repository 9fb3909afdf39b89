// The model families. A new one is a file with its two functions, and its row here.
#pragma once

#include "vae/families/builder.hpp"
#include "vae/families/description.hpp"
#include "vae/families/seeded.hpp"

namespace vae {

/// What `model` may name.
struct NamedModel {
  const char* name;
  std::int64_t latent_channels;
  const char* file;  ///< of its seeded weights. The number changes whenever the values do
  /// The sampler's latent is the autoencoder's, less the shift, times the scale. 0 if unknown.
  double scale = 0;
  double shift = 0;
  bool is_still = false;  ///< a video decoder that is used on one frame
};

/// Gives none if the file does not hold its family under this prefix.
using Loader = std::optional<Graph>(decodebench::tensorfile::Reader& file,
                                    const std::string& prefix, Description& said);
using Seeder = Seeded(const NamedModel& model);

/// Of AutoencoderKL's norms.
inline constexpr std::int64_t usual_groups = 32;

Loader load_autoencoder_kl, load_ltx, load_taesd, load_wan;
Seeder seed_autoencoder_kl, seed_ltx, seed_taesd, seed_wan;

struct Family {
  const char* name;
  Loader* load;
  Seeder* seed;
  std::vector<NamedModel> models;
};

/// Loaders are tried in this order. Wan's comes first, since it shares tensor names with the next.
inline const std::vector<Family>& families() {
  static const std::vector<Family> all{
      {"Wan",
       load_wan,
       seed_wan,
       {{"wan", 16, "wan-1"}, {"wan22", 48, "wan22-1"}, {"qwen", 16, "wan-1", 0, 0, true}}},
      {"AutoencoderKL",
       load_autoencoder_kl,
       seed_autoencoder_kl,
       {{"sd", 4, "kl4-1", 0.18215},
        {"sdxl", 4, "kl4-1", 0.13025},
        {"sd3", 16, "kl16-1", 1.5305, 0.0609},
        {"flux", 16, "kl16-1", 0.3611, 0.1159},
        {"flux2", 32, "kl32-1"}}},
      {"TAESD", load_taesd, seed_taesd, {{"taesd", 4, "taesd-1", 0.18215}}},
      {"LTX",
       load_ltx,
       seed_ltx,
       {{"ltx", 128, "ltx-1"}, {"ltx2", 128, "ltx2-1"}, {"ltx23", 128, "ltx23-1"}}}};
  return all;
}

}  // namespace vae
