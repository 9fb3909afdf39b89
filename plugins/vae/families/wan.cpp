// The causal video decoder of Wan 2.1, in its original names and in diffusers'. Widths and depths
// come from the file.
#include <fmt/core.h>

#include <array>
#include <utility>

#include "vae/families/families.hpp"

namespace vae {
namespace {

constexpr int most_levels = 4;

ValueId norm_silu(GraphBuilder& build, ValueId x, const std::string& name) {
  return build.activate(build.rms_norm(x, name), Activation::silu);
}

ValueId residual(GraphBuilder& build, ValueId x, const std::string& name) {
  const bool original = build.has(name + ".residual.2");
  const auto half = [&](ValueId from, int number) {
    const std::string norm =
        original ? fmt::format(".residual.{}", 3 * number) : fmt::format(".norm{}", number + 1);
    const std::string conv =
        original ? fmt::format(".residual.{}", 4 * number + 2) : fmt::format(".conv{}", number + 1);
    return build.causal_conv(norm_silu(build, from, name + norm), name + conv);
  };
  const ValueId hidden = half(x, 0);
  // The shortcut comes before the second convolution, so that a pass can fuse the sum into that.
  const std::string shortcut = build.pick(name, {".shortcut", ".conv_shortcut"});
  const ValueId skip = build.has(shortcut) ? build.conv(x, shortcut) : x;
  return build.add(half(hidden, 1), skip);
}

ValueId attention(GraphBuilder& build, ValueId x, const std::string& name) {
  const ValueId joined = build.conv(build.rms_norm(x, name + ".norm"), name + ".to_qkv");
  return build.add(build.conv(build.attention(joined), name + ".proj"), x);
}

ValueId upsampler(GraphBuilder& build, ValueId x, const std::string& name) {
  if (build.has(name + ".time_conv")) x = build.double_frames(x, name + ".time_conv");
  return build.conv(build.upsample(x), name + ".resample.1");
}

/// The original numbers its blocks and upsamplers in one sequence.
ValueId levels(GraphBuilder& build, ValueId x, bool original) {
  int number = 0;
  for (int level = 0; level < most_levels; ++level, ++number) {
    if (!original) number = 0;
    const auto block = [&] {
      return original ? fmt::format("decoder.upsamples.{}", number)
                      : fmt::format("decoder.up_blocks.{}.resnets.{}", level, number);
    };
    for (; build.has(build.pick(block(), {".residual.2", ".conv1"})); ++number) {
      x = residual(build, x, block());
    }
    const std::string next =
        original ? block() : fmt::format("decoder.up_blocks.{}.upsamplers.0", level);
    if (!build.has(next + ".resample.1")) break;
    x = upsampler(build, x, next);
  }
  return x;
}

/// The deviations and means that Wan 2.1 and Qwen-Image share.
LatentFacts usual_facts() {
  return {{2.8184, 1.4541, 2.3275, 2.6558, 1.2196, 1.7708, 2.6052, 2.0743, 3.2687, 2.1526, 2.8652,
           1.5579, 1.6382, 1.1253, 2.8251, 1.9160},
          {-0.7571, -0.7089, -0.9113, 0.1075, -0.1745, 0.9653, -0.1517, 1.5508, 0.4134, -0.0715,
           0.5517, -0.3632, -0.1922, -0.9497, 0.2503, -0.2921}};
}

/// For each upsampler, from the last: 1 if it doubles the frames.
std::vector<std::int64_t> doublings_of(const Graph& graph) {
  std::vector<std::int64_t> all;
  std::int64_t doubles = 0;
  for (const Layer& layer : graph.layers) {
    if (layer.op == Op::split_frames) doubles = 1;
    if (layer.op == Op::upsample) all.insert(all.begin(), std::exchange(doubles, 0));
  }
  return all;
}

void seed_residual(Generator& make, const std::string& name, std::int64_t in, std::int64_t out) {
  make.gamma(name + ".norm1", {in, 1, 1, 1});
  make.causal_conv(name + ".conv1", in, out, 3, 3);
  make.gamma(name + ".norm2", {out, 1, 1, 1});
  make.causal_conv(name + ".conv2", out, out, 3, 3);
  if (in != out) make.causal_conv(name + ".conv_shortcut", in, out, 1, 1);
}

}  // namespace

std::optional<Graph> load_wan(decodebench::tensorfile::Reader& file, const std::string& prefix,
                              Description& said) {
  const bool original = file.contains(prefix + "decoder.head.0.gamma");
  if (!original && !file.contains(prefix + "decoder.norm_out.gamma")) return std::nullopt;
  GraphBuilder build(file, prefix, "Wan", true);
  const auto named = [&](const char* first, const char* diffusers) {
    return std::string(original ? first : diffusers);
  };
  if (build.has("decoder.upsamples.0.upsamples.0.residual.2") ||
      build.has("decoder.up_blocks.0.upsampler.resample.1")) {
    build.refuse("is Wan 2.2's decoder, which is not supported");
  }
  said.allow("_class_name", {R"("AutoencoderKLWan")", R"("AutoencoderKLQwenImage")"});
  said.allow("is_residual", {"false"});
  said.allow("patch_size", {"1"});
  // The decoder has no use for `attn_scales`, and the tensors show its widths and depths.
  said.pass_over({"attn_scales", "dropout", "in_channels", "input_channels", "base_dim", "dim_mult",
                  "decoder_base_dim", "num_res_blocks", "scale_factor_spatial",
                  "scale_factor_temporal"});
  const std::string post_quant = named("conv2", "post_quant_conv");
  ValueId x = build.conv(build.latent_for(post_quant), post_quant);
  x = build.causal_conv(x, named("decoder.conv1", "decoder.conv_in"));
  x = residual(build, x, named("decoder.middle.0", "decoder.mid_block.resnets.0"));
  x = attention(build, x, named("decoder.middle.1", "decoder.mid_block.attentions.0"));
  x = residual(build, x, named("decoder.middle.2", "decoder.mid_block.resnets.1"));
  x = levels(build, x, original);
  x = norm_silu(build, x, named("decoder.head.0", "decoder.norm_out"));
  x = build.causal_conv(x, named("decoder.head.2", "decoder.conv_out"));
  said.allow("clip_output", {"true"});
  build.activate(x, Activation::clamp);
  Graph graph = build.finish("decoder.");
  if (!graph.is_video()) build.refuse("looks like Wan, but no convolution of it is over time");
  said.expect("z_dim", graph.latent_channels);
  said.expect("out_channels", graph.output_channels());
  said.expect("temperal_downsample", doublings_of(graph));
  graph.latent_facts = {said.numbers("latents_std"), said.numbers("latents_mean")};
  if (graph.latent_facts.gain.empty() && graph.latent_channels == 16)
    graph.latent_facts = usual_facts();
  return graph;
}

Seeded seed_wan(std::int64_t latent) {
  constexpr std::array<std::int64_t, 4> widths{384, 384, 192, 96};
  Generator make(1);
  std::int64_t width = widths.front();
  make.causal_conv("post_quant_conv", latent, latent, 1, 1);
  make.causal_conv("decoder.conv_in", latent, width, 3, 3);
  seed_residual(make, "decoder.mid_block.resnets.0", width, width);
  make.gamma("decoder.mid_block.attentions.0.norm", {width, 1, 1});
  make.conv("decoder.mid_block.attentions.0.to_qkv", width, 3 * width, 1);
  make.conv("decoder.mid_block.attentions.0.proj", width, width, 1);
  seed_residual(make, "decoder.mid_block.resnets.1", width, width);
  for (std::size_t level = 0; level < widths.size(); ++level) {
    const std::string name = fmt::format("decoder.up_blocks.{}", level);
    for (int block = 0; block < 3; ++block) {
      seed_residual(make, fmt::format("{}.resnets.{}", name, block), width, widths.at(level));
      width = widths.at(level);
    }
    if (level < 2) make.causal_conv(name + ".upsamplers.0.time_conv", width, 2 * width, 3, 1);
    if (level < 3) {
      make.conv(name + ".upsamplers.0.resample.1", width, width / 2, 3);
      width /= 2;
    }
  }
  make.gamma("decoder.norm_out", {width, 1, 1, 1});
  make.causal_conv("decoder.conv_out", width, 3, 3, 3);
  return make.take();
}

}  // namespace vae
