// Tests that the metadata of a model or a latent is obeyed, or refused with the key's name.
#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "tensorfile/float16.hpp"
#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using tensorfile::FloatTensor;
using testing::HasSubstr;

class Descriptions : public Decoding {
 protected:
  std::string folder(const std::string& weights, const std::string& config) {
    scratch_.write("model/diffusion_pytorch_model.safetensors", read_file(weights));
    scratch_.write("model/config.json", config);
    return "model";
  }
  std::string latent(const std::string& model, double scale, double shift,
                     bool from_comfyui = false) {
    std::vector<FloatTensor> tensors{read_tensor(golden(model + ".answers"), "latent")};
    for (float& value : tensors[0].values) value = static_cast<float>((value - shift) * scale);
    if (from_comfyui) {
      tensors[0].name = "latent_tensor";
      tensors.push_back({"latent_format_version_0", {0}, {}});
    }
    return scratch_.write("latent.safetensors", file_of(tensors));
  }
  double error(const std::string& weights, const std::string& model, const std::string& input = "",
               const std::vector<std::string>& sets = {}) {
    const std::string answers = golden(model + ".answers");
    return relative_l2(
        decode("optimized", weights, input.empty() ? answers + ":latent" : input, sets),
        read_tensor(answers, "untiled"));
  }
  std::string refusal_of(const std::string& weights, const std::string& input = "",
                         const std::vector<std::string>& sets = {}) {
    const Ran ran = exec("optimized", weights, input, sets);
    EXPECT_EQ(ran.code, 2);
    return ran.err;
  }

  std::string kl4_ = golden("kl4.diffusers");
};

TEST_F(Descriptions, AKeyThatChangesTheNetworkIsRefusedByName) {
  for (const auto& [model, key, value] : std::vector<std::array<const char*, 3>>{
           {"kl4", "act_fn", R"("relu")"},
           {"kl4", "_class_name", R"("VQModel")"},
           {"kl4", "up_block_types", R"(["AttnUpDecoderBlock2D"])"},
           {"kl4", "layers_per_block", "7"},
           {"kl4", "norm_num_groups", "0"},
           {"kl4", "block_out_channels", "[1]"},
           {"taesd", "upsample_fn", R"("bilinear")"},
           {"taesd", "upsampling_scaling_factor", "4"},
           {"wan", "patch_size", "2"},
           {"wan", "temperal_downsample", "[true, true, false]"}}) {
    EXPECT_THAT(refusal_of(folder(golden(model + std::string(".diffusers")),
                                  fmt::format(R"({{"{}": {}}})", key, value))),
                HasSubstr(fmt::format("config.json has '{}: ", key)));
  }
  EXPECT_THAT(refusal_of(folder(kl4_, "{")), HasSubstr("config.json is not valid JSON"));
  EXPECT_THAT(
      exec("optimized", folder(kl4_, "\xef\xbb\xbf{\"decay\": 1}\r\n"), latent("kl4", 1, 0)).err,
      HasSubstr("ignored: decay"));
}

TEST_F(Descriptions, WhatIsKeptOfAModelHoldsOnlyWhileItsFilesAreUntouched) {
  namespace fs = std::filesystem;
  env_["DECODEBENCH_CACHE"] = scratch_ / "cache";
  fs::create_directory(scratch_ / "m");
  const std::string weights = scratch_ / "m/diffusion_pytorch_model.safetensors";
  // The links' targets are old enough for their outlines to be kept.
  const auto case_with = [&](const std::string& target) {
    fs::remove(weights);
    fs::create_symlink(golden(target), weights);
    nlohmann::json found = race_decoders("  - {height: 32, width: 32}", weights, "[optimized]");
    EXPECT_EQ(found["results"][0]["status"], "ok");
    return std::pair(found["cases"][0]["identity"], found["results"][0]["flop"]);
  };
  const auto first = case_with("wan22.diffusers");
  EXPECT_FALSE(fs::is_empty(scratch_ / "cache/outlines"));
  EXPECT_EQ(case_with("wan22.diffusers"), first);
  const auto other = case_with("kl4.diffusers");
  EXPECT_NE(other, first);
  scratch_.write("m/config.json", R"({"norm_num_groups": 16})");
  EXPECT_NE(case_with("kl4.diffusers"), other);
}

TEST_F(Descriptions, OtherGroupsAreAnotherCase) {
  const auto identity = [&](const char* config) {
    return race_decoders("  - {height: 16, width: 16}", folder(kl4_, config),
                         "[optimized]")["cases"][0]["identity"];
  };
  EXPECT_NE(identity(R"({"norm_num_groups": 16})"), identity("{}"));
}

TEST_F(Descriptions, ShardsAreReadThroughTheirIndex) {
  std::array<std::vector<FloatTensor>, 2> shards;
  json index;
  const tensorfile::Reader whole(kl4_);
  for (const auto& [name, entry] : whole.entries()) {
    const std::size_t shard = index["weight_map"].size() % 2;
    shards.at(shard).push_back(read_tensor(kl4_, name));
    index["weight_map"][name] =
        fmt::format("diffusion_pytorch_model-0000{}-of-00002.safetensors", shard + 1);
  }
  scratch_.write("m/diffusion_pytorch_model.safetensors.index.json", index.dump());
  const std::string first =
      scratch_.write("m/diffusion_pytorch_model-00001-of-00002.safetensors", file_of(shards[0]));
  EXPECT_THAT(refusal_of("m"), HasSubstr("00002-of-00002.safetensors cannot be read"));
  scratch_.write("m/diffusion_pytorch_model-00002-of-00002.safetensors", file_of(shards[1]));
  EXPECT_LT(error("m", "kl4"), 1e-4);
  EXPECT_LT(error(first, "kl4"), 1e-4);
}

TEST_F(Descriptions, ADecoderSavedByItselfLoads) {
  EXPECT_LT(
      error(altered("kl16.original",
                    [](FloatTensor& tensor) { tensor.name.erase(0, std::strlen("decoder.")); }),
            "kl16"),
      1e-4);
}

TEST(EightBits, AreWidenedExactly) {
  EXPECT_EQ(tensorfile::from_e4m3(0x7e), 448);
  EXPECT_EQ(tensorfile::from_e4m3(0x81), -0x1p-9F);
  EXPECT_EQ(tensorfile::from_e4m3(0x38), 1);
  EXPECT_TRUE(std::isnan(tensorfile::from_e4m3(0xff)));
  EXPECT_EQ(tensorfile::from_e5m2(0x7b), 57344);
}

TEST_F(Descriptions, ASamplersLatentIsScaledByTheCaseTheFolderOrTheModel) {
  const std::string input = latent("kl4", 0.13025, 0);
  EXPECT_GT(error(kl4_, "kl4", input), 0.1);
  EXPECT_THAT(refusal_of(kl4_, input, {"latent_space=sampler"}), HasSubstr("give 'latent_scale'"));
  EXPECT_THAT(refusal_of(kl4_, input, {"latent_scale=2"}),
              HasSubstr("add 'latent_space: sampler'"));
  EXPECT_LT(error(kl4_, "kl4", input, {"latent_space=sampler", "model=sdxl"}), 1e-4);
  const std::string shifted = latent("kl4", 0.5, 0.25);
  EXPECT_LT(error(kl4_, "kl4", shifted,
                  {"latent_space=sampler", "latent_scale=0.5", "latent_shift=0.25"}),
            1e-4);
  EXPECT_LT(error(folder(kl4_, R"({"scaling_factor": 0.5, "shift_factor": 0.25})"), "kl4", shifted,
                  {"latent_space=sampler"}),
            1e-4);
}

TEST_F(Descriptions, TaesdTakesComfyUisLatentByTheScaleInItsWeights) {
  const std::string input = latent("taesd", 1 / 0.2, -0.1 * 0.2, true);
  const std::string weights = altered("taesd.diffusers", [](FloatTensor&) {},
                                      {{"vae_scale", {}, {0.2F}}, {"vae_shift", {}, {0.1F}}});
  EXPECT_LT(error(weights, "taesd", input), 1e-4);
  EXPECT_THAT(refusal_of(golden("taesd.diffusers"), input), HasSubstr("do not give the scale"));
}

TEST_F(Descriptions, APackedLatentIsUnpackedAndGetsItsStatisticsBack) {
  FloatTensor plain{"latent", {1, 16, 4, 6}, {}};
  FloatTensor packed{"latent", {1, 64, 2, 3}, std::vector<float>(384)};
  FloatTensor means{"bn.running_mean", {64}, {}};
  FloatTensor variances{"bn.running_var", {64}, {}};
  for (int channel = 0; channel < 64; ++channel) {
    means.values.push_back(static_cast<float>(channel % 5) / 10);
    variances.values.push_back(static_cast<float>(1 + channel % 3));
  }
  for (int i = 0; i < 384; ++i) {
    const int y = i / 6 % 4;
    const int x = i % 6;
    const int channel = i / 24 * 4 + y % 2 * 2 + x % 2;
    plain.values.push_back(std::sin(static_cast<float>(i)));
    packed.values[channel * 6 + y / 2 * 3 + x / 2] = (plain.values.back() - means.values[channel]) /
                                                     std::sqrt(variances.values[channel] + 1e-4F);
  }
  const std::string weights = altered("kl16.original", [](FloatTensor&) {}, {means, variances});
  const FloatTensor want = decode("optimized", weights, scratch_.write("plain", file_of({plain})));
  EXPECT_LT(
      relative_l2(decode("optimized", weights, scratch_.write("packed", file_of({packed}))), want),
      1e-5);
}

TEST_F(Descriptions, ALatentThatCouldBeAVideoOrPicturesSaysHowItWasRead) {
  const std::int64_t channels = read_tensor(golden("wan.answers"), "latent").shape[1];
  const std::string input = scratch_.write(
      "square",
      file_of(
          {{"latent", {channels, channels, 1, 1}, std::vector<float>(channels * channels, 1)}}));
  EXPECT_THAT(exec("optimized", golden("wan.diffusers"), input).err,
              HasSubstr("'latent_axes: NCHW'"));
  EXPECT_EQ(decode("optimized", golden("wan.diffusers"), input, {"latent_axes=NCHW"}).shape,
            (std::vector<std::int64_t>{channels, 3, 1, 8, 8}));
}

TEST_F(Descriptions, SeededWeightsThatWereDamagedAreWrittenAgain) {
  env_["DECODEBENCH_CACHE"] = scratch_ / "cache";
  const std::vector<std::string> words{
      "exec",           "vae_decode",    "original",        "--set=model=taesd",
      "--set=height=8", "--set=width=8", "--set=device=cpu"};
  ASSERT_EQ(decodebench(words).code, 0);
  const std::string file = scratch_ / "cache/weights/taesd-1.safetensors";
  const std::string whole = read_file(file);
  std::fstream(file).seekp(-1000, std::ios::end) << "damage";
  ASSERT_EQ(decodebench(words).code, 0);
  EXPECT_TRUE(read_file(file) == whole);
}

}  // namespace
}  // namespace decodebench::test
