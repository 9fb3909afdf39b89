// Loads the causal video decoders of Wan 2.1 and 2.2, in their original names and in diffusers'.
// Widths and depths come from the tensors.
#include <fmt/core.h>

#include <array>
#include <utility>

#include "vae/families/families.hpp"

namespace vae {
namespace {

constexpr int max_levels = 4;

ValueId norm(GraphBuilder& builder, ValueId x, const std::string& name) {
  return builder.rms_norm(x, name, 0, builder.read_vector(name + ".gamma", builder.width_of(x)),
                          {});
}

ValueId norm_silu(GraphBuilder& builder, ValueId x, const std::string& name) {
  return builder.activate(norm(builder, x, name), Activation::silu);
}

ValueId residual(GraphBuilder& builder, ValueId x, const std::string& name) {
  const bool original = builder.has_layer(name + ".residual.2");
  const auto half = [&](ValueId from, int number) {
    const std::string norm_name =
        original ? fmt::format(".residual.{}", 3 * number) : fmt::format(".norm{}", number + 1);
    const std::string conv =
        original ? fmt::format(".residual.{}", 4 * number + 2) : fmt::format(".conv{}", number + 1);
    return builder.temporal_conv(norm_silu(builder, from, name + norm_name), name + conv);
  };
  const ValueId hidden = half(x, 0);
  // The shortcut goes first, so that a pass can fuse the sum into the second convolution.
  const std::string shortcut = builder.find_name(name, {".shortcut", ".conv_shortcut"});
  const ValueId skip = builder.has_layer(shortcut) ? builder.conv(x, shortcut) : x;
  return builder.add(half(hidden, 1), skip);
}

ValueId attention(GraphBuilder& builder, ValueId x, const std::string& name) {
  const ValueId joined = builder.conv(norm(builder, x, name + ".norm"), name + ".to_qkv");
  return builder.add(builder.conv(builder.attention(joined), name + ".proj"), x);
}

ValueId upsampler(GraphBuilder& builder, ValueId x, const std::string& name) {
  if (builder.has_layer(name + ".time_conv")) x = builder.double_frames(x, name + ".time_conv");
  return builder.conv(builder.upsample(x), name + ".resample.1");
}

/// Adds Wan 2.2's shortcut around a level. It repeats each channel, and shuffles the copies into
/// blocks of pixels and frames.
ValueId level_shortcut(GraphBuilder& builder, ValueId x, std::int64_t channels, std::int64_t time) {
  const std::int64_t width = builder.width_of(x);
  const std::int64_t block = 4 * time;
  const std::int64_t step = width / channels;
  if (step * channels != width || block % step != 0)
    builder.refuse(fmt::format("has a level from {} to {} channels, which its shortcut cannot join",
                               width, channels));
  // Each part takes every step-th channel. Gathering those first keeps the number of copies small.
  Shuffle sorting;
  for (std::int64_t i = 0; i < step; ++i)
    sorting.parts.push_back({.from = i, .count = channels, .step = step, .to = i * channels});
  if (step > 1) x = builder.shuffle(x, width, sorting);
  Shuffle layout{2, time};
  for (std::int64_t i = 0; i < block; ++i)
    layout.parts.push_back({i * step / block * channels, channels, i / 4, i / 2 % 2, i % 2});
  return builder.shuffle(x, channels, layout);
}

struct Naming {
  bool original = false;
  bool nested = false;  ///< Wan 2.2 nests each level's layers under the level's name.

  /// `count` is the number of blocks and upsamplers in the earlier levels. Wan 2.1's original
  /// naming numbers all of them in one sequence.
  [[nodiscard]] std::string block(int level, int count, int number) const {
    if (!original) return fmt::format("decoder.up_blocks.{}.resnets.{}", level, number);
    return nested ? fmt::format("decoder.upsamples.{}.upsamples.{}", level, number)
                  : fmt::format("decoder.upsamples.{}", count + number);
  }
  [[nodiscard]] std::string upsampler(int level, int count, int number) const {
    if (original) return block(level, count, number);
    return fmt::format("decoder.up_blocks.{}.{}", level, nested ? "upsampler" : "upsamplers.0");
  }
};

ValueId levels(GraphBuilder& builder, ValueId x, const Naming& naming, Description& config) {
  std::vector<std::int64_t> doublings;
  for (int level = 0, count = 0; level < max_levels; ++level) {
    const ValueId start = x;
    int number = 0;
    for (; builder.has_layer(
             builder.find_name(naming.block(level, count, number), {".residual.2", ".conv1"}));
         ++number)
      x = residual(builder, x, naming.block(level, count, number));
    const std::string next = naming.upsampler(level, count, number);
    if (!builder.has_layer(next + ".resample.1")) break;
    doublings.insert(doublings.begin(), builder.has_layer(next + ".time_conv") ? 1 : 0);
    x = upsampler(builder, x, next);
    if (naming.nested)
      x = builder.add(x,
                      level_shortcut(builder, start, builder.width_of(x), 1 + doublings.front()));
    count += number + 1;
  }
  config.expect("temperal_downsample", doublings);
  return x;
}

/// Returns the latent's deviations and means in the released models. Qwen-Image has Wan 2.1's.
LatentScaling released_scaling(std::int64_t channels) {
  if (channels == 48) {
    return {
        {0.4765, 1.0364, 0.4514, 1.1677, 0.5313, 0.4990, 0.4818, 0.5013, 0.8158, 1.0344,
         0.5894, 1.0901, 0.6885, 0.6165, 0.8454, 0.4978, 0.5759, 0.3523, 0.7135, 0.6804,
         0.5833, 1.4146, 0.8986, 0.5659, 0.7069, 0.5338, 0.4889, 0.4917, 0.4069, 0.4999,
         0.6866, 0.4093, 0.5709, 0.6065, 0.6415, 0.4944, 0.5726, 1.2042, 0.5458, 1.6887,
         0.3971, 1.0600, 0.3943, 0.5537, 0.5444, 0.4089, 0.7468, 0.7744},
        {-0.2289, -0.0052, -0.1323, -0.2339, -0.2799, 0.0174,  0.1838,  0.1557,  -0.1382, 0.0542,
         0.2813,  0.0891,  0.1570,  -0.0098, 0.0375,  -0.1825, -0.2246, -0.1207, -0.0698, 0.5109,
         0.2665,  -0.2108, -0.2158, 0.2502,  -0.2055, -0.0322, 0.1109,  0.1567,  -0.0729, 0.0899,
         -0.2799, -0.1230, -0.0313, -0.1649, 0.0117,  0.0723,  -0.2839, -0.2083, -0.0520, 0.3748,
         0.0152,  0.1957,  0.1433,  -0.2944, 0.3573,  -0.0548, -0.1681, -0.0667}};
  }
  if (channels != 16) return {};
  return {{2.8184, 1.4541, 2.3275, 2.6558, 1.2196, 1.7708, 2.6052, 2.0743, 3.2687, 2.1526, 2.8652,
           1.5579, 1.6382, 1.1253, 2.8251, 1.9160},
          {-0.7571, -0.7089, -0.9113, 0.1075, -0.1745, 0.9653, -0.1517, 1.5508, 0.4134, -0.0715,
           0.5517, -0.3632, -0.1922, -0.9497, 0.2503, -0.2921}};
}

void seed_norm(WeightGenerator& generator, const std::string& name,
               std::vector<std::int64_t> shape) {
  generator.add(name + ".gamma", std::move(shape), 1, 0.25F);
}

void seed_residual(WeightGenerator& generator, const std::string& name, std::int64_t in,
                   std::int64_t out) {
  seed_norm(generator, name + ".norm1", {in, 1, 1, 1});
  generator.temporal_conv(name + ".conv1", in, out, 3, 3);
  seed_norm(generator, name + ".norm2", {out, 1, 1, 1});
  generator.temporal_conv(name + ".conv2", out, out, 3, 3);
  if (in != out) generator.temporal_conv(name + ".conv_shortcut", in, out, 1, 1);
}

std::optional<Graph> load_wan(decodebench::tensorfile::Reader& file, const std::string& prefix,
                              Description& config) {
  const bool original = file.contains(prefix + "decoder.head.0.gamma");
  if (!original && !file.contains(prefix + "decoder.norm_out.gamma")) return std::nullopt;
  GraphBuilder builder(file, prefix, wan_family());
  const auto named = [&](const char* first, const char* diffusers) {
    return std::string(original ? first : diffusers);
  };
  const Naming naming{original, builder.has_layer("decoder.upsamples.0.upsamples.0.residual.2") ||
                                    builder.has_layer("decoder.up_blocks.0.upsampler.resample.1")};
  config.allow("_class_name", {R"("AutoencoderKLWan")", R"("AutoencoderKLQwenImage")"});
  config.expect("is_residual", naming.nested ? 1 : 0);
  // The decoder has no use for `attn_scales`, and the tensors show its widths and depths.
  config.ignore({"attn_scales", "dropout", "in_channels", "input_channels", "base_dim", "dim_mult",
                 "decoder_base_dim", "num_res_blocks", "scale_factor_spatial",
                 "scale_factor_temporal"});
  const std::string post_quant = named("conv2", "post_quant_conv");
  ValueId x = builder.conv(builder.add_latent(post_quant), post_quant);
  x = builder.temporal_conv(x, named("decoder.conv1", "decoder.conv_in"));
  x = residual(builder, x, named("decoder.middle.0", "decoder.mid_block.resnets.0"));
  x = attention(builder, x, named("decoder.middle.1", "decoder.mid_block.attentions.0"));
  x = residual(builder, x, named("decoder.middle.2", "decoder.mid_block.resnets.1"));
  x = levels(builder, x, naming, config);
  x = norm_silu(builder, x, named("decoder.head.0", "decoder.norm_out"));
  const std::string last = named("decoder.head.2", "decoder.conv_out");
  if (const auto& shape = file.entry(prefix + last + ".weight").shape;
      shape.size() != 5 || shape[2] != 3)
    builder.refuse(
        "has Wan's names, but does not end in a convolution over time, as Qwen-Image 2.1 does not; "
        "that decoder is not supported");
  x = builder.temporal_conv(x, last);
  config.expect("out_channels", builder.width_of(x));
  const std::int64_t patch = builder.width_of(x) == 12 ? 2 : 1;
  config.expect("patch_size", patch);
  if (patch > 1) x = builder.unpatch_result(patch);
  config.allow("clip_output", {"true"});
  builder.activate(x, Activation::clamp);
  Graph graph = builder.finish("decoder.");
  config.expect("z_dim", graph.latent_channels);
  graph.latent_scaling = {config.numbers("latents_std"), config.numbers("latents_mean")};
  if (graph.latent_scaling.gain.empty())
    graph.latent_scaling = released_scaling(graph.latent_channels);
  return graph;
}

SeededWeights seed_wan(const NamedModel& model) {
  using Widths = std::array<std::int64_t, 4>;
  const std::int64_t latent = model.latent_channels;
  const bool nested = latent == 48;
  const Widths widths = nested ? Widths{1024, 1024, 512, 256} : Widths{384, 384, 192, 96};
  WeightGenerator generator(1);
  std::int64_t width = widths.front();
  generator.temporal_conv("post_quant_conv", latent, latent, 1, 1);
  generator.temporal_conv("decoder.conv_in", latent, width, 3, 3);
  seed_residual(generator, "decoder.mid_block.resnets.0", width, width);
  seed_norm(generator, "decoder.mid_block.attentions.0.norm", {width, 1, 1});
  generator.conv("decoder.mid_block.attentions.0.to_qkv", width, 3 * width, 1);
  generator.conv("decoder.mid_block.attentions.0.proj", width, width, 1);
  seed_residual(generator, "decoder.mid_block.resnets.1", width, width);
  for (std::size_t level = 0; level < widths.size(); ++level) {
    const std::string name = fmt::format("decoder.up_blocks.{}", level);
    for (int block = 0; block < 3; ++block) {
      seed_residual(generator, fmt::format("{}.resnets.{}", name, block), width, widths.at(level));
      width = widths.at(level);
    }
    const std::string next = Naming{false, nested}.upsampler(static_cast<int>(level), 0, 0);
    if (level < 2) generator.temporal_conv(next + ".time_conv", width, 2 * width, 3, 1);
    if (level < 3) {
      const std::int64_t wider = std::exchange(width, nested ? width : width / 2);
      generator.conv(next + ".resample.1", wider, width, 3);
    }
  }
  seed_norm(generator, "decoder.norm_out", {width, 1, 1, 1});
  generator.temporal_conv("decoder.conv_out", width, nested ? 12 : 3, 3, 3);
  return generator.take();
}

}  // namespace

const Family& wan_family() {
  static const Family family{
      .name = "Wan",
      .load = load_wan,
      .seed = seed_wan,
      .models = {{"wan", 16, "wan-1"}, {"wan22", 48, "wan22-1"}, {"qwen", 16, "wan-1", 0, 0, true}},
      .is_video = true};
  return family;
}

}  // namespace vae
