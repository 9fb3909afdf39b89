// Checks the shipped Python variants of vae_decode against the known answers.
#include "tests/support/tools.hpp"
#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

class Peers : public Decoding, public testing::WithParamInterface<KnownAnswer> {
 protected:
  void SetUp() override {
    if (std::getenv("CI") == nullptr && !std::filesystem::exists(torch_python()))
      GTEST_SKIP() << "./dev setup-torch installs PyTorch and diffusers";
    env_["DECODEBENCH_PYTHON"] = torch_python();
  }

  [[nodiscard]] double error_of(const std::string& variant,
                                std::vector<std::string> sets = {}) const {
    const KnownAnswer& known = GetParam();
    for (const std::string& set : known.sets()) sets.push_back(set);
    return relative_l2(decode(variant, golden(known.weights), known.input(), sets),
                       read_tensor(known.file(), known.answer));
  }
};

TEST_P(Peers, PyTorchAndDiffusersMatch) {
  const KnownAnswer& known = GetParam();
  if (known.weights.starts_with("wan")) {
    EXPECT_LT(relative_l2(decode("diffusers", wan_in_original_names(), known.input()),
                          read_tensor(known.file(), known.answer)),
              1e-4);
  }
  EXPECT_LT(error_of("pytorch"), 1e-4);
  if (known.answer != "feather" && known.answer != "comfyui") {
    EXPECT_LT(error_of("diffusers"), 1e-4);
  }
}

/// Each decode starts PyTorch anew, so answers that only vary the names, the shape or the blending
/// wait for the full tests.
std::vector<KnownAnswer> answers(bool variations) {
  std::vector<KnownAnswer> all = known_answers();
  std::erase_if(all, [&](const KnownAnswer& known) {
    return variations != (known.weights == "kl4.checkpoint" || known.answer == "batch" ||
                          known.answer == "cell" || known.answer == "feather" ||
                          known.answer == "comfyui");
  });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Python, Peers, testing::ValuesIn(answers(false)));
INSTANTIATE_TEST_SUITE_P(Full, Peers, testing::ValuesIn(answers(true)));

/// Runs the runtimes so that any attempt to report to their makers is stopped, and fails the test.
class Runtimes : public Peers {
 protected:
  void SetUp() override {
    Peers::SetUp();
    // Telemetry keeps its identifier and events under the home folder. $CI is cleared because it
    // would turn one runtime's telemetry off by itself.
    env_["HOME"] = scratch_ / "home";
    env_["CI"] = "";
    std::filesystem::create_directory(scratch_ / "home");
    // Every Python loads this file as it starts, and so does one that runs a converter.
    env_["PYTHONPATH"] = scratch_ / "site";
    scratch_.write("site/sitecustomize.py", R"(
import pathlib, sys
log = pathlib.Path(__file__).with_name("stopped")
log.touch()
def audit(event, arguments):
    reads_telemetry = event == "open" and any(
        part in str(arguments[0]) for part in ("/MNN/tools/", "/aliyun/", "/openvino_telemetry/"))
    if reads_telemetry or event in ("os.system", "socket.connect", "socket.getaddrinfo"):
        log.write_text(f"{event} {arguments}")
        raise PermissionError(event)
sys.addaudithook(audit)
)");
  }

  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(read_file(scratch_ / "site/stopped"), "");
    EXPECT_TRUE(std::filesystem::is_empty(scratch_ / "home"));
  }
};

TEST_P(Runtimes, OpenVinoAndOnnxRuntimeMatchAndReportToNobody) {
  for (const char* variant : {"openvino", "onnxruntime"})
    EXPECT_LT(error_of(variant), 1e-4) << variant;
}

TEST_P(Runtimes, NcnnAndMnnMatchAndReportToNobody) {
  EXPECT_LT(error_of("ncnn"), 1e-4);
  EXPECT_LT(error_of("mnn"), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Python, Runtimes,
                         testing::Values(KnownAnswer{"kl4.diffusers", "batch_latent", "batch"}));
INSTANTIATE_TEST_SUITE_P(Full, Runtimes,
                         testing::Values(KnownAnswer{"kl4.diffusers", "latent", "untiled"},
                                         KnownAnswer{"kl4.diffusers", "cell_latent", "cell"},
                                         KnownAnswer{"taesd.diffusers", "latent", "untiled"},
                                         KnownAnswer{"taeqi.comfyui", "latent", "untiled"}));

using VideoPeers = Peers;

TEST_P(VideoPeers, DiffusersMatches) { EXPECT_LT(error_of("diffusers"), 1e-4); }

INSTANTIATE_TEST_SUITE_P(Python, VideoPeers, testing::Values(newer_video_answers().back()));
INSTANTIATE_TEST_SUITE_P(Full, VideoPeers, testing::ValuesIn(newer_video_answers()));

using NewerPeers = Peers;

TEST_P(NewerPeers, TheOneThatHasTheFamilyMatches) {
  EXPECT_LT(error_of(GetParam().weights.starts_with("tae") ? "pytorch" : "diffusers"), 1e-4);
}

INSTANTIATE_TEST_SUITE_P(Full, NewerPeers, testing::ValuesIn(rgba_and_taehv_answers()));

class FullWidth : public Decoding, public testing::WithParamInterface<std::string> {};

TEST_P(FullWidth, OurDecodersMatchDiffusersOrPyTorch) {
  env_["DECODEBENCH_PYTHON"] = torch_python();
  const auto picture = [&](const char* variant) {
    const bool is_still =
        GetParam() == "flux2" || GetParam() == "taeqi2_1" || GetParam().starts_with("qwen");
    std::vector<std::string> words{"exec",
                                   "vae_decode",
                                   variant,
                                   "--set=device=cpu",
                                   "-o",
                                   "out.safetensors",
                                   "--set=model=" + GetParam(),
                                   "--set=height=96",
                                   "--set=width=128"};
    if (!is_still) words.emplace_back("--set=frames=9");
    const Ran ran = decodebench(words);
    EXPECT_EQ(ran.code, 0) << ran.err;
    return read_tensor(scratch_ / "out.safetensors", "output");
  };
  const tensorfile::FloatTensor want =
      picture(GetParam().starts_with("tae") ? "pytorch" : "diffusers");
  for (const char* variant : {"original", "optimized"})
    EXPECT_LT(relative_l2(picture(variant), want), 1e-4) << variant;
}

INSTANTIATE_TEST_SUITE_P(Full, FullWidth,
                         testing::Values("flux2", "qwen", "wan", "wan22", "ltx", "ltx2", "ltx23",
                                         "qwen21", "taeqi2_1", "taehv"));

/// A narrow form of a decoder that only diffusers has.
struct Stranger {
  std::string model;  ///< The Python expression that makes it.
  std::string size;
  std::string reason;

  friend void PrintTo(const Stranger& stranger, std::ostream* out) {
    *out << stranger.model.substr(0, stranger.model.find('('));
  }
};

class Strangers : public Decoding, public testing::WithParamInterface<Stranger> {};

TEST_P(Strangers, AreRacedThroughDiffusersAndSkippedByOurDecoders) {
  const Stranger& stranger = GetParam();
  env_["DECODEBENCH_PYTHON"] = torch_python();
  const auto program = std::exchange(program_, torch_python());
  const Ran saved = decodebench(
      {"-c", "import diffusers; diffusers." + stranger.model + ".save_pretrained('m')"});
  ASSERT_EQ(saved.code, 0) << saved.err;
  program_ = program;
  // The check decodes again in another process, so it passes only if any noise is seeded alike.
  const nlohmann::json results =
      race_decoders("- {" + stranger.size + "}", "m", "[diffusers, optimized]")["results"];
  EXPECT_EQ(results[0]["status"], "ok") << results[0]["message"];
  EXPECT_EQ(results[1]["status"], "skipped");
  EXPECT_THAT(results[1]["message"].dump(), testing::HasSubstr(stranger.reason));
  if (stranger.reason == "MiniMax H3's") {
    EXPECT_THAT(exec("diffusers", "m", "", {"frames=25"}).err, testing::HasSubstr("use 22 or 39"));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Full, Strangers,
    testing::Values(
        Stranger{"AutoencoderKLMiniMaxH3(block_out_channels=(32,) * 6, decoder_num_layers=2, "
                 "decoder_num_attention_heads=1)",
                 "height: 32, width: 48, frames: 39", "MiniMax H3's"},
        Stranger{"LTX2VideoDiffusionDecoderModel(decoder_stage_channels=(512, 256, 128, 128, 64), "
                 "decoder_stage_depths=(1,) * 5, decoder_stage_kernels=((3, 3, 3),) * 4, "
                 "decoder_stage5_kernel=(3, 3, 3))",
                 "height: 96, width: 96, frames: 9", "LTX 2.5's"},
        Stranger{"AutoencoderKLHunyuanVideo15(block_out_channels=(32,) * 5, layers_per_block=1)",
                 "height: 32, width: 32, frames: 5", "HunyuanVideo's"}));

using PeerFolders = Peers;

// diffusers' own class is the oracle for what config.json means.
TEST_P(PeerFolders, AreDecodedAsTheirDescriptionSays) {
  const KnownAnswer& known = GetParam();
  scratch_.write("m/diffusion_pytorch_model.safetensors", read_file(golden(known.weights)));
  scratch_.write(
      "m/config.json",
      R"({"norm_num_groups": 16, "mid_block_add_attention": false, "use_post_quant_conv": false})");
  const tensorfile::FloatTensor want = decode("diffusers", "m", known.input());
  EXPECT_GT(relative_l2(want, read_tensor(known.file(), known.answer)), 0.01);
  for (const char* variant : {"pytorch", "reference", "original", "optimized"})
    EXPECT_LT(relative_l2(decode(variant, "m", known.input()), want), 1e-4) << variant;
  EXPECT_LT(
      relative_l2(decode("optimized", "m", known.input(), {"tiling=exact", "tile_size=32"}), want),
      1e-4);
}

INSTANTIATE_TEST_SUITE_P(Python, PeerFolders, testing::Values(known_answers().front()));

using PeerModes = Peers;

TEST_P(PeerModes, AllMatch) {
  for (const char* mode : {"mode=channels-last", "mode=compiled"})
    EXPECT_LT(error_of("pytorch", {mode}), 1e-4) << mode;
  for (const char* variant : {"pytorch", "ncnn"}) {
    EXPECT_THAT(error_of(variant, {"dtype=bf16"}),
                testing::AllOf(testing::Gt(1e-4), testing::Lt(5e-2)))
        << variant;
  }
}

INSTANTIATE_TEST_SUITE_P(Full, PeerModes,
                         testing::Values(KnownAnswer{"kl4.diffusers", "batch_latent", "batch"}));

}  // namespace
}  // namespace decodebench::test
