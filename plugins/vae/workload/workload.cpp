#include "vae/workload/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>

#include "vae/families/load.hpp"
#include "vae/graph/passes.hpp"
#include "vae/workload/hard_latents.hpp"
#include "vae/workload/latent_file.hpp"
#include "vae/workload/outline.hpp"
#include "vae/workload/tasks.hpp"

namespace vae {
namespace {

using plugin::Case;
using plugin::Invalid;

constexpr double longest_side = 32768;
constexpr double max_tiles = 100000;

std::int64_t to_latent_cells(const plugin::Arguments& parameters, const char* name,
                             std::int64_t scale) {
  const std::int64_t pixels = parameters.integer(name);
  if (pixels % scale == 0) return pixels / scale;
  const std::int64_t below = pixels / scale * scale;
  throw Invalid(name, fmt::format("{} ({}) must be a multiple of {}; use {}{}", name, pixels, scale,
                                  below > 0 ? fmt::format("{} or ", below) : "", below + scale));
}

std::int64_t latent_frames(const plugin::Arguments& parameters, const Graph& graph) {
  const auto [fewest_latent, fewest, latent_step, step] = graph.clip_lengths();
  const std::int64_t frames =
      parameters.has("frames") ? parameters.integer("frames")
      : !parameters.given("weights") && is_for_stills(parameters.text("model"))
          ? 1
          : fewest + 4 / latent_step * step;
  const std::int64_t steps = std::max<std::int64_t>(frames - fewest, 0) / step;
  const std::int64_t below = fewest + steps * step;
  if (below == frames) return fewest_latent + steps * latent_step;
  throw Invalid(
      "frames",
      fmt::format("frames ({}) must be {} more than a multiple of {}; use {} or {}", frames,
                  fewest == 1 ? "one" : std::to_string(fewest), step, below, below + step));
}

/// Takes the job's shape from the input file if there is one, and from the parameters otherwise.
JobShape job_shape(const Case& item, const Graph& graph) {
  const plugin::Arguments& parameters = item.parameters;
  const std::int64_t scale = graph.scale();
  if (!graph.is_video && parameters.has("frames") && parameters.integer("frames") != 1) {
    throw Invalid("frames",
                  fmt::format("{} decodes pictures, not frames; use batch_size, or 'model: wan'",
                              graph.family));
  }
  for (const char* name : {"latent_space", "latent_scale", "latent_shift", "latent_axes"}) {
    if (parameters.has(name) && item.file.empty())
      throw Invalid(name, fmt::format("{} describes an 'input', and the case has none", name));
  }
  const JobShape shape = !item.file.empty()
                             ? LatentFile(item, graph).shape()
                             : JobShape{parameters.integer("batch_size"),
                                        {to_latent_cells(parameters, "height", scale),
                                         to_latent_cells(parameters, "width", scale)},
                                        graph.is_video ? latent_frames(parameters, graph) : 1};
  std::map<std::string, std::int64_t> resolved{{"batch_size", shape.batch},
                                               {"height", shape.latent.height * scale},
                                               {"width", shape.latent.width * scale}};
  if (graph.is_video) resolved["frames"] = graph.output_frames(shape.latent_frames);
  for (const auto& [name, value] : resolved) {
    if (parameters.given(name) && parameters.integer(name) != value) {
      throw Invalid(name, fmt::format("{} is {}, but the input makes it {}; leave it out", name,
                                      parameters.integer(name), value));
    }
    item.host.parameter(name.c_str(), value);
  }
  return shape;
}

void check_exact_tiling(const Case& item, const Graph& graph, Extent latent) {
  const plugin::Arguments& parameters = item.parameters;
  if (!parameters.given("tile_size")) item.host.parameter("tile_size", "auto");
  if (parameters.is("tile_size", "auto") || parameters.integer("tile_size") == 0) return;
  const auto side = static_cast<double>(to_latent_cells(parameters, "tile_size", graph.scale()));
  // A clip gets fewer tiles, since each of its tiles has programs of its own.
  const double most = graph.is_streamed() ? 256 : max_tiles;
  if (static_cast<double>(latent.area()) / (side * side) > most) {
    throw Invalid("tile_size", fmt::format("this makes over {} tiles; raise tile_size", most));
  }
}

/// Validates the tiling parameters. Returns the blended tiling, or none if untiled or exact.
Tiling checked_tiling(const Case& item, const Graph& graph, Extent latent) {
  const plugin::Arguments& parameters = item.parameters;
  if (parameters.is("tiling", "exact")) {
    check_exact_tiling(item, graph, latent);
    return {};
  }
  const std::int64_t scale = graph.scale();
  const bool automatic = parameters.is("tile_size", "auto");
  const std::int64_t tile = automatic ? fixed_auto_tile : parameters.integer("tile_size");
  // A named scheme is part of the identity, since even the default one keeps `auto` from choosing
  // exact tiling.
  if (automatic && parameters.given("tiling"))
    item.host.identity("tiling", parameters.text("tiling"));
  if (tile == 0) return {};
  if (parameters.integer("overlap") >= tile) {
    throw Invalid(
        parameters.given("overlap") ? "overlap" : "tile_size",
        fmt::format("overlap ({}) must be smaller than tile_size ({}{})",
                    parameters.integer("overlap"), automatic ? "auto, which may be " : "", tile));
  }
  if (!automatic) to_latent_cells(parameters, "tile_size", scale);
  to_latent_cells(parameters, "overlap", scale);
  const Tiling requested = requested_tiling(parameters, scale);
  if (requested.scheme == Scheme::comfyui && requested.tile < 2) {
    throw Invalid(
        "tile_size",
        fmt::format("comfyui tiling halves the tile, so tile_size must be at least {}", 2 * scale));
  }
  const Tiling tiling = effective_tiling(requested, latent);
  if (tiling.tile == 0) return tiling;
  const auto step = static_cast<double>(tiling.tile - tiling.overlap);
  if (static_cast<double>(latent.area()) / (step * step) > max_tiles) {
    throw Invalid(
        "tile_size",
        fmt::format("this makes over {} tiles; raise tile_size or lower the overlap", max_tiles));
  }
  if (!automatic && tiling.overlap != requested.overlap) {
    item.host.remark(fmt::format("comfyui tiling caps the overlap at a quarter of the tile: {} px.",
                                 tiling.overlap * scale));
  }
  return tiling;
}

void resolve_padding(const Case& item, const Graph& graph, const std::vector<Extent>& tiles) {
  const plugin::Arguments& parameters = item.parameters;
  if (!has_padding_choice(graph)) {
    if (!parameters.has("padding")) return;
    throw Invalid("padding", "padding can be chosen only for " + families_with_padding_choice());
  }
  const bool reflects =
      parameters.has("padding") ? parameters.is("padding", "reflect") : graph.reflects();
  item.host.parameter("padding", reflects ? "reflect" : "zeros");
  const auto is_thin = [](Extent tile) { return std::min(tile.height, tile.width) < 2; };
  if (reflects && std::ranges::any_of(tiles, is_thin)) {
    throw Invalid(
        tiles.size() > 1 ? "tile_size" : "height",
        fmt::format("this decoder pads by reflection, so a picture, or a blended tile, must "
                    "have at least {} px each way",
                    2 * graph.scale()));
  }
}

/// Refuses tiles for a model that only diffusers can load, since its reference cannot tile.
void refuse_foreign_tiles(const Case& item, const Graph& graph) {
  if (!item.parameters.is("tile_size", "auto") && item.parameters.integer("tile_size") != 0) {
    throw Invalid("tile_size",
                  fmt::format("{} is held to its untiled picture; leave tile_size out, and "
                              "give a variant that tiles 'min_psnr_db'",
                              graph.family));
  }
  item.host.parameter("tile_size", std::int64_t{0});
}

struct VaeDecode {
  static inline const std::string models = model_names();
  static inline const std::string padding_help =
      "Of " + families_with_padding_choice() + "'s convolutions, in place of what the weights say";
  static inline const std::array<dcb_parameter, 17> parameters{{
      {"model", DCB_TYPE_TEXT, "The architecture, with seeded weights; 'weights' overrides it",
       "sd", models.c_str()},
      {"weights", DCB_TYPE_PATH, "A .safetensors file, or a diffusers folder"},
      {"weights_folder", DCB_TYPE_PATH, "Filled in for variants, if 'weights' names a folder"},
      {"batch_size", DCB_TYPE_INTEGER, "Images in one call", "1", nullptr, 1, 65536},
      {"height", DCB_TYPE_INTEGER, "Of the picture, in pixels", "512", nullptr, 1, longest_side},
      {"width", DCB_TYPE_INTEGER, "Of the picture, in pixels", "512", nullptr, 1, longest_side},
      {"frames", DCB_TYPE_INTEGER, "Of a video: 4k + 1, or 8k + 1 for LTX; k is 4 if not given",
       nullptr, nullptr, 1, 100001},
      {"tile_size", DCB_TYPE_INTEGER,
       "In output pixels; 0 is untiled, auto leaves it to the variant", "0", "auto", 0,
       longest_side, DCB_PARAMETER_ADJUSTABLE, "0"},
      {"overlap", DCB_TYPE_INTEGER, "Between tiles, in output pixels", "64", nullptr, 0,
       longest_side, DCB_PARAMETER_ADJUSTABLE},
      {"tiling", DCB_TYPE_TEXT,
       "How tiles are laid out and blended; exact gives the untiled picture", "feather",
       "feather|comfyui|diffusers|exact", 0, 0, DCB_PARAMETER_ADJUSTABLE},
      {"memory_budget", DCB_TYPE_BYTES,
       "The working memory that a decoder may use; by default half of the device's", nullptr,
       nullptr, 1, 1e15},
      {"clamp", DCB_TYPE_BOOL, "Limits the decoder's values to [-1, 1], as ComfyUI's pictures are"},
      {"padding", DCB_TYPE_TEXT, padding_help.c_str(), nullptr, "zeros|reflect"},
      {"latent_space", DCB_TYPE_TEXT, "Whose latent the input is, if the file does not say",
       nullptr, "sampler|vae"},
      {"latent_scale", DCB_TYPE_REAL,
       "The sampler's latent is the VAE's, less the shift, times this", nullptr, nullptr, 1e-6,
       1e6},
      {"latent_shift", DCB_TYPE_REAL, "See latent_scale"},
      {"latent_axes", DCB_TYPE_TEXT, "Of an input of four axes for a video decoder", nullptr,
       "NCHW|CTHW"},
  }};
  static constexpr std::array<dcb_tolerance, 6> tolerances{{{"fp32", 1e-4},
                                                            {"tf32", 5e-3},
                                                            {"fp16", 1e-2},
                                                            {"bf16", 5e-2},
                                                            {"fp16-storage", 1e-2},
                                                            {"bf16-storage", 5e-2}}};

  static constexpr std::array check_cases{
      "model=taesd height=64 width=64",
      "model=taesd height=8 width=8",
      "model=taesd height=24 width=136 batch_size=3",
      "model=taesd height=104 width=72 tile_size=64 overlap=16",
      "model=taesd height=72 width=104 tile_size=64 overlap=16 tiling=comfyui",
      "model=taesd height=72 width=104 tile_size=64 overlap=16 tiling=diffusers",
      "model=sd height=40 width=24"};

  static dcb_problem resolve(const Case& item) {
    const Outline& outline = resolve_weights(item);
    const Graph& graph = outline.graph;
    const JobShape job = job_shape(item, graph);
    if (!item.file.empty()) {
      const LatentFile latent(item, graph);
      for (const std::string& remark : latent.remarks()) item.host.remark(remark);
      if (!latent.model().empty()) item.host.parameter("latent_model", latent.model());
      if (!latent.conversion_hash().empty()) item.host.identity("latent", latent.conversion_hash());
    }
    const Shape latent{graph.latent_channels, job.latent, job.latent_frames};
    const Shape picture{graph.output_channels(), job.latent.times(graph.scale()),
                        graph.output_frames(job.latent_frames)};
    const bool is_foreign = !outline.refusal.empty();
    if (is_foreign) refuse_foreign_tiles(item, graph);
    const Tiling tiling = is_foreign ? Tiling{} : checked_tiling(item, graph, job.latent);
    resolve_padding(item, graph, tile_extents(job.latent, tiling));
    const auto lengths = [&](Shape shape) {
      std::vector all{job.batch, shape.channels, shape.extent.height, shape.extent.width};
      if (graph.is_video) all.insert(all.begin() + 2, shape.images);
      return all;
    };
    item.host.input("latent", lengths(latent));
    item.host.output("output", lengths(picture));

    const auto batch = static_cast<double>(job.batch);
    const double pictures = batch * static_cast<double>(picture.images);
    item.host.counter(graph.is_video ? "frames" : "images", pictures);
    item.host.counter("megapixels", pictures * static_cast<double>(picture.extent.area()) / 1e6);
    Graph needed = graph;
    if (graph.is_video && job.latent_frames == 1) flatten_time(needed);
    dcb_problem problem{.flop = batch * needed.flop(job.latent, job.latent_frames),
                        .output_low = -1,
                        .output_high = 1};
    for (const Extent tile : tile_extents(job.latent, tiling)) {
      problem.planned_flop += batch * graph.flop(tile, job.latent_frames);
    }
    const std::size_t image_values = latent.size() + picture.size();
    problem.bytes = sizeof(float) * (static_cast<double>(outline.parameters) +
                                     batch * static_cast<double>(image_values));
    return problem;
  }

  static std::vector<plugin::Task> split(const Case& item) {
    const Graph& graph = outline_of(item).graph;
    const JobShape job = job_shape(item, graph);
    return tasks_of(graph, job, checked_tiling(item, graph, job.latent));
  }

  static void make_inputs(const Case& /*item*/, std::uint64_t seed, plugin::Tensors inputs) {
    std::mt19937_64 random(seed);
    std::normal_distribution<float> noise;
    std::ranges::generate(inputs[0].values<float>(), [&] { return noise(random); });
  }

  static std::vector<plugin::HardInput> hard_inputs(const Case& item) {
    return hard_latents(outline_of(item).graph);
  }
  static void make_hard_input(const Case& /*item*/, std::string_view kind, plugin::Tensors inputs) {
    make_hard_latent(kind, inputs[0]);
  }

  static void read_inputs(const Case& item, plugin::Tensors inputs) {
    LatentFile(item, outline_of(item).graph).convert(inputs[0].values<float>());
  }
};

}  // namespace

dcb_workload describe_workload() {
  return plugin::workload<VaeDecode>("vae_decode", "reference",
                                     "Decodes a diffusion model's latents into pictures or video");
}

}  // namespace vae
