// The decoder of Stable Diffusion 1.x, SDXL, SD3 and FLUX, in its original names and in diffusers'.
// Widths and depths come from the tensors, and the rest from the description.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "vae/families/families.hpp"

namespace vae {
namespace {

constexpr std::int64_t default_groups = 32;

struct Builder : GraphBuilder {
  std::int64_t groups = default_groups;
};

ValueId norm(Builder& build, ValueId x, const std::string& name) {
  return build.group_norm(x, name, build.groups, 1e-6F);
}

ValueId norm_silu(Builder& build, ValueId x, const std::string& name) {
  return build.activate(norm(build, x, name), Activation::silu);
}

ValueId residual(Builder& build, ValueId x, const std::string& name) {
  const ValueId hidden = build.conv(norm_silu(build, x, name + ".norm1"), name + ".conv1");
  // The shortcut comes before the second convolution, so that a pass can fuse the sum into that.
  const std::string shortcut = build.pick(name, {".nin_shortcut", ".conv_shortcut"});
  const ValueId skip = build.has(shortcut) ? build.conv(x, shortcut) : x;
  return build.add(build.conv(norm_silu(build, hidden, name + ".norm2"), name + ".conv2"), skip);
}

ValueId attention(Builder& build, ValueId x, const std::string& name) {
  const ValueId normed = norm(build, x, build.pick(name, {".norm", ".group_norm"}));
  const ValueId joined = build.joined_conv(normed, {build.pick(name, {".q", ".to_q", ".query"}),
                                                    build.pick(name, {".k", ".to_k", ".key"}),
                                                    build.pick(name, {".v", ".to_v", ".value"})});
  const std::string projection = build.pick(name, {".proj_out", ".to_out.0", ".proj_attn"});
  return build.add(build.conv(build.attention(joined), projection), x);
}

struct Level {
  std::string blocks;  // followed by a number
  std::string upsampler;
};

/// From the smallest picture to the largest.
std::vector<Level> levels_of(const GraphBuilder& build) {
  std::vector<Level> levels;
  for (int index = 0;; ++index) {
    const std::string original = fmt::format("decoder.up.{}.", index);
    const std::string diffusers = fmt::format("decoder.up_blocks.{}.", index);
    if (build.has(original + "block.0.conv1")) {
      levels.insert(levels.begin(), {original + "block.", original + "upsample.conv"});
    } else if (build.has(diffusers + "resnets.0.conv1")) {
      levels.push_back({diffusers + "resnets.", diffusers + "upsamplers.0.conv"});
    } else {
      return levels;
    }
  }
}

/// A part that the description may switch off. Without one, it is there if its tensors are.
bool is_on(Description& said, const std::string& key, bool has_tensors) {
  const bool on = said.flag(key).value_or(has_tensors);
  if (on && !has_tensors) said.refuse(key, "but the weights have no such layer");
  return on;
}

LatentFacts kl_facts(GraphBuilder& build, Description& said) {
  const auto first = [&](const char* key, double usual) {
    const std::vector<double> given = said.numbers(key);
    return given.empty() ? usual : given.front();
  };
  const double epsilon = first("batch_norm_eps", 1e-4);
  // Folders from before diffusers had the key are Stable Diffusion's.
  const double scale = first("scaling_factor", said.file().empty() ? 0 : 0.18215);
  LatentFacts facts{said.numbers("latents_std"), said.numbers("latents_mean")};
  if (facts.offset.empty()) facts.offset = {first("shift_factor", 0)};
  if (facts.gain.empty()) facts.gain = {1};
  for (double& gain : facts.gain) gain /= scale;
  if (scale == 0) facts = {};
  // FLUX.2 normalises the packed latent.
  if (std::vector<double> variances = build.constants("bn.running_var"); !variances.empty()) {
    for (double& variance : variances) variance = std::sqrt(variance + epsilon);
    facts = {variances, build.constants("bn.running_mean"), true};
  }
  return facts;
}

void seed_residual(Generator& make, const std::string& name, std::int64_t in, std::int64_t out) {
  make.norm(name + ".norm1", in);
  make.conv(name + ".conv1", in, out, 3);
  make.norm(name + ".norm2", out);
  make.conv(name + ".conv2", out, out, 3);
  if (in != out) make.conv(name + ".conv_shortcut", in, out, 1);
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
                                         const std::string& prefix, Description& said) {
  Builder build{{file, prefix, autoencoder_kl_family()}};
  if (!build.has("decoder.conv_in")) return std::nullopt;
  said.allow("_class_name",
             {R"("AutoencoderKL")", R"("AutoencoderKLFlux2")", R"("FlaxAutoencoderKL")"});
  said.allow("act_fn", {R"("silu")", R"("swish")"});
  said.allow("up_block_types", {R"("UpDecoderBlock2D")"});
  said.allow("patch_size", {"2"});
  said.pass_over({"in_channels", "down_block_types", "sample_size", "force_upcast",
                  "use_quant_conv", "batch_norm_momentum", "shift_factor"});
  build.groups = said.count("norm_num_groups").value_or(default_groups);
  if (build.has("quantize.embedding"))
    build.refuse("is a VQ model, whose latent must be quantised first, which is not supported");
  if (file.contains(prefix + "decoder.mid.block_1.mix_factor") ||
      file.contains(prefix + "decoder.mid_block.resnets.0.time_mixer.mix_factor")) {
    build.refuse("is Stable Video Diffusion's temporal decoder, which is not supported");
  }
  const std::string post_quant = build.pick("", {"post_quant_conv", "decoder.post_quant_conv"});
  const bool projects = is_on(said, "use_post_quant_conv", build.has(post_quant));
  ValueId x = build.latent_for(projects ? post_quant : "decoder.conv_in");
  said.expect("latent_channels", build.width_of(x));
  if (projects) x = build.conv(x, post_quant);
  x = build.conv(x, "decoder.conv_in");

  const bool original = build.has("decoder.mid.block_1.conv1");
  x = residual(build, x, original ? "decoder.mid.block_1" : "decoder.mid_block.resnets.0");
  const std::string middle = original ? "decoder.mid.attn_1" : "decoder.mid_block.attentions.0";
  if (is_on(said, "mid_block_add_attention",
            build.has(build.pick(middle, {".norm", ".group_norm"})))) {
    x = attention(build, x, middle);
  } else if (said.flag("mid_block_add_attention").has_value()) {
    build.leave_out(middle);
  }
  x = residual(build, x, original ? "decoder.mid.block_2" : "decoder.mid_block.resnets.1");

  const std::vector<Level> levels = levels_of(build);
  constexpr std::size_t most_levels = 8;
  if (levels.empty() || levels.size() > most_levels) {
    build.refuse(
        fmt::format("has {} up blocks; 1 to {} are supported", levels.size(), most_levels));
  }
  std::vector<std::int64_t> widths;
  for (const Level& level : levels) {
    int block = 0;
    for (; build.has(fmt::format("{}{}.conv1", level.blocks, block)); ++block) {
      x = residual(build, x, level.blocks + std::to_string(block));
    }
    said.expect("layers_per_block", block - 1);
    widths.insert(widths.begin(), build.width_of(x));
    if (&level != &levels.back()) x = build.conv(build.upsample(x), level.upsampler);
  }
  const bool has_own_widths = !said.numbers("decoder_block_out_channels").empty();
  said.expect(has_own_widths ? "decoder_block_out_channels" : "block_out_channels", widths);
  said.pass_over({"block_out_channels"});
  x = norm_silu(build, x, build.pick("decoder.", {"norm_out", "conv_norm_out"}));
  said.expect("out_channels", build.width_of(build.conv(x, "decoder.conv_out")));
  LatentFacts facts = kl_facts(build, said);
  Graph graph = build.finish("decoder.");
  graph.latent_facts = std::move(facts);
  return graph;
}

Seeded seed_autoencoder_kl(const NamedModel& model) {
  const std::int64_t latent = model.latent_channels;
  constexpr std::array<std::int64_t, 4> widths{512, 512, 256, 128};
  Generator make(1);
  if (latent != 16) make.conv("post_quant_conv", latent, latent, 1);
  std::int64_t width = widths.front();
  make.conv("decoder.conv_in", latent, width, 3);
  seed_residual(make, "decoder.mid_block.resnets.0", width, width);
  make.norm("decoder.mid_block.attentions.0.group_norm", width);
  for (const char* part : {"to_q", "to_k", "to_v", "to_out.0"}) {
    make.conv(fmt::format("decoder.mid_block.attentions.0.{}", part), width, width, 0);
  }
  seed_residual(make, "decoder.mid_block.resnets.1", width, width);
  for (std::size_t level = 0; level < widths.size(); ++level) {
    for (int block = 0; block < 3; ++block) {
      seed_residual(make, fmt::format("decoder.up_blocks.{}.resnets.{}", level, block), width,
                    widths.at(level));
      width = widths.at(level);
    }
    if (level + 1 < widths.size()) {
      make.conv(fmt::format("decoder.up_blocks.{}.upsamplers.0.conv", level), width, width, 3);
    }
  }
  make.norm("decoder.conv_norm_out", width);
  make.conv("decoder.conv_out", width, 3, 3);
  if (latent == 32) {
    make.add("bn.running_mean", {4 * latent}, 0, 0.25F);
    make.add("bn.running_var", {4 * latent}, 1, 0.25F);
  }
  return make.take();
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
