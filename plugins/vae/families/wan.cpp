// Loads the causal video decoders of Wan 2.1 and 2.2, and Qwen-Image 2.1's, which is Wan 2.2's for
// one frame. It reads their original names and diffusers'. Widths and depths come from the tensors.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "vae/families/families.hpp"
#include "vae/families/latent_statistics.hpp"

namespace vae {
namespace {

constexpr int max_levels = 6;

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
  if (!builder.is_video()) {
    builder.ignore_tensors(name + ".time_conv.");  // It never runs on a clip's first frame.
  } else if (builder.has_layer(name + ".time_conv")) {
    x = builder.double_frames(x, name + ".time_conv");
  }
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
  if (!builder.is_video()) layout.keep_last_frame();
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
  if (!builder.is_video() && naming.nested && std::ranges::count(doublings, 1) == 0 &&
      config.numbers("temperal_downsample").empty())
    builder.refuse("has no 'time_conv' tensors, which show what each level's shortcut reads");
  return x;
}

void seed_norm(WeightGenerator& generator, const std::string& name,
               std::vector<std::int64_t> shape) {
  generator.add(name + ".gamma", std::move(shape), 1, 0.25F);
}

/// Seeds a causal convolution, which is 2-D in a decoder of pictures.
void seed_conv(WeightGenerator& generator, bool is_video, const std::string& name, std::int64_t in,
               std::int64_t out, std::int64_t frames, std::int64_t kernel) {
  if (is_video) return generator.temporal_conv(name, in, out, frames, kernel);
  generator.conv(name, in, out, kernel);
}

void seed_residual(WeightGenerator& generator, bool is_video, const std::string& name,
                   std::int64_t in, std::int64_t out) {
  seed_norm(generator, name + ".norm1", {in, 1, 1, 1});
  seed_conv(generator, is_video, name + ".conv1", in, out, 3, 3);
  seed_norm(generator, name + ".norm2", {out, 1, 1, 1});
  seed_conv(generator, is_video, name + ".conv2", out, out, 3, 3);
  if (in != out) seed_conv(generator, is_video, name + ".conv_shortcut", in, out, 1, 1);
}

/// Returns the side of the patches that the last convolution's `outputs` make. Without a
/// description, only Wan 2.2 has patches: a Wan 2.1 with 12 outputs leaves them to its caller.
std::int64_t patch_side(std::int64_t outputs, const Naming& naming, Description& config) {
  const bool is_wan22 = naming.nested && outputs == 12 && !config.count("out_channels");
  const std::int64_t side = config.count("patch_size").value_or(is_wan22 ? 2 : 1);
  if (outputs % (side * side) != 0)
    config.refuse("patch_size", fmt::format("but the weights give {} channels", outputs));
  return side;
}

/// Loads the decoder if it is `family`'s. Only the video decoders' filters span several frames.
std::optional<Graph> load_as(const Family& family, decodebench::tensorfile::Reader& file,
                             const std::string& prefix, Description& config) {
  const bool original = file.contains(prefix + "decoder.head.0.gamma");
  if (!original && !file.contains(prefix + "decoder.norm_out.gamma")) return std::nullopt;
  GraphBuilder builder(file, prefix, family);
  const auto named = [&](const char* first, const char* diffusers) {
    return std::string(original ? first : diffusers);
  };
  const std::string last = named("decoder.head.2", "decoder.conv_out");
  const std::vector<std::int64_t>& last_shape = file.entry(prefix + last + ".weight").shape;
  if (family.is_video != (last_shape.size() == 5 && last_shape[2] > 1)) return std::nullopt;
  const Naming naming{original, builder.has_layer("decoder.upsamples.0.upsamples.0.residual.2") ||
                                    builder.has_layer("decoder.up_blocks.0.upsampler.resample.1")};
  if (family.is_video) {
    config.allow("_class_name", {R"("AutoencoderKLWan")", R"("AutoencoderKLQwenImage")"});
  } else {
    config.allow("_class_name", {R"("AutoencoderKLQwenImage21")"});
  }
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
  x = builder.temporal_conv(x, last);
  config.expect("out_channels", builder.width_of(x));
  const std::int64_t patch = patch_side(builder.width_of(x), naming, config);
  if (patch > 1) x = builder.unpatch_result(patch);
  config.allow("clip_output", {"true"});
  builder.activate(x, Activation::clamp);
  Graph graph = builder.finish("decoder.");
  config.expect("z_dim", graph.latent_channels);
  graph.latent_scaling = {config.numbers("latents_std"), config.numbers("latents_mean")};
  if (graph.latent_scaling.gain.empty())
    graph.latent_scaling = wan_latent_statistics(graph.latent_channels);
  return graph;
}

std::optional<Graph> load_wan(decodebench::tensorfile::Reader& file, const std::string& prefix,
                              Description& config) {
  return load_as(wan_family(), file, prefix, config);
}

std::optional<Graph> load_qwen21(decodebench::tensorfile::Reader& file, const std::string& prefix,
                                 Description& config) {
  return load_as(qwen21_family(), file, prefix, config);
}

SeededWeights seed_wan(const NamedModel& model) {
  using Widths = std::vector<std::int64_t>;
  const std::int64_t latent = model.latent_channels;
  const bool is_video = latent != 64;
  const bool nested = latent != 16;
  const Widths widths = !is_video ? Widths{1152, 1152, 576, 288, 144}
                        : nested  ? Widths{1024, 1024, 512, 256}
                                  : Widths{384, 384, 192, 96};
  WeightGenerator generator(1);
  std::int64_t width = widths.front();
  seed_conv(generator, is_video, "post_quant_conv", latent, latent, 1, 1);
  seed_conv(generator, is_video, "decoder.conv_in", latent, width, 3, 3);
  seed_residual(generator, is_video, "decoder.mid_block.resnets.0", width, width);
  seed_norm(generator, "decoder.mid_block.attentions.0.norm", {width, 1, 1});
  generator.conv("decoder.mid_block.attentions.0.to_qkv", width, 3 * width, 1);
  generator.conv("decoder.mid_block.attentions.0.proj", width, width, 1);
  seed_residual(generator, is_video, "decoder.mid_block.resnets.1", width, width);
  for (std::size_t level = 0; level < widths.size(); ++level) {
    const std::string name = fmt::format("decoder.up_blocks.{}", level);
    for (int block = 0; block < 3; ++block) {
      seed_residual(generator, is_video, fmt::format("{}.resnets.{}", name, block), width,
                    widths.at(level));
      width = widths.at(level);
    }
    const std::string next = Naming{false, nested}.upsampler(static_cast<int>(level), 0, 0);
    if (level + 2 < widths.size())
      seed_conv(generator, is_video, next + ".time_conv", width, 2 * width, 3, 1);
    if (level + 1 < widths.size()) {
      const std::int64_t wider = std::exchange(width, nested ? width : width / 2);
      generator.conv(next + ".resample.1", wider, width, 3);
    }
  }
  seed_norm(generator, "decoder.norm_out", {width, 1, 1, 1});
  const std::int64_t video_outputs = nested ? 12 : 3;
  seed_conv(generator, is_video, "decoder.conv_out", width, is_video ? video_outputs : 4, 3, 3);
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

const Family& qwen21_family() {
  static const Family family{.name = "Qwen-Image 2.1",
                             .load = load_qwen21,
                             .seed = seed_wan,
                             .models = {{"qwen21", 64, "qwen21-1"}}};
  return family;
}

}  // namespace vae
