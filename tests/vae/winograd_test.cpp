// Tests the Winograd kernel, and the 1x1 convolutions that share its products in int16.
#include "kernels/cpu/winograd.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <numeric>

#include "kernels/cpu/pointwise.hpp"
#include "kernels/cpu/winograd_int16.hpp"
#include "tensorfile/relative_l2.hpp"
#include "tests/vae/kernel_fixture.hpp"

namespace vae::cpu {
namespace {

using namespace kernels::cpu;

class WinogradKernel : public Kernels {};

/// The portable form has no Winograd kernel. It is not built for ARM, which always has NEON.
bool is_portable(std::int64_t set) { return set == HWY_SCALAR || set == HWY_EMU128; }

std::vector<std::int64_t> vector_instruction_sets() {
  std::vector<std::int64_t> sets = hwy::SupportedAndGeneratedTargets();
  std::erase_if(sets, is_portable);
  return sets;
}

INSTANTIATE_TEST_SUITE_P(Cpu, WinogradKernel, testing::ValuesIn(vector_instruction_sets()),
                         instruction_set_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(WinogradKernel);

TEST(InstructionSets, EveryOneButThePortableFormHasTheWinogradKernel) {
  const std::vector<std::int64_t> sets = hwy::SupportedAndGeneratedTargets();
  for (const std::int64_t set : sets) {
    hwy::SetSupportedTargetsForTest(set);
    EXPECT_EQ(winograd_supports(32), !is_portable(set)) << hwy::TargetName(set);
  }
  hwy::SetSupportedTargetsForTest(0);
  if (vector_instruction_sets().empty())
    GTEST_SKIP() << "the Winograd kernel takes AVX2 or NEON, and this processor has neither";
}

/// Checks a fused norm, SiLU, optional upsample, convolution, skip and ReLU, and the result's
/// moments.
void expect_winograd_right(Extent extent, std::int64_t outputs, bool upsamples, Blocking blocking,
                           std::int64_t inputs = 32) {
  const Image input = noise({inputs, extent}, 3, 2);
  const Layer norm{.op = Op::group_norm,
                   .channels = inputs,
                   .groups = 4,
                   .epsilon = 1e-6F,
                   .weight = noise({inputs, {1, 1}}, 1, 0.2F).values,
                   .bias = noise({inputs, {1, 1}}, 0, 0.2F).values};
  const Layer conv{
      .in_channels = inputs,
      .channels = outputs,
      .kernel = 3,
      .weight = noise({inputs * outputs, {3, 3}}, 0, 0.566F / std::sqrt(static_cast<float>(inputs)))
                    .values,
      .bias = noise({outputs, {1, 1}}, 0, 1).values};
  std::vector<Layer> layers{
      norm, {.op = Op::activation, .activation = Activation::silu, .channels = inputs}, conv};
  if (upsamples) layers.insert(layers.end() - 1, {.op = Op::upsample, .channels = inputs});
  Image want = expected(layers, input);
  const Image skip = noise(want.shape, 0, 1);
  want.for_each([&](auto c, auto y, auto x) {
    want.at(c, y, x) = std::max(want.at(c, y, x) + skip.at(c, y, x), 0.0F);
  });

  const LaidOut x(input, 0);
  LaidOut y(skip, 0);
  std::vector<float> statistics(group_norm_scratch_bytes(x.view));
  group_statistics(norm.norm(), x.view, statistics.data());
  const Winograd winograd(conv.weight, conv.bias, input.shape, upsamples, blocking);
  std::vector<float> scratch(winograd.scratch_bytes(input.shape) / sizeof(float), NAN);
  std::vector<double> moments(2 * outputs);
  winograd.run({x.values.data(), input.shape, statistics.data(), true, false, y.values.data(), true,
                y.values.data(), moments.data()},
               scratch.data());
  // Plain tiles of 8x8 have two more points, and several times the rounding error.
  EXPECT_LT(y.worst_difference(want), winograd.is_int16()                ? 3e-2
                                      : blocking.side == 8 && !upsamples ? 4e-4
                                                                         : 2e-4);
  // In int16, the moments are those of a result that is rounded more.
  if (winograd.is_int16())
    want.for_each([&](auto c, auto row, auto column) {
      want.at(c, row, column) = y.view.at(c, row * want.width() + column);
    });
  const std::span<const float> last = std::span(want.values).last(want.shape.extent.area());
  EXPECT_NEAR(moments[2 * outputs - 2], std::accumulate(last.begin(), last.end(), 0.0), 0.02);
  EXPECT_NEAR(moments.back(), std::inner_product(last.begin(), last.end(), last.begin(), 0.0), 0.1);
}

TEST_P(WinogradKernel, IsRightInEveryBlocking) {
  for (int shape = 0; shape < 52; ++shape) {
    const Blocking blocking{shape % 3 * 7L, shape % 5 * 16L, shape / 4,
                            shape % 4 + 1,  shape % 2 == 0,  4 + shape / 3 % 3 * 2};
    if (!has_register_block(blocking.rows, blocking.vectors)) continue;
    SCOPED_TRACE(testing::Message() << "shape " << shape);
    expect_winograd_right({1, 1}, 3, false, blocking);
    expect_winograd_right({17, 19}, 83, false, blocking);
    expect_winograd_right({7, 10}, 64, true, blocking);
  }
  // Filters this large are transformed as they are needed, and their inputs come in chunks.
  for (const int side : {4, 6, 8}) {
    expect_winograd_right({3, 4}, 200, side == 6, {.side = side}, 336);
  }
}

// One thread takes block after block in the same memory. Many share a block's tiles.
TEST_P(WinogradKernel, IsRightOnAnyNumberOfThreads) {
  const int usual = omp_get_max_threads();
  for (const int threads : {1, 3, 16}) {
    SCOPED_TRACE(threads);
    omp_set_num_threads(threads);
    for (const bool upsamples : {false, true}) {
      expect_winograd_right({13, 27}, 20, upsamples, {.tiles = 6}, 48);
      expect_winograd_right({9, 17}, 272, upsamples, {.tiles = 4, .rows = 4}, 16);
      expect_winograd_right({9, 5}, 272, upsamples, {.tiles = 4, .rows = 4, .side = 4}, 256);
      expect_winograd_right({13, 27}, 40, upsamples,
                            {.tiles = 6, .products = simd::Products::int16}, 192);
      expect_winograd_right({9, 5}, 272, upsamples,
                            {.tiles = 4, .rows = 4, .products = simd::Products::int16}, 256);
    }
  }
  omp_set_num_threads(usual);
}

TEST_P(WinogradKernel, IsRightInInt16InEveryBlocking) {
  for (int shape = 0; shape < 52; ++shape) {
    Blocking blocking{shape % 3 * 7L, shape % 5 * 16L, shape / 4,
                      shape % 4 + 1,  shape % 2 == 0,  4 + shape / 3 % 2 * 2};
    if (!has_register_block(blocking.rows, blocking.vectors)) continue;
    SCOPED_TRACE(testing::Message() << "shape " << shape);
    blocking.products =
        shape % 3 > 0 && simd::has_vnni() ? simd::Products::int16_vnni : simd::Products::int16;
    expect_winograd_right({17, 19}, 83, false, blocking, 64);
    expect_winograd_right({7, 10}, 64, true, blocking, 160);
  }
}

/// A convolution of an NHWC image of noise. With 288 channels, the taps are kept untransformed.
struct PlainConv {
  explicit PlainConv(std::int64_t channels)
      : shape{channels, {12, 18}},
        source(noise(shape, 0, 1).values),
        weight(noise({channels * channels, {3, 3}}, 0, 1).values) {
    std::ranges::reverse(weight);
  }

  [[nodiscard]] std::vector<float> result(simd::Products products, int side = 4) const {
    const Winograd winograd(weight, {}, shape, false, {.side = side, .products = products});
    EXPECT_EQ(winograd.is_int16(), products != simd::Products::fp32);
    std::vector<float> scratch(winograd.scratch_bytes(shape) / sizeof(float), NAN);
    std::vector<float> values(source.size());
    winograd.run({.source = source.data(), .shape = shape, .result = values.data()},
                 scratch.data());
    return values;
  }
  [[nodiscard]] double int16_error(int side = 4) const {
    return decodebench::tensorfile::relative_l2(result(simd::Products::int16, side),
                                                result(simd::Products::fp32));
  }

  Shape shape;
  std::vector<float> source;
  std::vector<float> weight;
};

// A direct convolution of such noise in bf16 has an error of 2.9e-3.
TEST_P(WinogradKernel, Int16RoundsLessThanBf16AndAlikeWithVnni) {
  for (const std::int64_t channels : {128, 288}) {
    const PlainConv conv(channels);
    EXPECT_LT(conv.int16_error(4), 7e-4);
    EXPECT_LT(conv.int16_error(6), 2.6e-3);
    if (simd::has_vnni()) {
      EXPECT_EQ(conv.result(simd::Products::int16_vnni), conv.result(simd::Products::int16));
    }
  }
}

// A sum is largest when a tile and a filter are parallel, and a value when it is the only one.
TEST_P(WinogradKernel, NothingOverflowsInInt16) {
  for (const std::int64_t channels : {128, 288}) {
    for (const std::int64_t nonzero : {channels, std::int64_t{4}, std::int64_t{1}}) {
      PlainConv conv(channels);
      const PlainConv draws(channels);
      for (std::int64_t i = 0; i < std::ssize(conv.source); ++i)
        conv.source[i] = i % channels < nonzero ? draws.source[i / channels] : 0;
      for (std::int64_t i = 0; i < std::ssize(conv.weight); ++i)
        conv.weight[i] =
            i / 9 % channels < nonzero ? draws.weight[i / 9 / channels * 9 + i % 9] : 0;
      EXPECT_LT(conv.int16_error(), 1e-3) << channels << ' ' << nonzero;
    }
  }
}

TEST_P(WinogradKernel, Int16HasTheRangeOfFp32) {
  for (const float gain : {1e-30F, 1e-18F, 1e18F, 1e30F}) {
    for (const auto operand : {&PlainConv::source, &PlainConv::weight}) {
      PlainConv conv(64);
      for (float& value : conv.*operand) value *= gain;
      EXPECT_LT(conv.int16_error(), 7e-4) << gain;
    }
  }
  for (const auto operand : {&PlainConv::source, &PlainConv::weight}) {
    PlainConv conv(64);
    std::ranges::fill(conv.*operand, 0);
    EXPECT_EQ(conv.result(simd::Products::int16), std::vector<float>(conv.source.size()));
  }
}

TEST_P(WinogradKernel, Int16KeepsANanOrAnOutlierAndSparesTheOtherTiles) {
  const PlainConv clean(64);
  const std::vector<float> want = clean.result(simd::Products::int16);
  for (const float odd : {NAN, INFINITY, 1e20F}) {
    PlainConv conv = clean;
    conv.source[5] = odd;
    const std::vector<float> got = conv.result(simd::Products::int16);
    EXPECT_FALSE(std::abs(got[0]) < 1e15) << odd;
    EXPECT_TRUE(std::equal(got.begin() + std::ssize(got) / 2, got.end(),
                           want.begin() + std::ssize(got) / 2));
    conv = clean;
    conv.weight[4] = odd;
    EXPECT_FALSE(std::abs(conv.result(simd::Products::int16)[0]) < 1e15) << odd;
  }
}

TEST_P(WinogradKernel, TheToleranceLimitsTheTilesOfInt16) {
  const auto plan_for = [](Dtype dtype, std::int64_t channels) {
    Blocking blocking = Blocking().for_precision(dtype, decodebench::plugin::Arguments({}));
    EXPECT_EQ(blocking.products != simd::Products::fp32,
              dtype != Dtype::fp32 && simd::int16_is_faster(true));
    blocking.products = simd::Products::int16;
    return WinogradPlan({channels, {96, 96}}, channels, false, blocking);
  };
  EXPECT_EQ(plan_for(Dtype::fp32, 128).blocking.side, 4);
  EXPECT_EQ(plan_for(Dtype::fp16, 512).blocking.side, 4);
  EXPECT_EQ(plan_for(Dtype::fp16, 128).blocking.side, 6);
  EXPECT_EQ(plan_for(Dtype::bf16, 512).blocking.side, 6);
}

/// Returns the relative L2 error of a 1x1 convolution in int16, whose result overwrites either its
/// source or its skip.
double pointwise_error(const Image& input, const Layer& conv, bool in_place) {
  Image want = expected({conv}, input);
  const Image skip = noise(want.shape, 0, 1);
  if (!in_place) std::ranges::transform(want.values, skip.values, want.values.begin(), std::plus());
  LaidOut x(input, 0);
  LaidOut y(skip, 0);
  float* const result = in_place ? x.values.data() : y.values.data();
  const Int16Pointwise pointwise(
      conv.weight, conv.bias, conv.in_channels,
      in_place && simd::has_vnni() ? simd::Products::int16_vnni : simd::Products::int16);
  std::vector<float> scratch(pointwise.scratch_bytes() / sizeof(float), NAN);
  pointwise.run({x.values.data(), input.shape.extent.area(), in_place ? nullptr : result, result},
                scratch.data());
  return decodebench::tensorfile::relative_l2(std::span(result, y.values.size()),
                                              LaidOut(want, 0).values);
}

TEST_P(WinogradKernel, PointwiseLayersAreRightInInt16OnAnyNumberOfThreads) {
  const Layer conv{.in_channels = 384,
                   .channels = 128,
                   .kernel = 1,
                   .weight = noise({384, {128, 1}}, 0, 0.1F).values,
                   .bias = noise({128, {1, 1}}, 0, 1).values};
  const int usual = omp_get_max_threads();
  for (const int threads : {1, 3}) {
    omp_set_num_threads(threads);
    for (const Extent extent : {Extent{1, 1}, Extent{7, 7}, Extent{23, 29}}) {
      for (const bool in_place : {false, true})
        EXPECT_LT(pointwise_error(noise({384, extent}, 1, 2), conv, in_place), 3e-4);
    }
  }
  omp_set_num_threads(usual);
}

TEST_P(WinogradKernel, PointwiseLayersKeepTheRangeOfFp32AndANan) {
  // Equal values make the pixel and the filter parallel, which gives the largest sum.
  const Layer conv{
      .in_channels = 128, .channels = 64, .kernel = 1, .weight = std::vector(128UL * 64, -1.0F)};
  Image input({128, {1, 3}});
  EXPECT_EQ(pointwise_error(input, conv, false), 0);
  for (const float value : {1e-30F, 1.0F, 1e30F}) {
    std::ranges::fill(input.values, value);
    EXPECT_LT(pointwise_error(input, conv, true), 3e-4) << value;
  }
  const Int16Pointwise pointwise(conv.weight, {}, 128, simd::Products::int16);
  std::vector<float> scratch(pointwise.scratch_bytes() / sizeof(float));
  std::vector<float> values(3UL * 128, 1);
  values[5] = NAN;
  values[128 + 5] = INFINITY;
  pointwise.run({values.data(), 3, nullptr, values.data()}, scratch.data());
  EXPECT_TRUE(std::isnan(values[0]));
  EXPECT_FALSE(std::isfinite(values[64]));
  EXPECT_NEAR(values[128], -128, 0.05);
}

TEST_P(WinogradKernel, SdsSmallestLayersSplitEvenlySixteenWays) {
  const int threads = omp_get_max_threads();
  const Shape source{512, {64, 64}};
  const Winograd smallest(std::vector<float>(std::size_t{512} * 512 * 9), {}, source, false, {});
  omp_set_num_threads(16);
  EXPECT_LT(smallest.imbalance(source), 1.1);
  EXPECT_LT(smallest.imbalance({512, {128, 128}}), 1.1);
  // A few tiles are one block, so only the panels of outputs can be shared out. Their width depends
  // on the instruction set, so this layer has eight of them, for sixteen threads.
  const std::int64_t outputs = 8 * WinogradPlan(source, 512, false, {}).layout.width;
  const Winograd narrow(std::vector<float>(outputs * 512 * 9), {}, source, false, {});
  EXPECT_GE(narrow.imbalance({512, {6, 6}}), 2);
  EXPECT_GT(narrow.imbalance({512, {4, 4}}), 2);
  omp_set_num_threads(threads);
}

}  // namespace
}  // namespace vae::cpu
