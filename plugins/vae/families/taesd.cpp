// The tiny decoders: TAESD, TAESDXL, TAESD3, TAEF1 and TAEF2. Their layers are numbered in
// sequence, and those without weights (ReLU, upsampling) show only as gaps in the numbers.
#include <fmt/core.h>

#include "vae/families/families.hpp"

namespace vae {
namespace {

struct Naming {
  const char* scope;
  int first;  // the number of the first convolution
};

ValueId relu(GraphBuilder& build, ValueId x) { return build.activate(x, Activation::relu); }

ValueId block(GraphBuilder& build, ValueId x, const std::string& name) {
  if (build.has(name + ".pool.0")) {  // TAEF2
    ValueId pooled = build.conv(x, name + ".pool.0");
    pooled = relu(build, build.group_norm(pooled, name + ".pool.1", 4, 1e-5F));
    x = build.add(build.conv(pooled, name + ".pool.3"), x);
  }
  ValueId hidden = relu(build, build.conv(x, name + ".conv.0"));
  hidden = relu(build, build.conv(hidden, name + ".conv.2"));
  return relu(build, build.add(build.conv(hidden, name + ".conv.4"), x));
}

Graph load(GraphBuilder& build, const Naming& naming, Description& said) {
  said.allow("_class_name", {R"("AutoencoderTiny")"});
  said.allow("act_fn", {R"("relu")"});
  said.allow("upsample_fn", {R"("nearest")"});
  said.allow("upsampling_scaling_factor", {"2"});
  said.allow("scaling_factor", {"1"});
  said.allow("shift_factor", {"0"});
  said.pass_over({"in_channels", "encoder_block_out_channels", "num_encoder_blocks", "force_upcast",
                  "latent_magnitude", "latent_shift", "block_out_channels"});
  const auto name = [&](int number) { return naming.scope + std::to_string(number); };
  ValueId x = build.activate(build.latent_for(name(naming.first)), Activation::soft_clamp);
  said.expect("latent_channels", build.width_of(x));
  x = relu(build, build.conv(x, name(naming.first)));
  int number = naming.first + 2;
  std::vector<std::int64_t> depths;
  std::vector<std::int64_t> widths;
  for (;; number += 2) {
    for (depths.push_back(0); build.has(name(number) + ".conv.0"); ++number, ++depths.back())
      x = block(build, x, name(number));
    widths.push_back(build.width_of(x));
    if (build.has(name(number)) || !build.has(name(number + 1))) break;
    if (depths.size() == 8) build.refuse("upsamples more than 7 times, which is not supported");
    x = build.conv(build.upsample(x), name(number + 1));
  }
  said.expect("num_decoder_blocks", depths);
  said.expect("decoder_block_out_channels", widths);
  x = build.activate(build.conv(x, name(number)), Activation::to_signed);
  said.expect("out_channels", build.width_of(x));
  // ComfyUI keeps the full autoencoder's scale and shift with the weights.
  LatentFacts facts{build.constants("vae_scale"), build.constants("vae_shift"), false, true};
  for (double& gain : facts.gain) gain = 1 / gain;
  Graph graph = build.finish(naming.scope);
  facts.packed = graph.latent_channels == 32;  // TAEF2
  graph.latent_facts = std::move(facts);
  return graph;
}

std::optional<Graph> load_taesd(decodebench::tensorfile::Reader& file, const std::string& prefix,
                                Description& said) {
  GraphBuilder build(file, prefix, taesd_family());
  for (const Naming naming : {Naming{"", 1}, {"taesd_decoder.", 1}, {"decoder.layers.", 0}}) {
    const std::string scope = naming.scope;
    if (build.has(scope + std::to_string(naming.first)) &&
        build.has(scope + std::to_string(naming.first + 2) + ".conv.0")) {
      return load(build, naming, said);
    }
  }
  return std::nullopt;
}

Seeded seed_taesd(const NamedModel& model) {
  const std::int64_t latent = model.latent_channels;
  constexpr std::int64_t width = 64;
  // Without norms, the default would let the signal die away, and any input would pass a check.
  Generator make(1.8F);
  const auto name = [](int number) { return fmt::format("decoder.layers.{}", number); };
  make.conv(name(0), latent, width, 3);
  for (int number = 2; number <= 17; ++number) {
    if (number % 5 == 1) {
      make.conv(name(number), width, width, 3, false);
    } else if (number % 5 != 0) {
      for (const char* part : {".conv.0", ".conv.2", ".conv.4"}) {
        make.conv(name(number) + part, width, width, 3);
      }
    }
  }
  make.conv(name(18), width, 3, 3);
  return make.take();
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
