// The Vulkan decoders against diffusers' answers, and against the CPU's reference.
#include <fstream>

#include "core/base/text.hpp"
#include "tests/vulkan/on_vulkan.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Returns a model's folder in Hugging Face's cache, or an empty path if it is not there.
std::filesystem::path cached_hub_model(const std::string& name) {
  const char* home = std::getenv("HOME");
  const char* hub_home = std::getenv("HF_HOME");
  const std::filesystem::path cache =
      hub_home != nullptr ? hub_home
                          : std::string(home != nullptr ? home : "") + "/.cache/huggingface";
  std::string commit;
  std::ifstream(cache / "hub" / name / "refs/main") >> commit;
  return commit.empty() ? "" : cache / "hub" / name / "snapshots" / commit;
}

class Answers : public OnVulkan {
 protected:
  static double tolerance_of(const std::string& options) {
    if (options.find("bf16") != std::string::npos) return 5e-2;
    return options.find("fp16") != std::string::npos ? 1e-2 : 1e-4;
  }

  double error_of(const KnownAnswer& known, const std::string& variant,
                  const std::string& options) {
    const std::string sets = join(known.sets(), " ") + " device=vulkan " + options;
    return relative_l2(decode(variant, golden(known.weights), known.input(), split(sets, ' ')),
                       read_tensor(known.file(), known.answer));
  }

  void expect_right(const KnownAnswer& known, const std::string& variant,
                    const std::string& options = "") {
    EXPECT_LT(error_of(known, variant, options), tolerance_of(options))
        << variant << ' ' << known.weights << ' ' << known.answer << ' ' << options;
  }

  /// Seeded input, against the CPU's reference. Returns the remarks.
  std::string expect_like_the_cpu(const std::string& weights, const std::string& variant,
                                  const std::string& parameters, const std::string& options = "") {
    const auto want = decode("reference", weights, "", split(parameters, ' '));
    const Ran ran =
        exec(variant, weights, "", split(parameters + " device=vulkan " + options, ' '));
    EXPECT_EQ(ran.code, 0) << ran.err;
    EXPECT_LT(relative_l2(read_tensor(scratch_ / "out.safetensors", "output"), want),
              ran.code == 0 ? tolerance_of(options) : 0)
        << variant << ' ' << parameters << ' ' << options;
    return ran.err;
  }
};

using Shaders = Answers;

TEST_P(Shaders, AreRightInSixteenBits) {
  expect_right({"kl16.original", "latent", "untiled"}, "optimized", "dtype=fp16");
}

INSTANTIATE_TEST_SUITE_P(Vulkan, Shaders,
                         testing::Values("lavapipe", "wave32", "wave64", "plain", "gpu"),
                         name_of_driver);

using LoudWeights = Answers;

TEST_P(LoudWeights, AreRightInBf16) {
  expect_like_the_cpu(loud_weights(), "optimized", "height=16 width=24", "dtype=bf16");
}

INSTANTIATE_TEST_SUITE_P(Vulkan, LoudWeights, testing::Values("lavapipe", "gpu"), name_of_driver);
INSTANTIATE_TEST_SUITE_P(Full, LoudWeights,
                         testing::Values("wave32", "wave64", "warp", "xe", "plain"),
                         name_of_driver);

class KnownAnswers : public Answers {
 protected:
  void expect_all_right(const std::string& variant, const std::string& options) {
    for (const KnownAnswer& known : known_answers()) expect_right(known, variant, options);
  }
};

TEST_P(KnownAnswers, HoldInFp32) { expect_all_right("optimized", "dtype=fp32"); }

TEST_P(KnownAnswers, HoldInFp16) {
  for (const KnownAnswer& known : known_answers()) {
    // Tiles are blended in fp32 whatever the type, and these take lavapipe most of a minute.
    if (is_real() || known.sets().empty()) expect_right(known, "optimized", "dtype=fp16");
  }
}

INSTANTIATE_TEST_SUITE_P(Vulkan, KnownAnswers, testing::Values("lavapipe", "gpu"), name_of_driver);

using OtherAnswers = KnownAnswers;

TEST_P(OtherAnswers, HoldInBf16) { expect_all_right("optimized", "dtype=bf16"); }
TEST_P(OtherAnswers, ErrNoMoreInBf16OnMatricesThanWithout) {
  for (const auto& answers : {known_answers(), newer_video_answers(), rgba_and_taehv_answers()}) {
    for (const KnownAnswer& known : answers) {
      if (known.answer != "untiled") continue;
      const double plain = error_of(known, "optimized", "dtype=bf16 matrices=false");
      const double on_matrices = error_of(known, "optimized", "dtype=bf16");
      // The two round differently, which moves either error by some percent.
      EXPECT_LT(on_matrices, std::min(1.1 * plain, tolerance_of("bf16"))) << known.weights;
    }
  }
}
TEST_P(OtherAnswers, HoldForTheReference) { expect_all_right("reference", ""); }
TEST_P(OtherAnswers, HoldForOriginal) {
  for (const char* dtype : {"dtype=fp32", "dtype=fp16", "dtype=bf16"})
    expect_all_right("original", dtype);
}

TEST_P(OtherAnswers, HoldForTheNewerDecoders) {
  for (const auto& answers : {newer_video_answers(), rgba_and_taehv_answers()}) {
    for (const KnownAnswer& known : answers) {
      for (const char* variant : {"original", "reference"}) expect_right(known, variant);
      expect_right(known, "optimized", "dtype=fp16");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Full, OtherAnswers, testing::Values("lavapipe", "gpu"), name_of_driver);

using Decoders = Answers;

TEST_P(Decoders, OtherThanOptimizedAreRightOnABatchAndAClip) {
  for (const char* variant : {"original", "reference"}) {
    expect_right({"kl4.diffusers", "batch_latent", "batch"}, variant);
    expect_like_the_cpu(golden("wan.diffusers"), variant, "height=8 width=8 frames=9");
  }
}

TEST_P(Decoders, AreRightInBf16AndStreamInChunks) {
  expect_like_the_cpu(golden("wan.diffusers"), "optimized", "height=8 width=8 frames=13",
                      "chunk=2 dtype=bf16");
}

TEST_P(Decoders, DecodeQwen21TaeqiAndTaehv) {
  for (const KnownAnswer& known : rgba_and_taehv_answers()) expect_right(known, "optimized");
}

TEST_P(Decoders, DecodeWan22AndLtx) {
  for (const KnownAnswer& known : newer_video_answers()) expect_right(known, "optimized");
  expect_right(newer_video_answers()[2], "original", "dtype=fp16");
}

TEST_P(Decoders, TileExactlyAndMayKeepWholeActivationsOnTheHost) {
  const std::string weights = golden("kl16.original");
  expect_like_the_cpu(weights, "optimized", "height=24 width=32 tiling=exact tile_size=16",
                      "dtype=fp16 together=2");
  EXPECT_THAT(
      expect_like_the_cpu(weights, "optimized", "height=48 width=48 tiling=exact tile_size=24",
                          "memory_budget=8900KiB"),
      HasSubstr("kept in the host's memory"));
}

TEST_P(Decoders, AreRightWithEachOptimisationOff) {
  for (const std::string& option :
       split("graph memory_pool blocked_layout cache fold_upsampling fused_norm fused_epilogue",
             ' ')) {
    expect_like_the_cpu(golden("kl16.original"), "optimized", "height=8 width=24",
                        option + "=false");
  }
}

TEST_P(Decoders, RememberTilesAndAvoidAnOverflow) {
  expect_tiles_remembered_and_overflow_avoided("vulkan");
}

TEST_P(Decoders, CountTheirWorkForOneCall) {
  const json results = race_decoders(
      "- {height: 16, width: 16, matrix: {batch_size: [1, 2]}}", golden("kl16.original"),
      "[original, {name: optimized, options: {dtype: fp16}}]", "vulkan")["results"];
  for (const json& result : results) ASSERT_EQ(result["status"], "ok") << result["message"];
  for (const std::size_t variant : {0, 1}) {
    EXPECT_EQ(results[2 + variant]["counters"]["activation_bytes"],
              2 * results[variant]["counters"]["activation_bytes"].get<double>());
  }
  EXPECT_EQ(results[0]["counters"]["matrix_flop"], 0);
  EXPECT_GT(results[0]["counters"]["plain_flop"], 0);
  EXPECT_EQ(results[1]["counters"]["graphs"], 1);
  if (!is_real()) {
    EXPECT_EQ(results[1]["counters"]["plain_flop"], 0);
  }
}

TEST_P(Decoders, GiveBackAllThatTheyTook) {
  // Only under `debug` is the device closed, and the validation layer able to name a leak.
  const Ran ran =
      decodebench({"debug", "vae_decode", "optimized", "--set=device=vulkan", "--set=height=8",
                   "--set=width=8", "--set=weights=" + golden("kl16.original")});
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.err,
              testing::AllOf(HasSubstr("activation_bytes: "), Not(HasSubstr("validation"))));
}

TEST_P(Decoders, DecodeTrainedTaef2) {
  const char* data = std::getenv("DECODEBENCH_TEST_DATA");
  if (data == nullptr || *data == '\0') GTEST_SKIP() << "DECODEBENCH_TEST_DATA is not set";
  expect_like_the_cpu(std::filesystem::absolute(data) / "golden/trained/taef2_decoder.safetensors",
                      "optimized", "height=24 width=16", "dtype=fp16");
}

INSTANTIATE_TEST_SUITE_P(Vulkan, Decoders, testing::Values("lavapipe", "gpu"), name_of_driver);

using SmallBuffers = Answers;

TEST_P(SmallBuffers, MakeADecoderTileOrLeaveItsPool) {
  pose("small");
  const std::string weights = golden("kl16.original");
  const std::string size = "height=192 width=192";
  EXPECT_THAT(expect_like_the_cpu(weights, "optimized", size), HasSubstr("memory_pool is off"));
  EXPECT_THAT(expect_like_the_cpu(weights, "optimized", size, "tile_size=auto"),
              HasSubstr("exact tiles"));
  EXPECT_THAT(
      exec("optimized", weights, "", split(size + " device=vulkan memory_budget=1GiB", ' ')).err,
      HasSubstr("a buffer here holds 10 MiB at most"));
}

INSTANTIATE_TEST_SUITE_P(Vulkan, SmallBuffers, testing::Values("lavapipe"), name_of_driver);

using TrueWidth = Answers;

TEST_P(TrueWidth, IsRight) {
  for (const char* dtype : {"dtype=fp32", "dtype=fp16", "dtype=bf16"})
    expect_like_the_cpu("", "optimized", "model=sd height=72 width=72", dtype);
}

INSTANTIATE_TEST_SUITE_P(FullVulkan, TrueWidth,
                         testing::Values("lavapipe", "wave32", "wave64", "xe"), name_of_driver);

class TrainedSdxl : public Answers {
 protected:
  void SetUp() override {
    if (weights_.empty()) GTEST_SKIP() << "'hf download stabilityai/sdxl-vae' fetches the weights";
    Answers::SetUp();
  }

  const std::string weights_ = cached_hub_model("models--stabilityai--sdxl-vae");
};

TEST_P(TrainedSdxl, IsNotGivenFp16ByDtypeAuto) {
  const Ran ran = exec("optimized", weights_, "",
                       split("device=vulkan dtype=auto tolerance=0.05 height=64 width=64", ' '));
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("fp16 overflows"), HasSubstr("bf16 is ")));
}

TEST_P(TrainedSdxl, IsRightInBf16WhereFp16Overflows) {
  // The activations are largest where a picture is smooth. These waves take them to 143,000.
  tensorfile::FloatTensor latent{"latent", {1, 4, 8, 8}, {}};
  for (int c = 0; c < 4; ++c) {
    for (int y = 0; y < 8; ++y) {
      for (int x = 0; x < 8; ++x) {
        latent.values.push_back(
            static_cast<float>(8 * std::sin(0.05 * (x + (c - 1.5) * y) + 2 * c)));
      }
    }
  }
  const std::string input = scratch_.write("latent.safetensors", file_of({latent}));
  EXPECT_THAT(exec("optimized", weights_, input, {"device=vulkan", "dtype=fp16"}).err,
              HasSubstr("use bf16"));
  EXPECT_LT(relative_l2(decode("optimized", weights_, input, {"device=vulkan", "dtype=bf16"}),
                        decode("reference", weights_, input)),
            tolerance_of("bf16"));
}

INSTANTIATE_TEST_SUITE_P(FullVulkan, TrainedSdxl, testing::Values("lavapipe", "gpu"),
                         name_of_driver);

using TrueSize = Answers;

// Filters this large end with their last page, so a load beyond them is a crash.
TEST_P(TrueSize, FiltersHoldForTheReference) {
  expect_like_the_cpu("", "reference", "model=sd height=16 width=16");
}

TEST_P(TrueSize, IsRight) {
  expect_like_the_cpu("", "optimized", "model=sd height=512 width=512 timeout=50min",
                      "dtype=fp16 monitoring=no");
}

INSTANTIATE_TEST_SUITE_P(FullVulkan, TrueSize, testing::Values("lavapipe"), name_of_driver);

}  // namespace
}  // namespace decodebench::test
