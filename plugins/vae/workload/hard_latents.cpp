#include "vae/workload/hard_latents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace vae {
namespace {

struct LatentKind {
  const char* name;
  const char* help;
  /// Replaces a value of noise. `is_corner` says that it is the first or the last of its plane.
  float (*replace)(float noise, bool is_corner);
};

constexpr std::array<LatentKind, 3> latent_kinds{{
    {"strong_latent", "a small latent, six times as strong as noise",
     [](float noise, bool /*is_corner*/) { return 6 * noise; }},
    {"corner_outliers", "a small latent with outliers in its corners",
     [](float noise, bool is_corner) { return is_corner ? 15 * noise : noise; }},
    {"empty_latent", "a small latent of zeros",
     [](float /*noise*/, bool /*is_corner*/) { return 0.F; }},
}};

}  // namespace

std::vector<decodebench::plugin::HardInput> hard_latents(const Graph& graph) {
  // Padding by reflection needs two cells each way. The last four parameters describe an `input`.
  const std::string parameters = fmt::format(
      "batch_size=1 height={} width={} frames={} latent_space= latent_scale= latent_shift= "
      "latent_axes=",
      2 * graph.scale(), 3 * graph.scale(), graph.is_video ? graph.output_frames(2) : 1);
  std::vector<decodebench::plugin::HardInput> all;
  all.reserve(latent_kinds.size());
  for (const LatentKind& kind : latent_kinds)
    all.push_back({kind.name, kind.help, parameters, DCB_HARD_INPUT_QUICK});
  return all;
}

void make_hard_latent(std::string_view kind, const decodebench::plugin::Tensor& latent) {
  const auto replace = std::ranges::find(latent_kinds, kind, &LatentKind::name)->replace;
  const std::span<const std::int64_t> sides = latent.shape().last(2);
  const auto plane = static_cast<std::size_t>(sides[0] * sides[1]);
  const std::span<float> values = latent.values<float>();
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = replace(values[i], i % plane == 0 || i % plane == plane - 1);
}

}  // namespace vae
