// Tests our CPU kernels against the reference's layers. They run in every layout, including those
// that oneDNN picks only on other processors, and in every instruction set that this processor has.
#include "kernels/cpu/kernels.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include "kernels/cpu/threads.hpp"
#include "tensorfile/float16.hpp"
#include "tests/support/scratch.hpp"
#include "tests/vae/kernel_fixture.hpp"

namespace vae::cpu {
namespace {

using namespace kernels::cpu;

INSTANTIATE_TEST_SUITE_P(Cpu, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         instruction_set_name);

/// Calls check(extent, block); a block of 0 is channels-last.
template <class Check>
void for_each_layout(const Check& check) {
  for (const Extent extent : {Extent{1, 1}, {3, 7}, {17, 19}}) {
    for (const std::int64_t block : {1, 8, 16, 0}) {
      SCOPED_TRACE(testing::Message() << "block " << block << ", height " << extent.height);
      check(extent, block);
    }
  }
}

TEST_P(Kernels, GroupNormWithSiluIsRightEvenWithALargeMean) {
  for_each_layout([](Extent extent, std::int64_t block) {
    const Image input = noise({96, extent}, 100, 1);
    Layer layer{.op = Op::group_norm,
                .channels = 96,
                .groups = 4,
                .epsilon = 1e-6F,
                .weight = noise({96, {1, 1}}, 1, 0.2F).values,
                .bias = noise({96, {1, 1}}, 0, 0.2F).values};
    const Image want = expected(
        {layer, {.op = Op::activation, .activation = Activation::silu, .channels = 96}}, input);
    layer.activation = Activation::silu;
    LaidOut x(input, block);
    std::vector<std::byte> scratch(group_norm_scratch_bytes(x.view));
    group_statistics(layer.norm(), x.view, scratch.data());
    apply_statistics(layer.norm(), x.view, reinterpret_cast<float*>(scratch.data()),
                     x.values.data(), scratch.data());
    EXPECT_LT(x.worst_difference(want), 5e-5);
  });
}

TEST_P(Kernels, RmsNormIsRightAndLeavesZerosAlone) {
  for_each_layout([](Extent extent, std::int64_t block) {
    Image input = noise({96, extent}, 1, 3);
    for (std::int64_t c = 0; c < 96; ++c) input.at(c, 0, 0) = 0;
    const Layer layer{
        .op = Op::rms_norm, .channels = 96, .weight = noise({96, {1, 1}}, 1, 0.2F).values};
    LaidOut x(input, block);
    rms_norm(layer.norm(), x.view, x.values.data());
    EXPECT_LT(x.worst_difference(expected({layer}, input)), 1e-5);
  });
}

TEST_P(Kernels, RmsNormWithSiluIsRightWithAndWithoutAShift) {
  for_each_layout([](Extent extent, std::int64_t block) {
    for (const std::int64_t channels : {96, block > 1 ? 48 : 20}) {
      const Image input = noise({channels, extent}, 1, 3);
      Layer layer{.op = Op::rms_norm,
                  .channels = channels,
                  .epsilon = 0.5F,
                  .weight = noise({channels, {1, 1}}, 1, 0.2F).values};
      for (const bool shifts : {false, true}) {
        if (shifts) layer.bias = noise({channels, {1, 1}}, 0, 1).values;
        const Layer silu{
            .op = Op::activation, .activation = Activation::silu, .channels = channels};
        Norm norm = layer.norm();
        norm.activation = Activation::silu;
        LaidOut x(input, block);
        rms_norm(norm, x.view, x.values.data());
        EXPECT_LT(x.worst_difference(expected({layer, silu}, input)), 1e-5);
      }
    }
  });
}

TEST_P(Kernels, NarrowingRoundsToTheNearestEvenAndOverflowsToInfinity) {
  using namespace decodebench::tensorfile;
  for (const Dtype dtype : {Dtype::fp16, Dtype::bf16}) {
    const auto wide = dtype == Dtype::fp16 ? from_fp16 : from_bf16;
    const std::uint16_t infinity = dtype == Dtype::fp16 ? 0x7c00 : 0x7f80;
    std::vector<float> values{-INFINITY, 1.01F * wide(infinity - 1)};
    std::vector<std::uint16_t> want{static_cast<std::uint16_t>(infinity | 0x8000U), infinity};
    for (std::uint16_t low = 0, high = 1; high < infinity; ++low, ++high) {
      const float middle = wide(low) + (wide(high) - wide(low)) / 2;
      values.insert(values.end(), {wide(low), middle, std::nextafter(middle, INFINITY)});
      want.insert(want.end(), {low, low % 2 == 0 ? low : high, high});
    }
    values.insert(values.begin(), NAN);
    std::vector<std::uint16_t> got(values.size());
    convert(values.data(), Dtype::fp32, values.size(), got.data(), dtype);
    EXPECT_TRUE(std::ranges::equal(std::span(got).subspan(1), want));
    convert(got.data(), dtype, got.size(), values.data(), Dtype::fp32);
    EXPECT_TRUE(std::isnan(values.front()));
    EXPECT_TRUE(std::ranges::equal(std::span(values).subspan(1), want, {}, {}, wide));
  }
}

TEST_P(Kernels, ActivationsAreRightFarFromZero) {
  for_each_layout([](Extent extent, std::int64_t block) {
    const Image input = noise({16, extent}, 0, 60);
    for (const Activation kind : {Activation::relu, Activation::silu, Activation::soft_clamp,
                                  Activation::to_signed, Activation::clamp}) {
      LaidOut x(input, block);
      activate(x.view, x.values.data(), kind);
      EXPECT_LT(x.worst_difference(
                    expected({{.op = Op::activation, .activation = kind, .channels = 16}}, input)),
                1e-5);
    }
  });
}

TEST(Threads, FitTheControlGroupsQuota) {
  const int threads = omp_get_max_threads();
  const decodebench::test::Scratch root;
  root.write("proc/self/cgroup", "0::/job\n");
  const auto threads_with = [&](const char* limit) {
    root.write("sys/fs/cgroup/job/cpu.max", limit);
    omp_set_num_threads(16);
    fit_threads_to_quota(root.path());
    return omp_get_max_threads();
  };
  ::unsetenv("OMP_NUM_THREADS");
  EXPECT_EQ(threads_with("250000 100000\n"), 3);
  EXPECT_EQ(threads_with("max 100000\n"), 16);
  EXPECT_EQ(threads_with("6400000 100000\n"), 16);
  omp_set_num_threads(threads);
}

TEST_P(Kernels, FourInterleavesAreAnUpsample) {
  for_each_layout([](Extent extent, std::int64_t block) {
    const Image input = noise({32, extent}, 0, 1);
    const LaidOut x(input, block);
    LaidOut y({32, extent.times(2)}, block);
    for (std::int64_t phase = 0; phase < 4; ++phase)
      interleave(x.view, y.values.data(), phase / 2, phase % 2);
    EXPECT_EQ(y.worst_difference(expected({{.op = Op::upsample, .channels = 32}}, input)), 0);
  });
}

TEST_P(Kernels, AttentionIsRightWithSharpScoresAndPartBlocks) {
  for_each_layout([](Extent extent, std::int64_t block) {
    const Image input = noise({96, extent}, 0, 4);
    const LaidOut x(input, block);
    const LaidOut y({32, extent}, block);
    std::vector<std::byte> scratch(attention_scratch_bytes(y.view.shape));
    attention(x.view, y.view, scratch.data());
    EXPECT_LT(y.worst_difference(expected({{.op = Op::attention, .channels = 32}}, input)), 2e-4);
  });
}

TEST(Layers, OneThatTheReferenceCannotRunAloneIsRefused) {
  const Image frame({2, {1, 1}});
  for (const Op op : {Op::frame_stack, Op::shuffle, static_cast<Op>(200)})
    EXPECT_THROW(reference_device().run_layer({.op = op, .channels = 2}, frame, {}),
                 decodebench::plugin::Unsupported);
}

}  // namespace
}  // namespace vae::cpu
