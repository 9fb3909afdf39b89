// Loads the video decoders of LTX 0.9.5, 2.0 and 2.3, in their original names and in diffusers'.
// Widths, depths and strides come from the tensors. Padding, causality and the upsamplers'
// shortcuts do not show there, so they come from the description, or else are those of the released
// model.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "vae/families/families.hpp"

namespace vae {
namespace {

/// Builds tensor names in either naming. Level 0 is at the latent's size, and each later level
/// starts with an upsampler.
struct LtxNames {
  bool original = false;

  [[nodiscard]] std::string level(std::size_t number) const {
    if (original) return fmt::format("decoder.up_blocks.{}.", 2 * number);
    return number == 0 ? "decoder.mid_block." : fmt::format("decoder.up_blocks.{}.", number - 1);
  }
  [[nodiscard]] std::string block(std::size_t number, int index) const {
    return fmt::format("{}{}.{}.", level(number), original ? "res_blocks" : "resnets", index);
  }
  [[nodiscard]] std::string upsampler(std::size_t number) const {
    return original ? fmt::format("decoder.up_blocks.{}.conv.conv", 2 * number - 1)
                    : level(number) + "upsamplers.0.conv.conv";
  }
  [[nodiscard]] std::string last() const { return original ? "decoder.last_" : "decoder."; }
};

class LtxBuilder : public GraphBuilder {
 public:
  using GraphBuilder::GraphBuilder;

  /// Computes the timestep's embedding, which is added to the scales and shifts of the norms under
  /// `scope`. Returns no values for a model that takes no timestep.
  std::vector<double> embedding(const std::string& scope, std::int64_t length) {
    if (!timestep) return {};
    constexpr int waves = 128;
    std::vector<double> values(std::size_t{2} * waves);
    for (int i = 0; i < waves; ++i) {
      const double angle = *timestep * std::pow(10000, -static_cast<double>(i) / waves);
      values[i] = std::cos(angle);
      values[waves + i] = std::sin(angle);
    }
    values = linear(scope + "time_embedder.timestep_embedder.linear_1", values, length);
    for (double& value : values) value /= 1 + std::exp(-value);
    return linear(scope + "time_embedder.timestep_embedder.linear_2", values, length);
  }

  /// Adds the learned table to an embedding. The result holds a shift and then a scale for each of
  /// one or two norms.
  std::vector<double> modulation(const std::string& scope, std::vector<double> embedded) {
    if (embedded.empty()) return {};
    const std::vector<float> table = read_vector(scope + "scale_shift_table", std::ssize(embedded));
    std::ranges::transform(embedded, table, embedded.begin(), std::plus());
    return embedded;
  }

  ValueId norm_silu(ValueId x, const std::string& name, const std::vector<double>& modulation,
                    std::int64_t which) {
    const std::int64_t width = width_of(x);
    std::vector<float> scale(width, 1);
    std::vector<float> shift;
    for (std::int64_t c = 0; c < width && !modulation.empty(); ++c) {
      shift.push_back(static_cast<float>(modulation.at(2 * which * width + c)));
      scale[c] += static_cast<float>(modulation.at((2 * which + 1) * width + c));
    }
    return activate(rms_norm(x, name, 1e-8F, scale, shift), Activation::silu);
  }

  ValueId residual(ValueId x, const std::string& name, const std::vector<double>& embedded) {
    const std::vector<double> modulations = modulation(name, embedded);
    const ValueId hidden =
        temporal_conv(norm_silu(x, name + "norm1", modulations, 0), name + "conv1.conv", stack);
    if (width_of(hidden) != width_of(x))
      refuse(fmt::format("has '{}conv1', which changes the width", name));
    // The delay goes first, so that a pass can fuse the sum into the second convolution.
    const ValueId skip = delay(x, 2 * stack.lag);
    return add(temporal_conv(norm_silu(hidden, name + "norm2", modulations, 1), name + "conv2.conv",
                             stack),
               skip);
  }

  FrameStack stack{.lag = 1, .repeats_ends = true};
  std::optional<double> timestep;

 private:
  std::vector<double> linear(const std::string& name, const std::vector<double>& x,
                             std::int64_t outputs) {
    const std::vector<float> weight = read_vector(name + ".weight", outputs * std::ssize(x));
    const std::vector<float> bias = read_vector(name + ".bias", outputs);
    std::vector<double> y(outputs);
    for (std::size_t i = 0; i < y.size(); ++i)
      y[i] = std::inner_product(x.begin(), x.end(), &weight[i * x.size()], double{bias[i]});
    return y;
  }
};

void refuse_other_ltx(const decodebench::tensorfile::Reader& file, const GraphBuilder& builder,
                      const std::string& prefix) {
  for (const auto& [name, entry] : file.entries()) {
    if (!name.starts_with(prefix + "decoder.")) continue;
    for (const auto& [mark, reason] :
         {std::pair{"per_channel_scale1", "LTX 0.9.1's decoder, which adds noise"},
          {".norm3.", "LTX 0.9.0's decoder"}}) {
      if (name.find(mark) != std::string::npos)
        builder.refuse(fmt::format("is {}, and that is not supported", reason));
    }
  }
}

/// Returns whether each upsampler has a shortcut, from the lowest resolution up. The list is empty
/// if the description does not say.
std::vector<bool> shortcuts_in(Description& config, std::size_t count) {
  std::vector<bool> all;
  const char* key = "upsample_residual";
  for (const double flag : config.numbers(key)) all.insert(all.begin(), flag != 0);
  if (all.size() == 1) all.resize(count, all.front());
  const bool has_decoder_blocks = config.find("decoder_blocks") != nullptr;
  if (const nlohmann::json* blocks =
          config.find(has_decoder_blocks ? "decoder_blocks" : "blocks")) {
    key = has_decoder_blocks ? "decoder_blocks" : "blocks";
    all.clear();
    for (const nlohmann::json& block : *blocks) {
      if (!block.is_array() || block.size() != 2 || !block[0].is_string())
        config.refuse(key, "which is no list of names and settings");
      const std::string kind = block[0];
      if (!kind.starts_with("compress")) continue;
      all.insert(all.begin(), block[1].is_object() && block[1].contains("residual") &&
                                  block[1]["residual"] == true);
    }
  }
  if (!all.empty() && all.size() != count)
    config.refuse(key, fmt::format("but the weights have {} upsamplers", count));
  return all;
}

/// Returns whether the description asks for padding by reflection, under either the original key or
/// diffusers'. Returns nullopt if it does not say.
std::optional<bool> configured_reflection(Description& config) {
  std::optional<bool> reflects;
  for (const char* key : {"spatial_padding_mode", "decoder_spatial_padding_mode"}) {
    config.allow(key, {R"("zeros")", R"("reflect")"});
    if (const nlohmann::json* mode = config.find(key)) reflects = *mode == "reflect";
  }
  const nlohmann::json* kind = config.find("_class_name");
  if (kind != nullptr && *kind == "AutoencoderKLLTXVideo") return reflects.value_or(false);
  return reflects;
}

void check_ltx_description(Description& config) {
  config.allow("_class_name", {R"("AutoencoderKLLTXVideo")", R"("AutoencoderKLLTX2Video")",
                               R"("CausalVideoAutoencoder")"});
  config.allow("norm_layer", {R"("pixel_norm")"});
  config.allow("dims", {"3"});
  config.allow("patch_size_t", {"1"});
  config.allow("use_quant_conv", {"false"});
  config.allow("decoder_inject_noise", {"false"});
  // These keys concern the encoder, or repeat what the tensors show.
  config.ignore({"in_channels",
                 "block_out_channels",
                 "down_block_types",
                 "layers_per_block",
                 "spatio_temporal_scaling",
                 "downsample_type",
                 "encoder_causal",
                 "encoder_blocks",
                 "encoder_spatial_padding_mode",
                 "encoder_base_channels",
                 "latent_log_var",
                 "blocks",
                 "double_z",
                 "normalize_latent_channels",
                 "resnet_norm_eps",
                 "upsample_type",
                 "upsample_factor",
                 "decoder_block_out_channels",
                 "decoder_layers_per_block",
                 "decoder_spatio_temporal_scaling",
                 "decoder_base_channels",
                 "spatial_compression_ratio",
                 "temporal_compression_ratio"});
}

LatentScaling ltx_scaling(GraphBuilder& builder, Description& config, bool original) {
  LatentScaling scaling{
      .gain = builder.constants(original ? "per_channel_statistics.std-of-means" : "latents_std"),
      .offset =
          builder.constants(original ? "per_channel_statistics.mean-of-means" : "latents_mean"),
      .comfyui_saves_sampler_latent = true};
  for (const double scale : config.numbers("scaling_factor")) {
    for (double& gain : scaling.gain) gain /= scale;
  }
  return scaling;
}

std::optional<Graph> load_ltx(decodebench::tensorfile::Reader& file, const std::string& prefix,
                              Description& config) {
  LtxBuilder builder(file, prefix, ltx_family());
  const LtxNames names{builder.has_layer("decoder.up_blocks.0.res_blocks.0.conv1.conv")};
  if (!names.original &&
      !(builder.has_tensor("latents_mean") && builder.has_layer("decoder.conv_in.conv")))
    return std::nullopt;
  refuse_other_ltx(file, builder, prefix);
  check_ltx_description(config);
  for (const char* key : {"causal_decoder", "decoder_causal"}) {
    if (config.flag(key).value_or(false)) builder.stack.lag = 0;
  }
  const bool takes_timestep = builder.has_tensor(names.last() + "scale_shift_table");
  config.expect("timestep_conditioning", takes_timestep ? 1 : 0);
  const std::vector<double> timestep = config.numbers("decode_timestep");
  const std::vector<double> multiplier = builder.constants("decoder.timestep_scale_multiplier");
  if (takes_timestep)
    builder.timestep =
        (timestep.empty() ? 0.05 : timestep[0]) * (multiplier.empty() ? 1000 : multiplier[0]);

  std::vector<std::int64_t> widths;
  constexpr std::size_t max_levels = 6;
  while (widths.size() < max_levels &&
         builder.has_layer(names.block(widths.size(), 0) + "conv1.conv"))
    widths.push_back(builder.input_channels_of(names.block(widths.size(), 0) + "conv1.conv"));
  if (widths.empty()) builder.refuse("looks like LTX, but has no residual blocks");
  const bool is_as_first_released = widths.size() <= 4;  // LTX 2.3 has five levels.
  std::vector<bool> shortcuts = shortcuts_in(config, widths.size() - 1);
  shortcuts.resize(widths.size() - 1, is_as_first_released);

  ValueId x = builder.temporal_conv(builder.add_latent("decoder.conv_in.conv"),
                                    "decoder.conv_in.conv", builder.stack);
  for (std::size_t level = 0; level < widths.size(); ++level) {
    if (level > 0) {
      const std::int64_t outputs =
          builder.width_of(builder.temporal_conv(x, names.upsampler(level), builder.stack));
      const std::int64_t block = outputs / widths[level];
      if ((block != 2 && block != 4 && block != 8) || block * widths[level] != outputs)
        builder.refuse(fmt::format("has '{}', which is no upsampler by 2", names.upsampler(level)));
      const std::int64_t space = block >= 4 ? 2 : 1;
      const std::int64_t time = block / (space * space);
      if (shortcuts[level - 1]) builder.add_input_to_result();
      x = builder.depth_to_space(space, time, [&](std::int64_t channel, const Shuffle::Part& part) {
        return ((channel * time + part.frame) * space + part.row) * space + part.column;
      });
    }
    const std::vector<double> embedded =
        builder.embedding(names.level(level), 4 * builder.width_of(x));
    for (int index = 0; builder.has_layer(names.block(level, index) + "conv1.conv"); ++index)
      x = builder.residual(x, names.block(level, index), embedded);
  }
  const std::vector<double> last =
      builder.modulation(names.last(), builder.embedding(names.last(), 2 * builder.width_of(x)));
  builder.temporal_conv(builder.norm_silu(x, "decoder.norm_out", last, 0), "decoder.conv_out.conv",
                        builder.stack);
  const std::int64_t patch = config.count("patch_size").value_or(4);
  if (patch > 8) config.refuse("patch_size", "which is not supported; it must be at most 8");
  config.expect("out_channels", builder.width_of(builder.unpatch_result(patch)));

  LatentScaling scaling = ltx_scaling(builder, config, names.original);
  Graph graph = builder.finish("decoder.");
  config.expect("latent_channels", graph.latent_channels);
  graph.latent_scaling = std::move(scaling);
  const std::optional<bool> reflects = configured_reflection(config);
  graph.set_padding(reflects.value_or(is_as_first_released && !takes_timestep));
  if (!reflects && !graph.reflects()) {
    config.remarks.push_back(
        {"The weights do not say how they are padded. They get zeros, as in diffusers; "
         "ComfyUI would take 'padding: reflect'.",
         "padding"});
  }
  return graph;
}

SeededWeights seed_ltx(const NamedModel& model) {
  struct SeededLevel {
    std::int64_t width;
    int blocks;
    std::int64_t block;  // The number of pixels that its upsampler makes of each one.
  };
  const std::string_view name = model.name;
  const std::vector<SeededLevel> levels =
      name == "ltx23"
          ? std::vector<SeededLevel>{{1024, 2, 0},
                                     {512, 2, 8},
                                     {512, 4, 8},
                                     {256, 6, 2},
                                     {128, 4, 4}}
          : std::vector<SeededLevel>{{1024, 5, 0}, {512, 5, 8}, {256, 5, 8}, {128, 5, 8}};
  WeightGenerator generator(1);
  const auto embedder = [&](const std::string& scope, std::int64_t length) {
    if (name != "ltx") return;
    generator.conv(scope + "time_embedder.timestep_embedder.linear_1", 256, length, 0);
    generator.conv(scope + "time_embedder.timestep_embedder.linear_2", length, length, 0);
  };
  const LtxNames names;
  std::int64_t width = levels.front().width;
  generator.temporal_conv("decoder.conv_in.conv", model.latent_channels, width, 3, 3);
  for (std::size_t number = 0; number < levels.size(); ++number) {
    const SeededLevel& level = levels[number];
    if (number > 0)
      generator.temporal_conv(names.upsampler(number), width, level.block * level.width, 3, 3);
    width = level.width;
    embedder(names.level(number), 4 * width);
    for (int index = 0; index < level.blocks; ++index) {
      const std::string block = names.block(number, index);
      for (const char* conv : {"conv1.conv", "conv2.conv"})
        generator.temporal_conv(block + conv, width, width, 3, 3);
      if (name == "ltx") generator.add(block + "scale_shift_table", {4, width}, 0, 0.25F);
    }
  }
  generator.temporal_conv("decoder.conv_out.conv", width, 48, 3, 3);
  embedder(names.last(), 2 * width);
  if (name == "ltx") {
    generator.add("decoder.scale_shift_table", {2, width}, 0, 0.25F);
    generator.add("decoder.timestep_scale_multiplier", {}, 1000, 0);
  }
  generator.add("latents_mean", {model.latent_channels}, 0, 0.25F);
  generator.add("latents_std", {model.latent_channels}, 1, 0.25F);
  return generator.take();
}

}  // namespace

const Family& ltx_family() {
  static const Family family{
      .name = "LTX",
      .load = load_ltx,
      .seed = seed_ltx,
      .models = {{"ltx", 128, "ltx-1"}, {"ltx2", 128, "ltx2-1"}, {"ltx23", 128, "ltx23-1"}},
      .is_video = true,
      .has_padding_choice = true,
      .video_lookalike = "decoder.conv_in.conv.weight"};
  return family;
}

}  // namespace vae
