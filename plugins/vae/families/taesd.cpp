// Loads the tiny decoders: TAESD, TAESDXL, TAESD3, TAEF1 and TAEF2. Their layers are numbered in
// sequence, and those without weights (ReLU, upsampling) show only as gaps in the numbers.
#include <fmt/core.h>

#include "vae/families/families.hpp"

namespace vae {
namespace {

struct Naming {
  const char* scope;
  int first;  // The number of the first convolution.
};

ValueId relu(GraphBuilder& builder, ValueId x) { return builder.activate(x, Activation::relu); }

ValueId block(GraphBuilder& builder, ValueId x, const std::string& name) {
  if (builder.has_layer(name + ".pool.0")) {  // TAEF2
    ValueId pooled = builder.conv(x, name + ".pool.0");
    pooled = relu(builder, builder.group_norm(pooled, name + ".pool.1", 4, 1e-5F));
    x = builder.add(builder.conv(pooled, name + ".pool.3"), x);
  }
  ValueId hidden = relu(builder, builder.conv(x, name + ".conv.0"));
  hidden = relu(builder, builder.conv(hidden, name + ".conv.2"));
  return relu(builder, builder.add(builder.conv(hidden, name + ".conv.4"), x));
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
  x = builder.activate(builder.conv(x, name(number)), Activation::to_signed);
  config.expect("out_channels", builder.width_of(x));
  // ComfyUI keeps the full autoencoder's scale and shift with the weights.
  LatentScaling scaling{builder.constants("vae_scale"), builder.constants("vae_shift"), false,
                        true};
  for (double& gain : scaling.gain) gain = 1 / gain;
  Graph graph = builder.finish(naming.scope);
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
  constexpr std::int64_t width = 64;
  // With no norms, the default gain lets the signal die away, so any input would pass a check.
  WeightGenerator generator(1.8F);
  const auto name = [](int number) { return fmt::format("decoder.layers.{}", number); };
  generator.conv(name(0), latent, width, 3);
  for (int number = 2; number <= 17; ++number) {
    if (number % 5 == 1) {
      generator.conv(name(number), width, width, 3, false);
    } else if (number % 5 != 0) {
      for (const char* part : {".conv.0", ".conv.2", ".conv.4"}) {
        generator.conv(name(number) + part, width, width, 3);
      }
    }
  }
  generator.conv(name(18), width, 3, 3);
  return generator.take();
}

}  // namespace

const Family& taesd_family() {
  static const Family family{.name = "TAESD",
                             .load = load_taesd,
                             .seed = seed_taesd,
                             .models = {{"taesd", 4, "taesd-1", 0.18215}}};
  return family;
}

}  // namespace vae
