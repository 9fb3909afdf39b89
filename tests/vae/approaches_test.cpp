// Tests precision, batches, the tile cache, video and exact tiling, on the CPU.
#include "core/base/text.hpp"
#include "diskcache/diskcache.hpp"
#include "kernels/cpu/winograd_int16.hpp"
#include "tests/vae/decoding.hpp"

// The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#include <hwy/targets.h>
// clang-format on

namespace decodebench::test {
namespace {

using nlohmann::json;
using tensorfile::FloatTensor;
using testing::HasSubstr;

class Approaches : public Decoding {
 protected:
  /// Races the decoders, expects every output to be right, and returns the results.
  json right(const std::string& cases, const std::string& weights,
             const std::string& variants = "[optimized]") {
    const json results = race_decoders(cases, golden(weights), variants)["results"];
    for (const json& result : results)
      EXPECT_EQ(result["status"], "ok") << result["case"] << result["message"];
    return results;
  }

  static std::string with(const std::string& options) {
    return "[{name: optimized, options: {" + options + "}}]";
  }
};

TEST_F(Approaches, StorageWithoutArithmeticIsNamedAndReportsSetSpeedBesideError) {
  env_["DNNL_MAX_CPU_ISA"] = "AVX2";
  const json result = right("- {height: 16, width: 24, batch_size: 2}", "kl16.original",
                            with("dtype: bf16, winograd: false"))[0];
  EXPECT_EQ(result["precision"], "bf16-storage");
  EXPECT_THAT(result["remarks"].dump(), HasSubstr("bf16 storage with fp32 arithmetic"));
  const double seconds = result["median_s"];
  EXPECT_NEAR(result["per_second"]["images"].get<double>() * seconds, 2, 1e-9);
  EXPECT_NEAR(result["per_second"]["megapixels"].get<double>() * seconds, 2 * 16 * 24e-6, 1e-9);
  EXPECT_THAT(decodebench({"report", "--details"}).out,
              testing::ContainsRegex("precision +error +images/s +megapixels/s.*bf16-storage"));
}

TEST_F(Approaches, SixteenBitsMultiplyInInt16UnlessTheToleranceIsTooTight) {
  const auto in_fp16 = [&](const std::string& tolerance) {
    return right("- {height: 96, width: 104" + tolerance + "}", "kl16.original",
                 with("dtype: fp16"))[0];
  };
  const json usual = in_fp16("");
  // Listing the instruction sets can make Highway choose one that is hidden from the worker.
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  const bool pays = kernels::cpu::simd::int16_is_faster(true);
  EXPECT_EQ(usual["precision"], "fp16");
  EXPECT_EQ(usual["counters"]["int16_layers"] > 0, pays);
  EXPECT_THAT(usual["remarks"].dump(), HasSubstr(pays ? "multiplies in int16" : "runs in fp32"));
  EXPECT_THAT(in_fp16(", tolerance: 9e-3")["remarks"].dump(), HasSubstr("runs in fp32"));
}

TEST_F(Approaches, AnOverflowInFp16IsWrongAndOffersBf16WhichAutoTakesOrBetters) {
  const json results =
      race_decoders("- {height: 16, width: 16, tolerance: 0.08}", loud_weights(),
                    "[{name: fp16, use: optimized, options: {dtype: fp16, winograd: false}}, "
                    "{name: bf16, use: optimized, options: {dtype: bf16}}, "
                    "{name: auto, use: optimized, options: {dtype: auto, winograd: false}}, "
                    "{name: wide, use: optimized, options: {dtype: fp16}}]")["results"];
  EXPECT_EQ(results[0]["status"], "wrong");
  EXPECT_THAT(results[0]["message"].dump(), testing::ContainsRegex("overflow.*use bf16"));
  EXPECT_EQ(results[1]["status"], "ok");
  EXPECT_EQ(results[2]["status"], "ok");
  EXPECT_THAT(results[2]["remarks"].dump(), HasSubstr("fp16 overflows"));
  EXPECT_EQ(results[3]["status"], "ok") << "with Winograd's kernel, the tensors are in fp32";
  const Ran ran =
      exec("original", loud_weights(), "", {"height=16", "width=16", "dtype=fp16"}, "out.png");
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.err, HasSubstr("use bf16"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "out.png"));
}

TEST_F(Approaches, AutoTakesTheFastestTypeWithinTheTolerance) {
  env_["DECODEBENCH_CACHE"] = scratch_ / "own-cache";
  const auto precision = [&](const std::string& tolerance) {
    return right("- {height: 32, width: 32" + tolerance + "}", "kl16.original",
                 with("dtype: auto, winograd: false"))[0]["precision"]
        .get<std::string>();
  };
  EXPECT_EQ(precision(""), "fp32");
  precision(", tolerance: 0.1");
  // The test dictates the probes' times by replacing their cache entries with one of its own. The
  // hard inputs are smaller, so they have an entry too.
  const auto probed = [&](const char* times) {
    namespace fs = std::filesystem;
    DiskCache(scratch_ / "dictated").store("times", times);
    for (const auto& entry : fs::directory_iterator(scratch_ / "own-cache/probes")) {
      fs::copy_file(fs::directory_iterator(scratch_ / "dictated")->path(), entry.path(),
                    fs::copy_options::overwrite_existing);
    }
  };
  probed("fp32 3 fp16 2 bf16 1");
  EXPECT_THAT(precision(", tolerance: 0.1"), testing::StartsWith("bf16"));
  EXPECT_THAT(precision(", tolerance: 0.008"), testing::StartsWith("fp16"));
  EXPECT_EQ(precision(", tolerance: 1e-4"), "fp32");
  probed("fp32 1 fp16 2 bf16 3");
  EXPECT_EQ(precision(", tolerance: 0.1"), "fp32");
}

TEST_F(Approaches, ABatchGoesTogetherOrInSlicesThatFitTheBudget) {
  const json results = race_decoders(
      "- {batch_size: 7, height: 128, width: 192, matrix: {memory_budget: [1GiB, 72MiB, 4MiB]}}",
      golden("kl4.diffusers"), "[optimized]")["results"];
  EXPECT_EQ(results[0]["counters"]["together"], 7);
  EXPECT_EQ(results[1]["status"], "ok");
  EXPECT_THAT(results[1]["counters"]["together"].get<int>(),
              testing::AllOf(testing::Gt(1), testing::Lt(7)));
  EXPECT_LE(results[1]["working_bytes"], 72U << 20U);
  EXPECT_THAT(results[1]["remarks"].dump(), HasSubstr("at a time, within 72 MiB"));
  EXPECT_EQ(results[2]["status"], "out_of_memory");
  EXPECT_THAT(results[2]["message"].dump(), testing::ContainsRegex("needs [0-9]+ MiB untiled"));
}

TEST_F(Approaches, EqualTilesGoTogetherInEveryScheme) {
  const std::string cases =
      "- {height: 72, width: 168, tile_size: 32, overlap: 8, matrix: {tiling: [feather, comfyui, "
      "diffusers]}}";
  for (const json& result : right(cases, "kl16.original", with("together: 4")))
    EXPECT_EQ(result["counters"]["together"], 4);
}

TEST_F(Approaches, TheTileCacheHitsOnRepeatedInputsAndNotOnFreshOnes) {
  const json results = right(
      "- {height: 72, width: 104, tile_size: 48, overlap: 16, iterations: 20, replicates: 1, "
      "calls_per_sample: 1, matrix: {inputs: [repeat, fresh]}}",
      "taesd.diffusers", "[{name: optimized, options: {tile_cache: 1MiB}}, original]");
  EXPECT_GT(results[0]["counters"]["tile_cache_hit_rate"], 0.8);
  EXPECT_THAT(results[0]["remarks"].dump(), HasSubstr("% hits"));
  EXPECT_EQ(results[2]["counters"]["tile_cache_hits"], 0);
}

TEST_F(Approaches, TheTileCacheDecodesOnlyWhatWasPaintedOverAndKeepsItsBound) {
  FloatTensor latent = read_tensor(golden("kl4.answers"), "latent");
  const std::vector<float> first = latent.values;
  latent.values.insert(latent.values.end(), first.begin(), first.end());
  latent.values.back() += 1;
  latent.shape[0] = 2;
  const std::string input = scratch_.write("in.safetensors", file_of({latent}));
  const std::string weights = golden("kl4.diffusers");
  const FloatTensor want = decode("original", weights, input, {"tile_size=64", "overlap=16"});
  // An image has six tiles of 48 KiB each, and the second image shares five with the first.
  for (const auto& [bound, hits] : {std::pair{"288KiB", "42% hits"}, {"96KiB", " 0% hits"}}) {
    EXPECT_THAT(exec("optimized", weights, input,
                     {"tile_size=64", "overlap=16", std::string("tile_cache=") + bound})
                    .err,
                HasSubstr(hits));
    EXPECT_LT(relative_l2(read_tensor(scratch_ / "out.safetensors", "output"), want), 1e-4);
  }
  EXPECT_THAT(exec("optimized", weights, input, {"tile_cache=1KiB"}).err,
              HasSubstr("must hold a tile"));
}

TEST_F(Approaches, AnyChunkGivesTheSameFrames) {
  const auto frames = [&](const char* variant, const std::string& more) {
    return decode(variant, golden("wan.diffusers"), "",
                  split("height=16 width=24 frames=17 batch_size=2" + more, ' '));
  };
  const FloatTensor want = frames("reference", "");
  EXPECT_THAT(want.shape, testing::ElementsAre(2, 3, 17, 16, 24));
  for (const char* more :
       {" chunk=1", " chunk=2", " chunk=3", " chunk=5", " chunk=2 blocked_layout=no"}) {
    EXPECT_LT(relative_l2(frames("optimized", more), want), 1e-5) << more;
  }
}

TEST_F(Approaches, AClipsMemoryDoesNotDependOnItsLengthAndItsTilesAreRight) {
  const json results = right(
      "- {height: 16, width: 16, matrix: {frames: [1, 9, 81]}}\n"
      "- {height: 40, width: 56, frames: 5, tile_size: 32, overlap: 8, matrix: {tiling: [feather, "
      "diffusers]}}",
      "wan.diffusers");
  EXPECT_EQ(results[1]["counters"]["pool_bytes"], results[2]["counters"]["pool_bytes"]);
  EXPECT_NEAR(
      results[2]["per_second"]["frames"].get<double>() * results[2]["median_s"].get<double>(), 81,
      1e-6);
}

TEST_F(Approaches, ExecNumbersAClipsFramesInOrder) {
  const std::string weights = golden("wan.diffusers");
  ASSERT_EQ(exec("optimized", weights, golden("wan.answers"), {}, "clip.png").code, 0);
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "clip-0013.png"));
  EXPECT_NE(read_file(scratch_ / "clip-0001.png"), read_file(scratch_ / "clip-0002.png"));
  // The decoder is causal, so the first latent frame alone gives the first picture.
  const FloatTensor latent = read_tensor(golden("wan.answers"), "latent");
  FloatTensor first{"latent", {1, 16, 4, 6}, {}};
  for (std::size_t i = 0; i < latent.values.size(); ++i) {
    if (i / 24 % 4 == 0) first.values.push_back(latent.values[i]);
  }
  ASSERT_EQ(exec("optimized", weights, scratch_.write("first.safetensors", file_of({first})), {},
                 "first.png")
                .code,
            0);
  EXPECT_EQ(read_file(scratch_ / "first.png"), read_file(scratch_ / "clip-0001.png"));
}

TEST_F(Approaches, ExactTilesGiveTheUntiledGoldenAnswers) {
  for (const KnownAnswer& known : known_answers()) {
    if (!known.sets().empty()) continue;
    for (const auto& [sets, limit] : {std::pair{"tile_size=8", 1e-4},
                                      {"tile_size=24", 1e-4},
                                      {"tile_size=auto", 1e-4},
                                      {"tile_size=16 memory_pool=no fold_upsampling=no "
                                       "fused_norm=no fused_epilogue=no blocked_layout=no",
                                       1e-4},
                                      {"tile_size=16 dtype=bf16", 5e-2},
                                      {"tile_size=16 dtype=fp16 winograd=no", 1e-2},
                                      {"tile_size=16 dtype=bf16 winograd=no", 5e-2}}) {
      EXPECT_LT(relative_l2(decode("optimized", golden(known.weights), known.input(),
                                   split(std::string("tiling=exact ") + sets, ' ')),
                            read_tensor(known.file(), known.answer)),
                limit)
          << known.weights << ' ' << known.answer << ' ' << sets;
    }
  }
}

TEST_F(Approaches, HalvesOfDifferentMeansShiftBlendedTilesAndNotExactOnes) {
  FloatTensor latent = read_tensor(golden("kl4.answers"), "latent");
  for (std::size_t i = 0; i < latent.values.size(); ++i) latent.values[i] += i % 17 < 8 ? -2 : 2;
  const json results = right("- {tile_size: 64, overlap: 16, input: '" +
                                 scratch_.write("in.safetensors", file_of({latent})) +
                                 "', matrix: {tiling: [feather, comfyui, diffusers, exact]}}",
                             "kl4.diffusers");
  for (std::size_t i = 0; i < 3; ++i) EXPECT_LT(results[i]["psnr_db"], 40);
  EXPECT_GT(results[3]["psnr_db"], 100);
  EXPECT_EQ(results[3]["counters"]["tiles"], 6);
}

TEST_F(Approaches, AutoPrefersExactTilesAndThenBlendsToFitTheBudget) {
  const json results =
      right("- {height: 512, width: 512, tile_size: auto, matrix: {memory_budget: [1GiB, 32MiB]}}",
            "taesd.diffusers");
  EXPECT_EQ(results[0]["used"], json({{"tile_size", 0}}));
  EXPECT_EQ(results[1]["used"]["tiling"], "exact");
  EXPECT_LE(results[1]["working_bytes"], 32U << 20U);
  EXPECT_THAT(results[1]["remarks"].dump(), HasSubstr("exact tiles"));
  // The two stored activations alone take 36 MiB.
  const json blended =
      right("- {height: 384, width: 384, tile_size: auto, overlap: 16, memory_budget: 36MiB}",
            "kl16.original")[0];
  EXPECT_EQ(blended["used"]["overlap"], 16);
  EXPECT_LE(blended["working_bytes"], 36U << 20U);
}

TEST_F(Approaches, A512PictureIn64MiBFitsAndSaysHowOrNamesItsNeed) {
  const std::vector<std::string> sets{"height=512", "width=512", "memory_budget=64MiB",
                                      "tiling=exact"};
  EXPECT_THAT(exec("optimized", golden("taesd.diffusers"), "", sets).err,
              HasSubstr("exact tiles of 96 px, within 64 MiB"));
  const Ran refused = exec("optimized", golden("kl4.diffusers"), "", sets);
  EXPECT_EQ(refused.code, 3);
  EXPECT_THAT(refused.err,
              testing::ContainsRegex("out_of_memory: needs [0-9]+ MiB with exact tiling"));
}

TEST_F(Approaches, ATightBudgetKeepsFewerOfTaesdsLevelsWhole) {
  const json result = right("- {height: 1024, width: 1024, tiling: exact, memory_budget: 28MiB}",
                            "taesd.diffusers")[0];
  // The level before the last is 16 MiB.
  EXPECT_LT(result["counters"]["pool_bytes"], 16U << 20U);
}

}  // namespace
}  // namespace decodebench::test
