// Races the decoders in campaigns, which check them against the reference.
#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Raced : public Decoding {
 protected:
  /// Runs one sample of each variant.
  json race(const std::string& cases, const std::string& weights = "kl4.diffusers",
            const std::string& variants = "[original, optimized]") {
    return race_decoders(cases, weights.empty() ? "" : golden(weights), variants);
  }

  static void expect_all_right(const json& summary, std::size_t count) {
    EXPECT_EQ(summary["results"].size(), count);
    for (const json& result : summary["results"]) {
      EXPECT_EQ(result["status"], "ok") << result["case"] << result["message"];
      EXPECT_GT(result["error"], 0) << "the reference must not be the same arithmetic";
    }
  }
};

TEST_F(Raced, AwkwardSizesAreRightInEveryTiling) {
  std::string cases;
  for (const char* size : {"160, width: 192", "8, width: 8", "72, width: 136", "104, width: 136"}) {
    cases +=
        std::string("- {height: ") + size +
        ", tile_size: 128, overlap: 32, matrix: {tiling: [feather, comfyui, diffusers, exact]}}\n";
  }
  expect_all_right(race(cases, "kl16.original"), 32);
}

TEST_F(Raced, OverlapsFromNoneToNearlyATileAreRight) {
  expect_all_right(race("- {height: 40, width: 56, batch_size: 2, tile_size: 32, "
                        "matrix: {overlap: [0, 24], tiling: [feather, comfyui, diffusers]}}",
                        "taesd.diffusers"),
                   12);
}

TEST_F(Raced, BlendedTilesShowTheirPsnr) {
  const json summary =
      race("- {tile_size: 64, overlap: 16, input: '" + golden("kl4.answers") + "'}");
  const auto untiled = read_tensor(golden("kl4.answers"), "untiled").values;
  const auto tiled = read_tensor(golden("kl4.answers"), "feather").values;
  double squares = 0;
  for (std::size_t i = 0; i < tiled.size(); ++i) squares += std::pow(tiled[i] - untiled[i], 2);
  const double psnr = 10 * std::log10(4 * static_cast<double>(tiled.size()) / squares);
  EXPECT_NEAR(summary["results"][1]["psnr_db"].get<double>(), psnr, 0.3);
  EXPECT_EQ(summary["comparisons"][0]["coarser"], false);
}

TEST_F(Raced, AutoTakesTheLargestTileOfANamedSchemeThatFitsTheBudget) {
  const json summary = race(
      "- {height: 384, width: 576, tile_size: auto, overlap: 16, tiling: feather, "
      "matrix: {memory_budget: [1GiB, 48MiB, 1MiB]}}",
      "taesd.diffusers");
  const auto optimized = [&](const std::string& budget) {
    return summary["results"][budget == "1GiB" ? 1 : budget == "48MiB" ? 3 : 5];
  };
  EXPECT_EQ(summary["results"][0]["used"]["tile_size"], 512);
  EXPECT_EQ(optimized("1GiB")["used"]["tile_size"], 0);
  EXPECT_GT(optimized("48MiB")["used"]["tile_size"], 0);
  EXPECT_GT(optimized("48MiB")["counters"]["pool_bytes"], 12U << 20U);
  EXPECT_LE(optimized("48MiB")["working_bytes"], 48U << 20U);
  EXPECT_EQ(optimized("48MiB")["status"], "ok");
  EXPECT_THAT(optimized("48MiB")["remarks"].dump(), HasSubstr("px, within 48 MiB"));
  EXPECT_EQ(optimized("1MiB")["status"], "out_of_memory");
  EXPECT_THAT(optimized("1MiB")["message"].dump(), HasSubstr("even with 32 px tiles"));
}

TEST_F(Raced, EachOptionChangesWhatTheCountersSay) {
  const json results = race(
      "- {height: 104, width: 136, tile_size: 64, overlap: 16}", "kl4.diffusers",
      "[optimized, {name: bare, use: optimized, options: {memory_pool: no, cache: no, fused_norm: "
      "no, "
      "fused_epilogue: no}}, {name: mute, use: optimized, options: {monitoring: no}}]")["results"];
  const json& all = results[0]["counters"];
  const json& bare = results[1]["counters"];
  EXPECT_EQ(all["tiles"], 6);
  EXPECT_EQ(all["pool_misses"], 0);
  EXPECT_EQ(bare["pool_hits"], 0);
  EXPECT_GT(bare["pool_misses"], 0);
  EXPECT_EQ(all["plan_cache_misses"], 4);  // one for each shape of tile
  EXPECT_EQ(all["together"], 2);
  EXPECT_GT(all["plan_cache_hits"], 0);
  EXPECT_GT(all["weight_cache_hits"], 0);
  EXPECT_EQ(all["mask_cache_misses"], 1);
  EXPECT_EQ(bare["mask_cache_hits"], 0);
  EXPECT_EQ(bare["weight_cache_hits"], 0);
  EXPECT_TRUE(results[0]["spans_s"].contains("conv"));
  EXPECT_FALSE(results[0]["spans_s"].contains("activation"));
  EXPECT_TRUE(results[1]["spans_s"].contains("activation"));
  EXPECT_TRUE(results[2]["spans_s"].empty() && results[2]["counters"].empty());
}

TEST_F(Raced, SeededModelsDecodeAndSaySo) {
  const json summary = race(
      "- {height: 24, width: 16, matrix: {model: [sd, flux, taesd]}}\n- {model: wan, height: 8, "
      "width: 16, frames: 5}",
      "");
  expect_all_right(summary, 8);
  EXPECT_THAT(summary["cases"][0]["remarks"].dump(), HasSubstr("synthetic"));
}

TEST_F(Raced, TheSameWeightsInAnotherNamingAreTheSameSeries) {
  const auto series = [&](const char* weights) {
    return race("- {height: 8, width: 8}", weights)["results"][0]["series"];
  };
  EXPECT_EQ(series("kl4.diffusers"), series("kl4.checkpoint"));
  EXPECT_NE(series("kl4.diffusers"), series("taesd.diffusers"));
}

TEST_F(Raced, EveryShippedCampaignIsValid) {
  for (const auto& file : std::filesystem::directory_iterator(source_file("configs"))) {
    const Ran ran = decodebench({"run", file.path(), "--dry-run"});
    EXPECT_EQ(ran.code, 0) << ran.err;
    EXPECT_THAT(ran.out,
                testing::ContainsRegex("; (about|at most about|perhaps|probably under) [0-9]"));
  }
}

class FullRaced : public Raced {};

TEST_F(FullRaced, TheDemoRunsAndOneOfItsCasesReallyTiles) {
  const json summary =
      decodebench({"run", source_file("configs/demo.yaml"), "--format=json", "--set=device=cpu"})
          .json();
  expect_all_right(summary, 8);
  EXPECT_GT(summary["results"][5]["counters"]["tiles"], 1);
}

TEST_F(FullRaced, TheSmallPhasesRun) {
  for (const char* name : {"phase2-small", "phase3-small"}) {
    const Ran ran =
        decodebench({"run", name, "--set=device=cpu", "--set=iterations=1", "--set=warmup=0"});
    EXPECT_EQ(ran.code, 0) << ran.out;
  }
}

TEST_F(FullRaced, ABatchOfEightMegapixelPicturesIsRight) {
  expect_all_right(
      race("- {batch_size: 8, height: 1024, width: 1024}", "taesd.diffusers", "[optimized]"), 1);
}

TEST_F(FullRaced, FullSizeModelsAreRightAtRealSizes) {
  expect_all_right(
      race("- {model: sd, height: 256, width: 264}\n- {model: taesd, height: 512, width: 512}\n"
           "- {model: sd3, height: 192, width: 200, tile_size: 128, overlap: 32, tiling: comfyui}",
           ""),
      6);
}

}  // namespace
}  // namespace decodebench::test
