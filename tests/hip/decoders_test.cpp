// The GPU decoders against diffusers' answers, and against the CPU's reference.
#include "core/base/text.hpp"
#include "tests/hip/on_gpu.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;

class Answers : public OnGpu {
 protected:
  void expect_right(const KnownAnswer& known, const std::string& variant, const std::string& dtype,
                    std::vector<std::string> sets = {}) {
    const std::map<std::string, double> tolerances{{"fp32", 1e-4}, {"fp16", 1e-2}, {"bf16", 5e-2}};
    for (const std::string& set : known.sets()) sets.push_back(set);
    sets.emplace_back("device=hip");
    for (const std::string& engine : engines()) {
      if (variant != "reference") sets.insert(sets.end(), {"dtype=" + dtype, "engine=" + engine});
      EXPECT_LT(relative_l2(decode(variant, golden(known.weights), known.input(), sets),
                            read_tensor(known.file(), known.answer)),
                tolerances.at(dtype))
          << variant << ' ' << known.weights << ' ' << known.answer << ' ' << join(sets, " ");
    }
  }

  /// Seeded input, against the CPU's reference.
  void expect_like_the_cpu(const std::string& weights, const std::string& variant,
                           const std::string& parameters, const std::string& options,
                           double tolerance) {
    const auto want = decode("reference", weights, "", split(parameters, ' '));
    EXPECT_LT(
        relative_l2(decode(variant, weights, "", split(parameters + " device=hip " + options, ' ')),
                    want),
        tolerance)
        << variant << ' ' << parameters << ' ' << options;
  }
};

using Kernels = Answers;

TEST_P(Kernels, AreRightInEveryType) {
  for (const char* dtype : {"fp32", "fp16", "bf16"}) {
    expect_right({"kl16.original", "latent", "untiled"}, "optimized", dtype);
    expect_right({"taesd.diffusers", "latent", "untiled"}, "optimized", dtype);
  }
}

TEST_P(Kernels, AreRightOnOneCellInBothLayouts) {
  for (const char* variant : {"original", "optimized"}) {
    expect_right({"kl4.diffusers", "cell_latent", "cell"}, variant, "fp16");
  }
}

TEST_P(Kernels, NormaliseEachImageByItsOwnStatistics) {
  expect_right({"kl4.diffusers", "batch_latent", "batch"}, "optimized", "fp16", {"together=2"});
}

TEST_P(Kernels, AreRightOnAClip) {
  expect_like_the_cpu(golden("wan.diffusers"), "optimized", "height=8 width=16 frames=5",
                      "dtype=fp16", 1e-2);
}

INSTANTIATE_TEST_SUITE_P(Hip, Kernels,
                         testing::Values("gfx11", "gfx12", "cdna3", "sm90", "wave64", "gpu"),
                         name_of_gpu);

/// What lies above the kernels is the same on every target.
using Decoders = Answers;

TEST_P(Decoders, DecodeABatch) {
  for (const char* variant : {"original", "optimized", "reference"}) {
    expect_right({"kl4.diffusers", "batch_latent", "batch"}, variant, "fp32");
  }
}

TEST_P(Decoders, AttendInSeveralBlocks) {
  for (const char* dtype : {"fp32", "fp16"}) {
    for (const char* scores : {"attention_scores=0", "attention_scores=1"})
      expect_right({"kl4.diffusers", "latent", "untiled"}, "optimized", dtype, {scores});
  }
}

TEST_P(Decoders, TileAsTheCpuDoes) {
  for (const std::string tiling : {"feather", "comfyui", "diffusers"}) {
    for (const char* variant : {"original", "optimized"}) {
      expect_like_the_cpu(golden("taesd.diffusers"), variant,
                          "height=40 width=56 tile_size=32 overlap=8 tiling=" + tiling, "", 1e-4);
    }
  }
}

TEST_P(Decoders, StreamAClipInAnyChunks) {
  for (const auto& [variant, options] :
       {std::pair{"original", ""}, {"reference", ""}, {"optimized", "chunk=2"}}) {
    expect_like_the_cpu(golden("wan.diffusers"), variant, "height=8 width=8 frames=13", options,
                        1e-4);
  }
}

TEST_P(Decoders, DecodeWan22AndLtx) {
  for (const KnownAnswer& known : newer_video_answers()) expect_right(known, "optimized", "fp32");
  expect_right(newer_video_answers()[2], "original", "fp16");
}

TEST_P(Decoders, DecodeQwen21TaeqiAndTaehv) {
  for (const KnownAnswer& known : rgba_and_taehv_answers())
    expect_right(known, "optimized", "fp32");
}

TEST_P(Decoders, TileExactly) {
  const std::string tiles = "height=24 width=32 tiling=exact tile_size=16";
  expect_like_the_cpu(golden("kl16.original"), "optimized", tiles, "", 1e-4);
  expect_like_the_cpu(golden("kl16.original"), "optimized", tiles, "dtype=fp16 together=2", 1e-2);
  expect_like_the_cpu(golden("taesd.diffusers"), "optimized", tiles, "dtype=fp16 memory_pool=no",
                      1e-2);
}

TEST_P(Decoders, KeepWholeActivationsOnTheHostWhereTheBudgetIsTooSmall) {
  const std::string parameters = "height=48 width=48 tiling=exact tile_size=24";
  const std::string weights = golden("kl16.original");
  const auto want = decode("reference", weights, "", split(parameters, ' '));
  const Ran ran = exec("optimized", weights, "",
                       split(parameters + " device=hip engine=own memory_budget=8900KiB", ' '));
  EXPECT_THAT(ran.err, testing::HasSubstr("kept in the host's memory"));
  EXPECT_LT(relative_l2(read_tensor(scratch_ / "out.safetensors", "output"), want), 1e-4);
}

TEST_P(Decoders, RememberTilesAndAvoidAnOverflow) {
  expect_tiles_remembered_and_overflow_avoided("hip");
}

TEST_P(Decoders, AreRightWithEachOptimisationOff) {
  for (const std::string& option :
       split("graph memory_pool blocked_layout cache fold_upsampling fused_norm fused_epilogue",
             ' ')) {
    for (const char* weights : {"kl16.original", "taesd.diffusers"}) {
      expect_like_the_cpu(golden(weights), "optimized", "height=8 width=24", option + "=false",
                          1e-4);
    }
  }
}

TEST_P(Decoders, RaceAndAdaptTheirTilesToTheBudget) {
  const json summary = race(
      "workload: vae_decode\n"
      "variants: [original, {name: optimized, options: {engine: own}}]\n"
      "defaults: {iterations: 1, warmup: 0, height: 16, width: 96, overlap: 8, tile_size: auto, "
      "weights: '" +
      golden("taesd.diffusers") +
      "'}\ncases: [{name: roomy}, {name: tight, tiling: feather, memory_budget: 8400KiB}]");
  for (const json& result : summary["results"]) {
    EXPECT_EQ(result["status"], "ok") << result["message"];
    EXPECT_GT(result["device_median_s"], 0);
    EXPECT_GT(result["spans_s"]["conv"], 0);
  }
  EXPECT_EQ(summary["results"][1]["used"]["tile_size"], 0);
  EXPECT_EQ(summary["results"][1]["counters"]["graphs"], 1);
  EXPECT_GT(summary["results"][3]["used"]["tile_size"], 0);
}

TEST_P(Decoders, DecodeTrainedTaef2) {
  const char* data = std::getenv("DECODEBENCH_TEST_DATA");
  if (data == nullptr || *data == '\0') GTEST_SKIP() << "DECODEBENCH_TEST_DATA is not set";
  const std::string weights =
      std::filesystem::absolute(data) / "golden/trained/taef2_decoder.safetensors";
  for (const char* variant : {"original", "optimized"}) {
    expect_like_the_cpu(weights, variant, "height=24 width=16", "dtype=fp16", 1e-2);
  }
}

INSTANTIATE_TEST_SUITE_P(Hip, Decoders, testing::Values("gfx11", "gpu"), name_of_gpu);

/// Needs nothing of the CPU's decoders, so it runs from the bundle too.
class EveryAnswer : public Answers {
 protected:
  void expect_all_right(const std::string& dtype) {
    for (const KnownAnswer& known : known_answers()) {
      // The emulators would take minutes over these, and Decoders.TileAsTheCpuDoes covers tiling.
      if (!is_real() && !known.sets().empty()) continue;
      for (const char* variant : {"original", "optimized"}) expect_right(known, variant, dtype);
    }
  }
};

TEST_P(EveryAnswer, HoldsInFp32) { expect_all_right("fp32"); }
TEST_P(EveryAnswer, HoldsInFp16) { expect_all_right("fp16"); }
TEST_P(EveryAnswer, HoldsInBf16) { expect_all_right("bf16"); }

TEST_P(EveryAnswer, HoldsForTheReference) {
  for (const KnownAnswer& known : known_answers()) {
    if (is_real() || known.sets().empty()) expect_right(known, "reference", "fp32");
  }
}

TEST_P(EveryAnswer, HoldsForQwen21TaeqiAndTaehv) {
  for (const KnownAnswer& known : rgba_and_taehv_answers()) {
    for (const char* variant : {"original", "reference"}) expect_right(known, variant, "fp32");
    expect_right(known, "optimized", "fp16");
  }
}

INSTANTIATE_TEST_SUITE_P(Full, EveryAnswer, testing::Values("gfx11", "gpu"), name_of_gpu);

using TrueWidth = Answers;

TEST_P(TrueWidth, IsRight) {
  for (const char* dtype : {"dtype=fp32", "dtype=fp16"}) {
    expect_like_the_cpu("", "optimized", "model=sd height=8 width=8", dtype,
                        dtype == std::string("dtype=fp32") ? 1e-4 : 1e-2);
  }
}

INSTANTIATE_TEST_SUITE_P(Full, TrueWidth,
                         testing::Values("gfx11", "gfx12", "cdna2", "cdna3", "sm90", "wave64"),
                         name_of_gpu);

}  // namespace
}  // namespace decodebench::test
