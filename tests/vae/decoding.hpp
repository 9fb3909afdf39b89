// Decodes through `exec`, and compares with known answers.
#pragma once

#include <cmath>
#include <sstream>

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

/// Infinite where the shapes differ.
inline double relative_l2(const tensorfile::FloatTensor& got, const tensorfile::FloatTensor& want) {
  if (got.shape != want.shape) return INFINITY;
  double off = 0;
  double size = 0;
  for (std::size_t i = 0; i < want.values.size(); ++i) {
    off += std::pow(got.values[i] - want.values[i], 2);
    size += std::pow(want.values[i], 2);
  }
  return std::sqrt(off / size);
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
          {"taesd.diffusers", "latent", "untiled"}};
}

}  // namespace decodebench::test
