// Folds a 2x nearest upsampling into the 3x3 convolution that follows it. Together they equal four
// 2x2 convolutions of the small image, one for each phase: a parity of the output's row and column.
#pragma once

#include <array>
#include <vector>

namespace kernels {

// Turns [out][in][3][3] weights into [row parity][column parity][out][in][2][2]. On each axis, even
// outputs take the taps (w0, w1 + w2), and odd outputs take (w0 + w1, w2).
inline std::vector<float> folded_weights(const std::vector<float>& weight) {
  const std::size_t filters = weight.size() / 9;
  const auto pair = [](std::size_t parity, float a, float b, float c) {
    return parity == 0 ? std::array{a, b + c} : std::array{a + b, c};
  };
  std::vector<float> folded(4 * filters * 4);
  for (std::size_t phase = 0; phase < 4; ++phase) {
    for (std::size_t filter = 0; filter < filters; ++filter) {
      const auto row = [&](std::size_t y) {
        const float* const taps = &weight[filter * 9 + y * 3];
        return pair(phase % 2, taps[0], taps[1], taps[2]);
      };
      const std::array rows{row(0), row(1), row(2)};
      float* const to = &folded[(phase * filters + filter) * 4];
      for (std::size_t x = 0; x < 2; ++x) {
        const auto [upper, lower] = pair(phase / 2, rows[0][x], rows[1][x], rows[2][x]);
        to[x] = upper;
        to[2 + x] = lower;
      }
    }
  }
  return folded;
}

/// The inverse of `folded_weights`.
inline std::vector<float> unfolded_weights(const std::vector<float>& folded) {
  const std::size_t filters = folded.size() / 16;
  // Recovers one axis's three taps from the two even taps followed by the two odd taps.
  const auto taps = [](const auto& part) {
    return std::array{part(0), part(1) - part(3), part(3)};
  };
  std::vector<float> weight(filters * 9);
  for (std::size_t filter = 0; filter < filters; ++filter) {
    std::array<std::array<float, 3>, 4> rows{};
    for (std::size_t y = 0; y < 4; ++y) {
      rows[y] = taps([&](std::size_t x) {
        return folded[((y / 2 * 2 + x / 2) * filters + filter) * 4 + y % 2 * 2 + x % 2];
      });
    }
    for (std::size_t x = 0; x < 3; ++x) {
      const auto column = taps([&](std::size_t y) { return rows[y][x]; });
      for (std::size_t y = 0; y < 3; ++y) weight[filter * 9 + y * 3 + x] = column[y];
    }
  }
  return weight;
}

}  // namespace kernels
