#include "conv2d/reference.hpp"

#include <algorithm>
#include <array>

namespace conv2d {
namespace {

/// The number of pixels that share one read of each filter. Their patches stay in the cache.
constexpr std::int64_t pixel_block = 8;
using Sums = std::array<std::int32_t, pixel_block>;

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
Sums dot_products(const std::int16_t* patches, const std::int16_t* filter, std::int64_t depth) {
  Sums sums{};
  for (std::int64_t i = 0; i < depth; ++i) {
    for (std::int64_t x = 0; x < pixel_block; ++x) sums[x] += patches[x * depth + i] * filter[i];
  }
  return sums;
}

}  // namespace

void Reference::load() {
  const std::vector<float> weights = problem_.weights();
  const std::int64_t channels = problem_.channels / problem_.groups;
  const std::int64_t taps = problem_.down.taps * problem_.across.taps;
  weights_.reserve(weights.size());
  for (std::int64_t k = 0; k < problem_.filters; ++k) {
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      for (std::int64_t c = 0; c < channels; ++c)
        weights_.push_back(static_cast<std::int16_t>(weights[(k * channels + c) * taps + tap]));
    }
  }
  biases_ = problem_.biases();
  biases_.resize(problem_.filters);
}

void Reference::gather(const std::int8_t* image, std::int64_t y, std::int64_t x, std::int64_t group,
                       std::int16_t* patch) const {
  const Axis& down = problem_.down;
  const Axis& across = problem_.across;
  const std::int64_t factor = problem_.upsample ? 2 : 1;
  const std::int64_t channels = problem_.channels / problem_.groups;
  const std::int64_t taps = down.taps * across.taps;
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    const std::int64_t row = y * down.stride + tap / across.taps * down.dilation - down.before;
    const std::int64_t column =
        x * across.stride + tap % across.taps * across.dilation - across.before;
    const bool inside =
        row >= 0 && row < down.length * factor && column >= 0 && column < across.length * factor;
    const std::int64_t first =
        (row / factor * across.length + column / factor) * problem_.channels + group * channels;
    if (inside) {
      std::copy_n(image + first, channels, patch + tap * channels);
    } else {
      std::fill_n(patch + tap * channels, channels, 0);
    }
  }
}

void Reference::run(plugin::Tensors inputs, plugin::Tensors outputs) const {
  const Problem& p = problem_;
  const std::int8_t* input =
      inputs[static_cast<std::size_t>(kernels::Dtype::int8)].values<std::int8_t>().data();
  const float* residual = p.residual ? inputs[residual_input].values<float>().data() : nullptr;
  const std::span<float> result = outputs[0].values<float>();
  const std::int64_t height = p.result_length(p.down);
  const std::int64_t width = p.result_length(p.across);
  const std::int64_t depth = std::ssize(weights_) / p.filters;
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t line = 0; line < p.batch * height; ++line) {
    const std::int8_t* image = input + line / height * p.down.length * p.across.length * p.channels;
    std::vector<std::int16_t> patches(pixel_block * depth);
    const std::int64_t group_filters = p.filters / p.groups;
    for (std::int64_t first = 0; first < width; first += pixel_block) {
      const std::int64_t pixels = std::min(pixel_block, width - first);
      for (std::int64_t k = 0; k < p.filters; ++k) {
        if (k % group_filters == 0) {
          for (std::int64_t x = 0; x < pixels; ++x)
            gather(image, line % height, first + x, k / group_filters, &patches[x * depth]);
        }
        const Sums sums = dot_products(patches.data(), &weights_[k * depth], depth);
        for (std::int64_t x = 0; x < pixels; ++x) {
          const std::int64_t index = (line * width + first + x) * p.filters + k;
          std::int64_t sum = sums[x];
          sum += static_cast<std::int64_t>(biases_[k]) +
                 static_cast<std::int64_t>(p.residual ? residual[index] : 0);
          result[index] = static_cast<float>(p.relu ? std::max<std::int64_t>(sum, 0) : sum);
        }
      }
    }
  }
}

}  // namespace conv2d
