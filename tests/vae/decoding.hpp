// Helps tests to decode through `exec`, and to compare the result with known answers.
#pragma once

#include <cmath>
#include <functional>
#include <sstream>

#include "tensorfile/relative_l2.hpp"
#include "tensorfile/safetensors.hpp"
#include "tests/support/program.hpp"

namespace decodebench::test {

inline std::string golden(const std::string& name) {
  return source_file("tests/golden/" + name + ".safetensors");
}

inline tensorfile::FloatTensor read_tensor(const std::string& file, const std::string& name) {
  tensorfile::Reader reader(file);
  return {name, reader.entry(name).shape, reader.floats(name)};
}

inline std::string file_of(const std::vector<tensorfile::FloatTensor>& tensors) {
  std::ostringstream contents;
  tensorfile::write(contents, tensors);
  return contents.str();
}

/// Returns the relative L2 error, or infinity if the shapes differ.
inline double relative_l2(const tensorfile::FloatTensor& got, const tensorfile::FloatTensor& want) {
  return got.shape == want.shape ? tensorfile::relative_l2(got.values, want.values) : INFINITY;
}

class Decoding : public ProgramTest {
 protected:
  /// `sets` are KEY=VALUE. The device is the CPU unless they name another.
  [[nodiscard]] Ran exec(const std::string& variant, const std::string& weights,
                         const std::string& input, const std::vector<std::string>& sets = {},
                         const std::string& output = "out.safetensors") const {
    std::vector<std::string> words{
        "exec", "vae_decode", variant, "--set=device=cpu", "--set=weights=" + weights,
        "-o",   output};
    if (!input.empty()) words.push_back("--input=" + input);
    for (const std::string& set : sets) words.push_back("--set=" + set);
    return decodebench(words);
  }

  [[nodiscard]] tensorfile::FloatTensor decode(const std::string& variant,
                                               const std::string& weights, const std::string& input,
                                               const std::vector<std::string>& sets = {}) const {
    const Ran ran = exec(variant, weights, input, sets);
    if (ran.code != 0) throw std::runtime_error(ran.err);
    return read_tensor(scratch_ / "out.safetensors", "output");
  }

  /// Writes a copy of golden weights, with `change` applied to each tensor and `extra` added.
  std::string altered(const std::string& name,
                      const std::function<void(tensorfile::FloatTensor&)>& change,
                      std::vector<tensorfile::FloatTensor> extra = {}) {
    const tensorfile::Reader reader(golden(name));
    for (const auto& [key, entry] : reader.entries())
      change(extra.emplace_back(read_tensor(golden(name), key)));
    return scratch_.write("weights.safetensors", file_of(extra));
  }

  /// Writes weights whose activations exceed fp16's 65504 before a norm brings them back in range.
  std::string loud_weights() {
    return altered("kl16.original", [](tensorfile::FloatTensor& tensor) {
      if (tensor.name != "decoder.up.1.upsample.conv.weight") return;
      for (float& value : tensor.values) value *= 1e5F;
    });
  }

  std::string wan_in_original_names() {
    return altered("wan.diffusers", [](tensorfile::FloatTensor& tensor) {
      tensor.name = original_wan_name(tensor.name);
    });
  }

  /// Runs one sample of each variant. `cases` is YAML. Without `weights`, the models are seeded.
  nlohmann::json race_decoders(const std::string& cases, const std::string& weights,
                               const std::string& variants = "[original, optimized]",
                               const std::string& device = "cpu") {
    scratch_.write("c.yaml", "workload: vae_decode\ndevice: " + device + "\nvariants: " + variants +
                                 "\ndefaults: {iterations: 1, warmup: 0" +
                                 (weights.empty() ? "" : ", weights: '" + weights + "'") +
                                 "}\ncases:\n" + cases);
    const Ran ran = decodebench({"run", "c.yaml", "--format=json"});
    if (ran.out.empty()) throw std::runtime_error(ran.err);
    return ran.json();
  }

  void expect_tiles_remembered_and_overflow_avoided(const std::string& device) {
    const nlohmann::json results = race_decoders(
        "- {height: 8, width: 8, tolerance: 0.2, iterations: 3, replicates: 1, inputs: repeat}",
        loud_weights(),
        "[{name: fp16, use: optimized, options: {dtype: fp16}}, {name: auto, use: optimized, "
        "options: {dtype: auto, tile_cache: 1MiB}}]",
        device)["results"];
    EXPECT_THAT(results[0]["message"].dump(), testing::HasSubstr("use bf16"));
    EXPECT_EQ(results[1]["status"], "ok") << results[1]["message"];
    EXPECT_THAT(results[1]["remarks"].dump(), testing::HasSubstr("fp16 overflows"));
    EXPECT_GT(results[1]["counters"]["tile_cache_hits"], 0);
  }

  static std::string original_wan_name(std::string name) {
    const auto replace = [&](const std::string& from, const std::string& to) {
      if (const auto at = name.find(from); at != std::string::npos)
        name.replace(at, from.size(), to);
    };
    for (const auto& [from, to] : {std::pair{".norm1.", ".residual.0."},
                                   {".conv1.", ".residual.2."},
                                   {".norm2.", ".residual.3."},
                                   {".conv2.", ".residual.6."},
                                   {"conv_shortcut", "shortcut"},
                                   {"post_quant_conv", "conv2"},
                                   {"conv_in", "conv1"},
                                   {"mid_block.resnets.0", "middle.0"},
                                   {"mid_block.attentions.0", "middle.1"},
                                   {"mid_block.resnets.1", "middle.2"},
                                   {"norm_out", "head.0"},
                                   {"conv_out", "head.2"}}) {
      replace(from, to);
    }
    for (int number = 0; number < 15; ++number) {
      replace("up_blocks." + std::to_string(number / 4) +
                  (number % 4 == 3 ? ".upsamplers.0" : ".resnets." + std::to_string(number % 4)),
              "upsamples." + std::to_string(number));
    }
    return name;
  }
};

struct KnownAnswer {
  std::string weights;
  std::string latent;
  std::string answer;

  [[nodiscard]] std::string file() const {
    return golden(weights.substr(0, weights.find('.')) + ".answers");
  }
  [[nodiscard]] std::string input() const { return file() + ":" + latent; }
  [[nodiscard]] std::vector<std::string> sets() const {
    if (answer != "feather" && answer != "comfyui" && answer != "diffusers") return {};
    return {"tiling=" + answer, "tile_size=64", "overlap=16"};
  }
  friend void PrintTo(const KnownAnswer& known, std::ostream* out) {
    *out << known.weights << ':' << known.answer;
  }
};

inline std::vector<KnownAnswer> known_answers() {
  return {{"kl4.diffusers", "latent", "untiled"},   {"kl4.checkpoint", "latent", "untiled"},
          {"kl4.diffusers", "latent", "feather"},   {"kl4.diffusers", "latent", "comfyui"},
          {"kl4.diffusers", "latent", "diffusers"}, {"kl4.diffusers", "batch_latent", "batch"},
          {"kl4.diffusers", "cell_latent", "cell"}, {"kl16.original", "latent", "untiled"},
          {"taesd.diffusers", "latent", "untiled"}, {"wan.diffusers", "latent", "untiled"}};
}

inline std::vector<KnownAnswer> newer_video_answers() {
  return {{"wan22.diffusers", "latent", "untiled"},
          {"ltx.diffusers", "latent", "untiled"},
          {"ltx2.diffusers", "latent", "untiled"},
          {"ltx23.diffusers", "latent", "untiled"}};
}

/// Qwen-Image 2.1 and taeqi2_1, which give RGBA, and two forms of TAEHV.
inline std::vector<KnownAnswer> rgba_and_taehv_answers() {
  return {{"qwen21.diffusers", "latent", "untiled"},
          {"taeqi.comfyui", "latent", "untiled"},
          {"taehv.original", "latent", "untiled"},
          {"taeltx.original", "latent", "untiled"}};
}

}  // namespace decodebench::test
