// The bf16 kernels multiply in fp16. These tests give them values that only bf16 can hold, and
// compare each output with a sum in doubles.
#include <cfloat>
#include <random>

#include "tensorfile/float16.hpp"
#include "tests/vulkan/on_vulkan.hpp"

namespace decodebench::test {
namespace {

/// An exact output, and the sum of its terms' absolute values, to which rounding errors relate.
struct ExactSum {
  void add(double term) {
    value += term;
    size += std::abs(term);
  }

  double value = 0;
  double size = 0;
};

class Bf16Kernels : public OnVulkan {
 protected:
  // Each image has several tiles and blocks of keys, and a pixel has several chunks of channels.
  static constexpr std::int64_t height = 9;
  static constexpr std::int64_t width = 19;
  static constexpr std::int64_t area = height * width;
  static constexpr std::int64_t channels = 72;
  static constexpr std::int64_t outputs = channels / 3;

  /// Returns bf16 noise as [row][column], times `gain(row, column)`.
  template <class Gain>
  std::vector<float> noise(std::int64_t rows, std::int64_t columns, const Gain& gain) {
    std::vector<float> values(rows * columns);
    for (std::int64_t i = 0; i < rows * columns; ++i) {
      const auto value = static_cast<float>(normal_(random_) * gain(i / columns, i % columns));
      values[i] = tensorfile::from_bf16(tensorfile::to_bf16(value));
    }
    return values;
  }

  void expect_convolution(const std::vector<float>& pixels, const std::vector<float>& filters,
                          const std::vector<float>& norm = {}) {
    std::vector<double> operands(pixels.begin(), pixels.end());
    for (std::size_t i = 0; !norm.empty() && i < operands.size(); ++i) {
      const double x = operands[i] * norm[i % channels] + norm[channels + i % channels];
      operands[i] = x / (1 + std::exp(-x));
    }
    std::vector<ExactSum> want(pixels.size() / channels * outputs);
    for (std::int64_t i = 0; i < std::ssize(want); ++i) {
      const std::int64_t pixel = i / outputs;
      for (std::int64_t tap = 0; tap < 9; ++tap) {
        const std::int64_t y = pixel % area / width + tap / 3 - 1;
        const std::int64_t x = pixel % width + tap % 3 - 1;
        if (y < 0 || y >= height || x < 0 || x >= width) continue;
        for (std::int64_t c = 0; c < channels; ++c) {
          want[i].add(operands[(pixel / area * area + y * width + x) * channels + c] *
                      filters[(i % outputs * channels + c) * 9 + tap]);
        }
      }
    }
    // Scaled bf16 operands are exact in fp16, but a norm's results are rounded to its 11 bits.
    expect_output({{"pixels", pixels}, {"filters", filters}, {"norm", norm}}, want,
                  norm.empty() ? 0x1p-16 : 0x1p-10);
  }

  void expect_attention(const std::vector<float>& pixels) {
    const auto at = [&](std::int64_t position, std::int64_t kind, std::int64_t c) -> double {
      return pixels[(3 * position + kind) * outputs + c];
    };
    std::vector<ExactSum> want(area * outputs);
    for (std::int64_t query = 0; query < area; ++query) {
      std::vector<double> weights(area);
      for (std::int64_t i = 0; i < area * outputs; ++i) {
        weights[i / outputs] +=
            at(query, 0, i % outputs) * at(i / outputs, 1, i % outputs) / std::sqrt(outputs);
      }
      const double highest = std::ranges::max(weights);
      double total = 0;
      for (double& weight : weights) total += weight = std::exp(weight - highest);
      for (std::int64_t i = 0; i < area * outputs; ++i) {
        want[query * outputs + i % outputs].add(weights[i / outputs] / total *
                                                at(i / outputs, 2, i % outputs));
      }
    }
    // The result is rounded to bf16's 8 bits, and the weights to fp16's 11.
    expect_output({{"pixels", pixels}}, want, 0x1p-8 + 0x1p-10);
  }

 private:
  void expect_output(const std::map<std::string, std::vector<float>>& operands,
                     const std::vector<ExactSum>& want, double tolerance) {
    std::vector<tensorfile::FloatTensor> tensors;
    for (const auto& [name, values] : operands) {
      if (!values.empty()) tensors.push_back({name, {std::ssize(values)}, values});
    }
    std::vector<std::string> words{
        "exec",
        "conv2d",
        "given_operands",
        "--output=out.safetensors",
        "--set=device=vulkan",
        "--plugin-path=" + build_file("tests/vulkan/libgiven_operands.so"),
        "--set=file=" + scratch_.write("in.safetensors", file_of(tensors))};
    for (const auto& [name, size] :
         std::map<std::string, std::int64_t>{{"batch_size", std::ssize(want) / outputs / area},
                                             {"height", height},
                                             {"width", width},
                                             {"channels", channels},
                                             {"filters", outputs},
                                             {"padding", 1}}) {
      words.push_back("--set=" + name + "=" + std::to_string(size));
    }
    const Ran ran = decodebench(words);
    ASSERT_EQ(ran.code, 0) << ran.err;
    const std::vector<float> got = read_tensor(scratch_ / "out.safetensors", "output").values;
    ASSERT_EQ(got.size(), want.size());
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (std::isfinite(want[i].value)) {
        ASSERT_NEAR(got[i], want[i].value, tolerance * want[i].size) << "at pixel " << i / outputs;
      } else {
        ASSERT_EQ(got[i], FLT_MAX) << "at pixel " << i / outputs;
      }
    }
  }

  std::mt19937 random_;
  std::normal_distribution<double> normal_;
};

double no_gain(std::int64_t /*row*/, std::int64_t /*column*/) { return 1; }

TEST_P(Bf16Kernels, ConvolveImagesAndFiltersOfAnyMagnitudeInOneBatch) {
  const std::array image_gains{1e20, 1e-12, 1e5, 0.0};
  const std::array filter_gains{1e12, 1e-12, 1.0, 0.0};
  expect_convolution(
      noise(4, area * channels, [&](auto image, auto) { return image_gains.at(image); }),
      noise(outputs, channels * 9, [&](auto filter, auto) { return filter_gains.at(filter % 4); }));
}

TEST_P(Bf16Kernels, ConvolveChannelsThatGrowOrShrinkAlongTheSum) {
  const auto gain = [](std::int64_t pixel, std::int64_t channel) {
    return std::ldexp(1e6, static_cast<int>(pixel < area ? channel : -channel) / 8);
  };
  expect_convolution(noise(2 * area, channels, gain), noise(outputs, channels * 9, no_gain));
}

TEST_P(Bf16Kernels, ConfineAnOutlierAnInfinityAndNaNToThePixelsThatReadThem) {
  std::vector<float> pixels = noise(3 * area, channels, no_gain);
  pixels[40 * channels + 35] = 0x1p24F;
  pixels[(area + 40) * channels + 35] = INFINITY;
  pixels[(2 * area + 40) * channels + 35] = NAN;
  std::vector<float> filters = noise(outputs, channels * 9, no_gain);
  filters[0] = 0x1p24F;
  expect_convolution(pixels, filters);
}

TEST_P(Bf16Kernels, ConvolveWhateverAFusedNormMakes) {
  for (const double gain : {1e8, 1e-15}) {
    expect_convolution(
        noise(area, channels, [](auto...) { return 1e7; }), noise(outputs, channels * 9, no_gain),
        noise(2, channels, [&](auto is_shift, auto) { return is_shift == 1 ? gain : gain / 1e7; }));
  }
}

TEST_P(Bf16Kernels, ConvolveANormsResultsWhenChannelsDifferInMagnitude) {
  // The norm shrinks every third channel, which is huge, and enlarges the rest, which are tiny.
  const auto gain = [](auto /*pixel*/, auto c) { return c % 3 == 0 ? 1e9 : 1e-9; };
  expect_convolution(noise(area, channels, gain), noise(outputs, channels * 9, no_gain),
                     noise(2, channels, [&](auto is_shift, auto c) {
                       return is_shift == 1 ? 1 : 1 / gain(0, c);
                     }));
}

TEST_P(Bf16Kernels, AttendWithQueriesKeysAndValuesOfAnyMagnitude) {
  for (const std::array<double, 3> gains :
       {std::array{1e12, 1e-12, 1e20}, {1e-7, 1e7, 1e-15}, {1e6, 1e6, 1e6}, {0, 0, 0}}) {
    expect_attention(noise(area, channels, [&](auto, auto c) { return gains.at(c / outputs); }));
  }
}

TEST_P(Bf16Kernels, AttendPastAnOutlier) {
  // Nearly half of the queries ignore position 100, and their results must keep their precision.
  const std::array outlier_gains{1e9, 1e9, 1e12};
  expect_attention(noise(area, channels, [&](auto position, auto c) {
    if (position == 100) return outlier_gains.at(c / outputs);
    return position % 7 == 0 && c >= 2 * outputs ? 0.0 : 1.0;
  }));
}

TEST_P(Bf16Kernels, ConfineAQuerysNaNAndAValuesInfinityInAttention) {
  std::vector<float> pixels = noise(area, channels, no_gain);
  pixels[70 * channels] = NAN;
  pixels[5 * channels + 2 * outputs] = INFINITY;
  expect_attention(pixels);
}

INSTANTIATE_TEST_SUITE_P(Vulkan, Bf16Kernels, testing::Values("lavapipe", "gpu"), name_of_driver);
INSTANTIATE_TEST_SUITE_P(Full, Bf16Kernels, testing::Values("plain", "wave32", "wave64", "xe"),
                         name_of_driver);

}  // namespace
}  // namespace decodebench::test
