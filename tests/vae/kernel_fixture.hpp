// What the tests of our CPU kernels share: inputs, the reference's answers and the instruction
// sets.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "kernels/cpu/kernels.hpp"
#include "vae/cpu/reference_layers.hpp"

// The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#include <hwy/targets.h>
// clang-format on

namespace vae::cpu {

/// An image in one of the kernels' layouts. A block of 0 is channels-last.
struct LaidOut {
  LaidOut(Shape shape, std::int64_t block)
      : values(shape.size()), view{values.data(), shape, block == 0 ? shape.channels : block} {}
  LaidOut(const Image& image, std::int64_t block) : LaidOut(image.shape, block) {
    image.for_each(
        [&](auto c, auto y, auto x) { view.at(c, y * image.width() + x) = image.at(c, y, x); });
  }

  [[nodiscard]] double worst_difference(const Image& want) const {
    const LaidOut same(want, view.block);
    double worst = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double off = std::abs(values[i] - same.values[i]);
      worst = std::isnan(off) ? INFINITY : std::max(worst, off);
    }
    return worst;
  }

  std::vector<float> values;
  kernels::cpu::View view;
};

inline Image noise(Shape shape, float mean, float deviation) {
  Image image(shape);
  std::mt19937 random(1);
  std::normal_distribution<float> normal(mean, deviation);
  for (float& value : image.values) value = normal(random);
  return image;
}

inline Image expected(std::vector<Layer> layers, const Image& input) {
  ValueId value = latent_value;
  for (Layer& layer : layers) {
    layer.input = value;
    layer.output = ++value;
  }
  return reference_device().decode({"", input.shape.channels, std::move(layers)}, input);
}

/// Runs each test in every instruction set that the kernels have on this processor.
class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  Kernels() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~Kernels() override { hwy::SetSupportedTargetsForTest(0); }
};

inline std::string instruction_set_name(const testing::TestParamInfo<std::int64_t>& info) {
  return hwy::TargetName(info.param);
}

}  // namespace vae::cpu
