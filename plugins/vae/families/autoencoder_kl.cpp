// Loads the decoder of Stable Diffusion 1.x, SDXL, SD3 and FLUX, in its original names and in
// diffusers'. Widths and depths come from the tensors, and the rest from the description.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "vae/families/families.hpp"

namespace vae {
namespace {

constexpr std::int64_t default_groups = 32;

struct KlBuilder : GraphBuilder {
  std::int64_t groups = default_groups;
};

ValueId norm(KlBuilder& builder, ValueId x, const std::string& name) {
  return builder.group_norm(x, name, builder.groups, 1e-6F);
}

ValueId norm_silu(KlBuilder& builder, ValueId x, const std::string& name) {
  return builder.activate(norm(builder, x, name), Activation::silu);
}

ValueId residual(KlBuilder& builder, ValueId x, const std::string& name) {
  const ValueId hidden = builder.conv(norm_silu(builder, x, name + ".norm1"), name + ".conv1");
  // The shortcut goes first, so that a pass can fuse the sum into the second convolution.
  const std::string shortcut = builder.find_name(name, {".nin_shortcut", ".conv_shortcut"});
  const ValueId skip = builder.has_layer(shortcut) ? builder.conv(x, shortcut) : x;
  return builder.add(builder.conv(norm_silu(builder, hidden, name + ".norm2"), name + ".conv2"),
                     skip);
}

ValueId attention(KlBuilder& builder, ValueId x, const std::string& name) {
  const ValueId normed = norm(builder, x, builder.find_name(name, {".norm", ".group_norm"}));
  const ValueId joined =
      builder.concatenated_conv(normed, {builder.find_name(name, {".q", ".to_q", ".query"}),
                                         builder.find_name(name, {".k", ".to_k", ".key"}),
                                         builder.find_name(name, {".v", ".to_v", ".value"})});
  const std::string projection = builder.find_name(name, {".proj_out", ".to_out.0", ".proj_attn"});
  return builder.add(builder.conv(builder.attention(joined), projection), x);
}

struct Level {
  std::string blocks;  // A block's name is this prefix and its number.
  std::string upsampler;
};

/// Lists the levels from the lowest resolution to the highest.
std::vector<Level> levels_of(const GraphBuilder& builder) {
  std::vector<Level> levels;
  for (int index = 0;; ++index) {
    const std::string original = fmt::format("decoder.up.{}.", index);
    const std::string diffusers = fmt::format("decoder.up_blocks.{}.", index);
    if (builder.has_layer(original + "block.0.conv1")) {
      levels.insert(levels.begin(), {original + "block.", original + "upsample.conv"});
    } else if (builder.has_layer(diffusers + "resnets.0.conv1")) {
      levels.push_back({diffusers + "resnets.", diffusers + "upsamplers.0.conv"});
    } else {
      return levels;
    }
  }
}

/// Whether an optional layer is used. The description decides, or else the tensors do.
bool is_enabled(Description& config, const std::string& key, bool has_tensors) {
  const bool on = config.flag(key).value_or(has_tensors);
  if (on && !has_tensors) config.refuse(key, "but the weights have no such layer");
  return on;
}

LatentScaling kl_scaling(GraphBuilder& builder, Description& config) {
  const auto first = [&](const char* key, double fallback) {
    const std::vector<double> values = config.numbers(key);
    return values.empty() ? fallback : values.front();
  };
  const double epsilon = first("batch_norm_eps", 1e-4);
  // A config.json without this key predates it, and so has Stable Diffusion's scale.
  const double scale = first("scaling_factor", config.file().empty() ? 0 : 0.18215);
  LatentScaling scaling{config.numbers("latents_std"), config.numbers("latents_mean")};
  if (scaling.offset.empty()) scaling.offset = {first("shift_factor", 0)};
  if (scaling.gain.empty()) scaling.gain = {1};
  for (double& gain : scaling.gain) gain /= scale;
  if (scale == 0) scaling = {};
  // FLUX.2 normalises the packed latent.
  if (std::vector<double> variances = builder.constants("bn.running_var"); !variances.empty()) {
    for (double& variance : variances) variance = std::sqrt(variance + epsilon);
    scaling = {variances, builder.constants("bn.running_mean"), true};
  }
  return scaling;
}

void seed_residual(WeightGenerator& generator, const std::string& name, std::int64_t in,
                   std::int64_t out) {
  generator.norm(name + ".norm1", in);
  generator.conv(name + ".conv1", in, out, 3);
  generator.norm(name + ".norm2", out);
  generator.conv(name + ".conv2", out, out, 3);
  if (in != out) generator.conv(name + ".conv_shortcut", in, out, 1);
}

/// A decoder that was saved by itself has lost the prefix under which its autoencoder holds it.
void restore_decoder_prefix(decodebench::tensorfile::Reader& file) {
  const bool has_decoder = file.contains("mid.block_1.conv1.weight") ||
                           file.contains("up_blocks.0.resnets.0.conv1.weight");
  const bool is_encoder = file.contains("down.0.block.0.conv1.weight") ||
                          file.contains("down_blocks.0.resnets.0.conv1.weight");
  if (file.contains("conv_in.weight") && has_decoder && !is_encoder) file.add_prefix("decoder.");
}

std::optional<Graph> load_autoencoder_kl(decodebench::tensorfile::Reader& file,
                                         const std::string& prefix, Description& config) {
  KlBuilder builder{{file, prefix, autoencoder_kl_family()}};
  if (!builder.has_layer("decoder.conv_in")) return std::nullopt;
  config.allow("_class_name",
               {R"("AutoencoderKL")", R"("AutoencoderKLFlux2")", R"("FlaxAutoencoderKL")"});
  config.allow("act_fn", {R"("silu")", R"("swish")"});
  config.allow("up_block_types", {R"("UpDecoderBlock2D")"});
  config.allow("patch_size", {"2"});
  config.ignore({"in_channels", "down_block_types", "sample_size", "force_upcast", "use_quant_conv",
                 "batch_norm_momentum", "shift_factor"});
  builder.groups = config.count("norm_num_groups").value_or(default_groups);
  if (builder.has_layer("quantize.embedding"))
    builder.refuse("is a VQ model, whose latent must be quantised first, which is not supported");
  if (file.contains(prefix + "decoder.mid.block_1.mix_factor") ||
      file.contains(prefix + "decoder.mid_block.resnets.0.time_mixer.mix_factor")) {
    builder.refuse("is Stable Video Diffusion's temporal decoder, which is not supported");
  }
  const std::string post_quant =
      builder.find_name("", {"post_quant_conv", "decoder.post_quant_conv"});
  const bool projects = is_enabled(config, "use_post_quant_conv", builder.has_layer(post_quant));
  ValueId x = builder.add_latent(projects ? post_quant : "decoder.conv_in");
  config.expect("latent_channels", builder.width_of(x));
  if (projects) x = builder.conv(x, post_quant);
  x = builder.conv(x, "decoder.conv_in");

  const bool original = builder.has_layer("decoder.mid.block_1.conv1");
  x = residual(builder, x, original ? "decoder.mid.block_1" : "decoder.mid_block.resnets.0");
  const std::string middle = original ? "decoder.mid.attn_1" : "decoder.mid_block.attentions.0";
  if (is_enabled(config, "mid_block_add_attention",
                 builder.has_layer(builder.find_name(middle, {".norm", ".group_norm"})))) {
    x = attention(builder, x, middle);
  } else if (config.flag("mid_block_add_attention").has_value()) {
    builder.ignore_tensors(middle);
  }
  x = residual(builder, x, original ? "decoder.mid.block_2" : "decoder.mid_block.resnets.1");

  const std::vector<Level> levels = levels_of(builder);
  constexpr std::size_t max_levels = 8;
  if (levels.empty() || levels.size() > max_levels) {
    builder.refuse(
        fmt::format("has {} up blocks; 1 to {} are supported", levels.size(), max_levels));
  }
  std::vector<std::int64_t> widths;
  for (const Level& level : levels) {
    int block = 0;
    for (; builder.has_layer(fmt::format("{}{}.conv1", level.blocks, block)); ++block) {
      x = residual(builder, x, level.blocks + std::to_string(block));
    }
    config.expect("layers_per_block", block - 1);
    widths.insert(widths.begin(), builder.width_of(x));
    if (&level != &levels.back()) x = builder.conv(builder.upsample(x), level.upsampler);
  }
  const bool has_decoder_widths = !config.numbers("decoder_block_out_channels").empty();
  config.expect(has_decoder_widths ? "decoder_block_out_channels" : "block_out_channels", widths);
  config.ignore({"block_out_channels"});
  x = norm_silu(builder, x, builder.find_name("decoder.", {"norm_out", "conv_norm_out"}));
  config.expect("out_channels", builder.width_of(builder.conv(x, "decoder.conv_out")));
  LatentScaling scaling = kl_scaling(builder, config);
  Graph graph = builder.finish("decoder.");
  graph.latent_scaling = std::move(scaling);
  return graph;
}

SeededWeights seed_autoencoder_kl(const NamedModel& model) {
  const std::int64_t latent = model.latent_channels;
  constexpr std::array<std::int64_t, 4> widths{512, 512, 256, 128};
  WeightGenerator generator(1);
  if (latent != 16) generator.conv("post_quant_conv", latent, latent, 1);
  std::int64_t width = widths.front();
  generator.conv("decoder.conv_in", latent, width, 3);
  seed_residual(generator, "decoder.mid_block.resnets.0", width, width);
  generator.norm("decoder.mid_block.attentions.0.group_norm", width);
  for (const char* part : {"to_q", "to_k", "to_v", "to_out.0"}) {
    generator.conv(fmt::format("decoder.mid_block.attentions.0.{}", part), width, width, 0);
  }
  seed_residual(generator, "decoder.mid_block.resnets.1", width, width);
  for (std::size_t level = 0; level < widths.size(); ++level) {
    for (int block = 0; block < 3; ++block) {
      seed_residual(generator, fmt::format("decoder.up_blocks.{}.resnets.{}", level, block), width,
                    widths.at(level));
      width = widths.at(level);
    }
    if (level + 1 < widths.size()) {
      generator.conv(fmt::format("decoder.up_blocks.{}.upsamplers.0.conv", level), width, width, 3);
    }
  }
  generator.norm("decoder.conv_norm_out", width);
  generator.conv("decoder.conv_out", width, 3, 3);
  if (latent == 32) {
    generator.add("bn.running_mean", {4 * latent}, 0, 0.25F);
    generator.add("bn.running_var", {4 * latent}, 1, 0.25F);
  }
  return generator.take();
}

}  // namespace

const Family& autoencoder_kl_family() {
  static const Family family{.name = "AutoencoderKL",
                             .load = load_autoencoder_kl,
                             .seed = seed_autoencoder_kl,
                             .models = {{"sd", 4, "kl4-1", 0.18215},
                                        {"sdxl", 4, "kl4-1", 0.13025},
                                        {"sd3", 16, "kl16-1", 1.5305, 0.0609},
                                        {"flux", 16, "kl16-1", 0.3611, 0.1159},
                                        {"flux2", 32, "kl32-1"}},
                             .default_groups = default_groups,
                             .restore_names = restore_decoder_prefix};
  return family;
}

}  // namespace vae
