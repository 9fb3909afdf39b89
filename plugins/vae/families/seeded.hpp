// Generates seeded weights of a real architecture's size, so that nothing needs downloading. They
// have diffusers' names, and the same values on every machine.
#pragma once

#include <cmath>
#include <random>

#include "tensorfile/safetensors.hpp"

namespace vae {

using SeededWeights = std::vector<decodebench::tensorfile::FloatTensor>;

class WeightGenerator {
 public:
  /// `gain` scales PyTorch's default initialisation.
  explicit WeightGenerator(float gain) : gain_(gain) {}

  /// A kernel of 0 makes a linear layer.
  void conv(const std::string& name, std::int64_t in, std::int64_t out, std::int64_t kernel,
            bool bias = true) {
    const float bound =
        1 / std::sqrt(static_cast<float>(in * std::max<std::int64_t>(kernel * kernel, 1)));
    add(name + ".weight", kernel == 0 ? std::vector{out, in} : std::vector{out, in, kernel, kernel},
        0, gain_ * bound);
    if (bias) add(name + ".bias", {out}, 0, bound);
  }

  void norm(const std::string& name, std::int64_t channels) {
    add(name + ".weight", {channels}, 1, 0.25F);
    add(name + ".bias", {channels}, 0, 0.25F);
  }

  void temporal_conv(const std::string& name, std::int64_t in, std::int64_t out,
                     std::int64_t frames, std::int64_t kernel) {
    const float bound = 1 / std::sqrt(static_cast<float>(in * frames * kernel * kernel));
    add(name + ".weight", {out, in, frames, kernel, kernel}, 0, gain_ * bound);
    add(name + ".bias", {out}, 0, bound);
  }

  SeededWeights take() { return std::move(tensors_); }

  // Adds a tensor that is uniform within `bound` of `centre`. It uses the engine directly, since
  // the standard fixes the engine's output and not the distributions'. The sum in double is exact,
  // so a fused multiply-add gives the same values.
  void add(std::string name, std::vector<std::int64_t> shape, float centre, float bound) {
    std::size_t count = 1;
    for (const std::int64_t length : shape) count *= static_cast<std::size_t>(length);
    std::vector<float> values(count);
    for (float& value : values) {
      const double unit = static_cast<double>(random_() >> 8U) * 0x1p-23 - 1;
      value = static_cast<float>(centre + unit * bound);
    }
    tensors_.push_back({std::move(name), std::move(shape), std::move(values)});
  }

 private:
  float gain_;
  std::mt19937 random_;  // The default seed gives the same weights every time.
  SeededWeights tensors_;
};

}  // namespace vae
