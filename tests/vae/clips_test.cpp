// Tests video that is streamed and tiled exactly, and the files that `exec` writes for it.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "kernels/cpu/winograd_plan.hpp"
#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Clip {
  std::string family;
  std::string size;  ///< One side is long enough that a tile's halo does not cover it.
  int tile;
  std::string naming = "diffusers";

  [[nodiscard]] std::string weights() const { return golden(family + "." + naming); }
  friend void PrintTo(const Clip& clip, std::ostream* out) { *out << clip.family; }
};

class Clips : public Decoding, public testing::WithParamInterface<Clip> {
 protected:
  [[nodiscard]] tensorfile::FloatTensor frames(const char* variant, const std::string& sets) const {
    return decode(variant, GetParam().weights(), "", split(sets, ' '));
  }
};

TEST_P(Clips, ExactTilesAndAnyChunkGiveTheUntiledFrames) {
  const std::string size = GetParam().size;
  const auto whole = frames("original", size);
  for (const char* chunk : {"1", "2", "auto"}) {
    const std::string sets =
        fmt::format("{} tiling=exact tile_size={} chunk={}", size, GetParam().tile, chunk);
    EXPECT_LT(relative_l2(frames("optimized", sets), whole), 1e-4) << sets;
  }
}

TEST_P(Clips, ALoneFrameIsTheSameWithTwoDimensionalConvolutions) {
  const std::string size = "height=64 width=96 frames=1";
  EXPECT_LT(relative_l2(frames("optimized", size), frames("reference", size)), 1e-4);
}

TEST_P(Clips, MemoryDoesNotGrowWithTheClip) {
  const bool is_ltx = GetParam().family.find("ltx") != std::string::npos;
  const auto pool = [&](int length) {
    return race_decoders(
               fmt::format("- {{height: {0}, width: {0}, frames: {1}}}", is_ltx ? 64 : 16, length),
               GetParam().weights(), "[optimized]")["results"][0]["counters"]["pool_bytes"]
        .get<double>();
  };
  // LTX looks ahead, so its layers are all at work only in a longer clip.
  EXPECT_EQ(pool(is_ltx ? 89 : 13), pool(is_ltx ? 113 : 41));
}

INSTANTIATE_TEST_SUITE_P(
    Video, Clips,
    testing::Values(Clip{"wan", "height=24 width=200 frames=9", 56},
                    Clip{"wan22", "height=320 width=32 frames=9", 96},
                    Clip{"ltx", "height=32 width=480 frames=17", 160},
                    Clip{"ltx2", "height=480 width=64 frames=17", 160},
                    Clip{"ltx23", "height=64 width=416 frames=17", 128},
                    Clip{"taehv", "height=24 width=400 frames=13", 96, "original"},
                    Clip{"taeltx", "height=1280 width=32 frames=17", 320, "original"}));

using Videos = Decoding;

TEST_F(Videos, ATightBudgetGetsExactTiles) {
  const std::string weights = golden("wan.diffusers");
  const std::string size = "height=256 width=384 frames=5 tile_size=auto";
  const auto whole = decode("optimized", weights, "", split(size, ' '));
  EXPECT_THAT(exec("optimized", weights, "", split(size + " memory_budget=80MiB", ' ')).err,
              HasSubstr("exact tiles"));
  EXPECT_LT(relative_l2(read_tensor(scratch_ / "out.safetensors", "output"), whole), 1e-4);
}

TEST_F(Videos, AStillIsRightInExactTilesWhetherOrNotItsTimeIsFlattened) {
  const std::string weights = golden("wan.diffusers");
  const std::string size = "batch_size=2 height=40 width=312 frames=1";
  const auto whole = decode("reference", weights, "", split(size, ' '));
  for (const char* flat : {"true", "false"}) {
    const std::string sets = size + " tiling=exact tile_size=64 flat_stills=" + flat;
    EXPECT_LT(relative_l2(decode("optimized", weights, "", split(sets, ' ')), whole), 1e-4) << sets;
  }
}

TEST_F(Videos, OnlyAShortClipOfLtxIsDecodedWhole) {
  const json results = race_decoders("- {height: 64, width: 96, matrix: {frames: [9, 89]}}",
                                     golden("ltx2.diffusers"), "[optimized]")["results"];
  EXPECT_EQ(results[0]["status"], "ok");
  EXPECT_THAT(results[0]["remarks"].dump(), HasSubstr("decoded whole"));
  EXPECT_EQ(results[1]["status"], "ok");
  EXPECT_THAT(results[1]["remarks"].dump(), testing::Not(HasSubstr("decoded whole")));
}

using FullVideos = Decoding;

// diffusers takes at least 452 MiB for this clip, and a stream would take 280 MiB.
TEST_F(FullVideos, LtxTakesUnderHalfOfDiffusersMemory) {
  if (!kernels::cpu::winograd_supports(128)) GTEST_SKIP() << "this takes AVX2 or NEON";
  env_["OMP_NUM_THREADS"] = "2";
  const Ran ran = decodebench(
      split("debug vae_decode optimized --set=device=cpu --set=model=ltx2 --set=frames=17 "
            "--set=height=256 --set=width=384",
            ' '));
  const std::string label = "working_bytes: ";
  ASSERT_THAT(ran.err, HasSubstr(label));
  EXPECT_LT(std::stoll(ran.err.substr(ran.err.find(label) + label.size())), (452 << 20) / 2);
}

TEST_F(Videos, PaddingCanBeChosenWhereTheWeightsDoNotSay) {
  const KnownAnswer known{"ltx.diffusers", "latent", "untiled"};
  const std::string weights = golden(known.weights);
  EXPECT_THAT(exec("optimized", weights, known.input()).err, HasSubstr("'padding: reflect'"));
  const auto with = [&](const char* variant, const std::string& padding) {
    return decode(variant, weights, "",
                  {"height=64", "width=64", "frames=9", "padding=" + padding});
  };
  EXPECT_GT(relative_l2(with("optimized", "reflect"), with("optimized", "zeros")), 0.01);
  EXPECT_LT(relative_l2(with("optimized", "reflect"), with("reference", "reflect")), 1e-4);
}

TEST_F(Videos, ExecWritesOneThatFfmpegReadsBack) {
  if (std::getenv("CI") == nullptr && !std::filesystem::exists("/usr/bin/ffprobe"))
    GTEST_SKIP() << "./dev setup-tests installs ffmpeg";
  for (const std::string file : {"-a clip.mp4", "concat:b.webm"}) {
    program_ = build_file("bin/decodebench");
    const Ran wrote = decodebench({"exec", "vae_decode", "optimized", "--set=device=cpu",
                                   "--set=weights=" + golden("wan.diffusers"), "--input",
                                   golden("wan.answers"), "--fps=16", "--output=" + file});
    ASSERT_EQ(wrote.code, 0) << wrote.err;
    program_ = "ffprobe";
    const json stream =
        decodebench({"-count_frames", "-show_streams", "-of", "json", scratch_ / file})
            .json()["streams"][0];
    EXPECT_EQ(stream["nb_read_frames"], "13");
    EXPECT_EQ(stream["width"], 48);
    EXPECT_EQ(stream["r_frame_rate"], "16/1");
    EXPECT_EQ(stream["pix_fmt"], "yuv420p");
  }
}

}  // namespace
}  // namespace decodebench::test
