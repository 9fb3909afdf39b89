// Loads the tiny decoders: TAESD, TAESDXL, TAESD3, TAEF1, TAEF2 and taeqi2_1. Their layers are
// numbered in sequence, and those without weights (ReLU, upsampling) show only as gaps in the
// numbers.
#include <fmt/core.h>

#include <array>

#include "vae/families/families.hpp"
#include "vae/families/latent_statistics.hpp"
#include "vae/families/tiny_block.hpp"

namespace vae {
namespace {

struct Naming {
  const char* scope;
  int first;  // The number of the first convolution.
};

ValueId block(GraphBuilder& builder, ValueId x, const std::string& name) {
  if (builder.has_layer(name + ".pool.0")) {  // TAEF2
    ValueId pooled = builder.conv(x, name + ".pool.0");
    pooled = relu(builder, builder.group_norm(pooled, name + ".pool.1", 4, 1e-5F));
    x = builder.add(builder.conv(pooled, name + ".pool.3"), x);
  }
  return tiny_block(builder, x, name);
}

Graph load(GraphBuilder& builder, const Naming& naming, Description& config) {
  config.allow("_class_name", {R"("AutoencoderTiny")"});
  config.allow("act_fn", {R"("relu")"});
  config.allow("upsample_fn", {R"("nearest")"});
  config.allow("upsampling_scaling_factor", {"2"});
  config.allow("scaling_factor", {"1"});
  config.allow("shift_factor", {"0"});
  config.ignore({"in_channels", "encoder_block_out_channels", "num_encoder_blocks", "force_upcast",
                 "latent_magnitude", "latent_shift", "block_out_channels"});
  const auto name = [&](int number) { return naming.scope + std::to_string(number); };
  ValueId x = builder.activate(builder.add_latent(name(naming.first)), Activation::soft_clamp);
  config.expect("latent_channels", builder.width_of(x));
  x = relu(builder, builder.conv(x, name(naming.first)));
  int number = naming.first + 2;
  std::vector<std::int64_t> depths;
  std::vector<std::int64_t> widths;
  for (;; number += 2) {
    for (depths.push_back(0); builder.has_layer(name(number) + ".conv.0");
         ++number, ++depths.back())
      x = block(builder, x, name(number));
    widths.push_back(builder.width_of(x));
    if (builder.has_layer(name(number)) || !builder.has_layer(name(number + 1))) break;
    if (depths.size() == 8) builder.refuse("upsamples more than 7 times, which is not supported");
    x = builder.conv(builder.upsample(x), name(number + 1));
  }
  config.expect("num_decoder_blocks", depths);
  config.expect("decoder_block_out_channels", widths);
  x = builder.conv(x, name(number));
  // taeqi2_1 ends in a pixel shuffle, which has no weights. It is known by its levels that narrow.
  const bool shuffles = widths.front() > widths.back() && builder.width_of(x) > 4;
  if (shuffles) x = builder.pixel_shuffle_result(2);
  x = builder.activate(x, Activation::to_signed);
  config.expect("out_channels", builder.width_of(x));
  // ComfyUI keeps the full autoencoder's scale and shift with the weights.
  LatentScaling scaling{builder.constants("vae_scale"), builder.constants("vae_shift")};
  for (double& gain : scaling.gain) gain = 1 / gain;
  Graph graph = builder.finish(naming.scope);
  if (scaling.gain.empty() && shuffles && graph.latent_channels == 64)
    scaling = wan_latent_statistics(graph.latent_channels);
  scaling.takes_sampler_latent = true;
  scaling.packed = graph.latent_channels == 32;  // TAEF2
  graph.latent_scaling = std::move(scaling);
  return graph;
}

std::optional<Graph> load_taesd(decodebench::tensorfile::Reader& file, const std::string& prefix,
                                Description& config) {
  GraphBuilder builder(file, prefix, taesd_family());
  for (const Naming naming : {Naming{"", 1}, {"taesd_decoder.", 1}, {"decoder.layers.", 0}}) {
    const std::string scope = naming.scope;
    if (builder.has_layer(scope + std::to_string(naming.first)) &&
        builder.has_layer(scope + std::to_string(naming.first + 2) + ".conv.0")) {
      return load(builder, naming, config);
    }
  }
  return std::nullopt;
}

SeededWeights seed_taesd(const NamedModel& model) {
  const std::int64_t latent = model.latent_channels;
  const bool is_taeqi = latent == 64;
  using Widths = std::array<std::int64_t, 4>;
  const Widths widths = is_taeqi ? Widths{256, 128, 64, 64} : Widths{64, 64, 64, 64};
  WeightGenerator generator(tiny_seed_gain);
  const auto name = [](int number) { return fmt::format("decoder.layers.{}", number); };
  generator.conv(name(0), latent, widths.front(), 3);
  for (int number = 2; number <= 17; ++number) {
    const int level = (number - 1) / 5;
    if (number % 5 == 1) {
      generator.conv(name(number), widths.at(level - 1), widths.at(level), 3, false);
    } else if (number % 5 != 0) {
      seed_tiny_block(generator, name(number), widths.at(level), 1);
    }
  }
  generator.conv(name(18), widths.back(), is_taeqi ? 16 : 3, 3);
  return generator.take();
}

}  // namespace

const Family& taesd_family() {
  static const Family family{
      .name = "TAESD",
      .load = load_taesd,
      .seed = seed_taesd,
      .models = {{"taesd", 4, "taesd-1", 0.18215}, {"taeqi2_1", 64, "taeqi2_1-1"}}};
  return family;
}

}  // namespace vae
