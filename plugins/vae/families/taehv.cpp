// Loads the tiny video decoders: TAEHV, and its kin for Wan, HunyuanVideo 1.5 and LTX. All their
// layers are 2-D, and are numbered in one sequence.
#include <fmt/core.h>

#include <array>

#include "vae/families/families.hpp"
#include "vae/families/latent_statistics.hpp"
#include "vae/families/tiny_block.hpp"

namespace vae {
namespace {

constexpr int taehv_levels = 3;
constexpr int last_taehv_layer = 22;

std::string taehv_layer(int number) { return fmt::format("decoder.{}", number); }

/// Returns the name of a level's layer. Three blocks are followed by an upsampling, the 1x1
/// convolution that grows frames, and a 3x3 convolution.
std::string taehv_layer(int level, int place) { return taehv_layer(3 + 6 * level + place); }

/// Several of these decoders have the same tensors, so their author tells them by the file's name.
bool is_named(const decodebench::tensorfile::Reader& file, std::string_view part) {
  return file.path().filename().string().find(part) != std::string::npos;
}

void check_taehv_kind(const decodebench::tensorfile::Reader& file, const GraphBuilder& builder,
                      Description& config) {
  config.allow("act_fn", {R"("relu")"});
  if (builder.has_layer(taehv_layer(0)))
    builder.refuse("is a 'super' TAEHV, with depthwise filters, and that is not supported");
  const std::int64_t channels = builder.input_channels_of(taehv_layer(1));
  if (channels == 24)
    builder.refuse("is taeh3, which drops frames throughout a clip, and that is not supported");
  if (channels != 32) return;
  if (is_named(file, "lighttae"))
    builder.refuse("is LightTAE for HunyuanVideo 1.5, with leaky ReLUs, and that is not supported");
  config.remarks.push_back(
      {"This TAEHV uses ReLU, as its author's taehv1_5 does. ComfyUI would use a leaky ReLU."});
}

LatentScaling taehv_scaling(const decodebench::tensorfile::Reader& file, std::int64_t channels) {
  // HunyuanVideo's latent has 16 channels too.
  const bool is_for_wan = channels == 48 || (channels == 16 && is_named(file, "taew"));
  LatentScaling scaling = is_for_wan ? wan_latent_statistics(channels) : LatentScaling{};
  scaling.takes_sampler_latent = !is_named(file, "lighttae");
  scaling.comfyui_saves_sampler_latent = channels == 128;  // LTX
  return scaling;
}

std::optional<Graph> load_taehv(decodebench::tensorfile::Reader& file, const std::string& prefix,
                                Description& config) {
  GraphBuilder builder(file, prefix, taehv_family());
  if (!builder.has_tensor(taehv_layer(last_taehv_layer) + ".bias")) return std::nullopt;
  check_taehv_kind(file, builder, config);
  ValueId x = builder.activate(builder.add_latent(taehv_layer(1)), Activation::soft_clamp);
  x = relu(builder, builder.conv(x, taehv_layer(1)));
  std::int64_t time_scale = 1;
  for (int level = 0; level < taehv_levels; ++level) {
    for (int place = 0; place < 3; ++place) x = tiny_block(builder, x, taehv_layer(level, place));
    // A 1x1 convolution commutes with the upsampling before it, so it runs on the small image.
    const std::int64_t width = builder.width_of(x);
    const std::string grow = taehv_layer(level, 4) + ".conv";
    x = builder.conv(x, grow);
    const std::int64_t side = file.entry(prefix + grow + ".weight").shape.back();
    const std::int64_t time = builder.width_of(x) / width;
    if (side != 1 || time > 2 || time * width != builder.width_of(x))
      builder.refuse(fmt::format("has '{}', which does not make one or two frames of each", grow));
    time_scale *= time;
    // The clip's surplus first frames are dropped only after the last block has remembered them.
    Shuffle frames{.time = time, .dropped = level + 1 == taehv_levels ? time_scale - 1 : 0};
    for (std::int64_t frame = 0; frame < time; ++frame)
      frames.parts.push_back({frame * width, width, frame});
    if (time > 1 || frames.dropped > 0) x = builder.shuffle(x, width, frames);
    x = builder.conv(builder.upsample(x), taehv_layer(level, 5));
  }
  x = builder.conv(relu(builder, x), taehv_layer(last_taehv_layer));
  if (builder.width_of(x) == 12 || builder.width_of(x) == 48)
    x = builder.pixel_shuffle_result(builder.width_of(x) == 12 ? 2 : 4);
  x = builder.activate(x, Activation::to_signed);
  // Its author clamps the picture, and ComfyUI does not.
  if (config.flag("clip_output").value_or(true)) builder.activate(x, Activation::clamp);
  Graph graph = builder.finish("decoder.");
  graph.latent_scaling = taehv_scaling(file, graph.latent_channels);
  return graph;
}

SeededWeights seed_taehv(const NamedModel& model) {
  constexpr std::array<std::int64_t, 4> widths{256, 128, 64, 64};
  WeightGenerator generator(tiny_seed_gain);
  generator.conv(taehv_layer(1), model.latent_channels, widths.front(), 3);
  for (int level = 0; level < taehv_levels; ++level) {
    const std::int64_t width = widths.at(level);
    for (int place = 0; place < 3; ++place)
      seed_tiny_block(generator, taehv_layer(level, place), width, 2);
    generator.conv(taehv_layer(level, 4) + ".conv", width, level > 0 ? 2 * width : width, 1, false);
    generator.conv(taehv_layer(level, 5), width, widths.at(level + 1), 3, false);
  }
  // The picture is clamped to [0, 1], which would hide errors unless most of it lies within that.
  generator.add(taehv_layer(last_taehv_layer) + ".weight", {3, widths.back(), 3, 3}, 0, 0.03F);
  generator.add(taehv_layer(last_taehv_layer) + ".bias", {3}, 0.5F, 0.01F);
  return generator.take();
}

}  // namespace

const Family& taehv_family() {
  static const Family family{.name = "TAEHV",
                             .load = load_taehv,
                             .seed = seed_taehv,
                             .models = {{"taehv", 16, "taehv-2", 0.476986}},
                             .is_video = true};
  return family;
}

}  // namespace vae
