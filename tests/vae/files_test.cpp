// Tests weights in every naming, and latent files in the forms that users have.
#include <regex>

#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

using tensorfile::FloatTensor;
using testing::HasSubstr;

class Files : public Decoding {
 protected:
  std::string renamed(const std::string& name,
                      const std::vector<std::pair<const char*, const char*>>& rules) {
    return altered(name, [&](FloatTensor& tensor) {
      for (const auto& [from, to] : rules)
        tensor.name = std::regex_replace(tensor.name, std::regex(from), to);
    });
  }
  double error_of(const std::string& weights, const std::string& model = "kl4",
                  const std::string& input = "") {
    const std::string answers = golden(model + ".answers");
    return relative_l2(decode("optimized", weights, input.empty() ? answers + ":latent" : input),
                       read_tensor(answers, "untiled"));
  }
  std::string refusal(const std::string& weights, const std::string& input = "",
                      const std::vector<std::string>& sets = {}) {
    const Ran ran = exec("optimized", weights, input, sets);
    EXPECT_EQ(ran.code, 2);
    return ran.err;
  }

  std::string kl4_ = golden("kl4.diffusers");
};

TEST_F(Files, OldAttentionNamesAndEveryPrefixLoad) {
  EXPECT_LT(
      error_of(renamed(
          "kl4.diffusers",
          {{"to_q", "query"}, {"to_k", "key"}, {"to_v", "value"}, {"to_out.0", "proj_attn"}})),
      1e-4);
  EXPECT_LT(error_of(renamed("kl4.diffusers", {{"^(.)", "vae.$1"}})), 1e-4);
  EXPECT_LT(error_of(renamed("kl4.checkpoint", {{"first_stage_model.", ""}})), 1e-4);
}

TEST_F(Files, AttentionWeightsMayBeOfEitherRank) {
  EXPECT_LT(error_of(altered("kl4.diffusers",
                             [](FloatTensor& tensor) {
                               if (tensor.shape.size() == 2) tensor.shape.resize(4, 1);
                             })),
            1e-4);
}

TEST_F(Files, TaesdLoadsInItsOwnAndComfyUisNames) {
  for (const std::string prefix : {"", "taesd_decoder."}) {
    const std::string weights = altered("taesd.diffusers", [&](FloatTensor& tensor) {
      const std::string rest = tensor.name.substr(std::string("decoder.layers.").size());
      tensor.name = prefix + std::to_string(std::stoi(rest) + 1) + rest.substr(rest.find('.'));
    });
    EXPECT_LT(error_of(weights, "taesd"), 1e-4) << prefix;
  }
}

TEST_F(Files, WanLoadsInItsOriginalNames) {
  EXPECT_LT(error_of(wan_in_original_names(), "wan"), 1e-4);
}

TEST_F(Files, OtherModelsInACheckpointAreIgnored) {
  EXPECT_LT(error_of(altered("kl4.checkpoint", [](FloatTensor&) {},
                             {{"model.diffusion_model.out.weight", {1}, {1}},
                              {"first_stage_model.encoder.conv_in.weight", {1}, {1}}})),
            1e-4);
}

TEST_F(Files, ADiffusersFolderLoads) {
  scratch_.write("model/vae/diffusion_pytorch_model.safetensors", read_file(kl4_));
  EXPECT_LT(error_of("model"), 1e-4);
  EXPECT_LT(error_of("model/vae"), 1e-4);
  EXPECT_THAT(refusal("."), HasSubstr("holds no diffusion_pytorch_model.safetensors"));
}

TEST_F(Files, AVariantIsToldTheFolderThatTheUserGave) {
  scratch_.write("model/vae/diffusion_pytorch_model.safetensors", read_file(kl4_));
  const nlohmann::json ran = race_decoders("- {height: 8, width: 8}", "model", "[optimized]");
  EXPECT_EQ(ran["cases"][0]["parameters"]["weights_folder"], scratch_ / "model");
  EXPECT_THAT(refusal(kl4_, "", {"weights_folder=model"}),
              HasSubstr("name the folder in 'weights'"));
}

TEST_F(Files, ClampLimitsTheValuesOfEveryVariant) {
  const std::string answers = golden("kl4.answers");
  FloatTensor want = read_tensor(answers, "untiled");
  ASSERT_GT(std::ranges::max(want.values), 1.1F);
  for (float& value : want.values) value = std::clamp(value, -1.0F, 1.0F);
  for (const char* variant : {"reference", "original", "optimized"})
    EXPECT_LT(relative_l2(decode(variant, kl4_, answers + ":latent", {"clamp=true"}), want), 1e-4);
}

TEST_F(Files, LookalikesAndDamagedModelsAreNamed) {
  const auto keep = [](FloatTensor&) {};
  EXPECT_THAT(
      refusal(altered("kl16.original", keep, {{"decoder.mid.block_1.mix_factor", {1}, {0}}})),
      HasSubstr("Stable Video Diffusion"));
  EXPECT_THAT(refusal(altered("kl16.original",
                              [](FloatTensor& tensor) {
                                if (tensor.shape.size() == 4) tensor.shape.push_back(1);
                              })),
              HasSubstr("video decoder"));
  EXPECT_THAT(refusal(altered("kl16.original", keep, {{"decoder.up.3.attn.0.q.weight", {1}, {0}}})),
              HasSubstr("has 'decoder.up.3.attn.0.q.weight'"));
  EXPECT_THAT(refusal(renamed("kl4.diffusers", {{"decoder.conv_norm_out.bias", "lost"}})),
              HasSubstr("has no tensor 'decoder.conv_norm_out.bias'"));
  EXPECT_THAT(
      refusal(golden("kl4.answers")),
      HasSubstr("holds no AutoencoderKL, LTX, Qwen-Image 2.1, TAEHV, TAESD or Wan decoder"));
  EXPECT_THAT(refusal("nowhere"), HasSubstr("No such file"));
}

TEST_F(Files, AComfyUiLatentIsScaledOnlyWithoutItsMarker) {
  const std::string marked = source_file("tests/golden/kl4.latent");
  EXPECT_LT(error_of(kl4_, "kl4", marked), 1e-4);
  EXPECT_LT(error_of(kl4_, "kl4", marked + ":latent_tensor"), 1e-4);
  FloatTensor latent = read_tensor(marked, "latent_tensor");
  for (float& value : latent.values) value *= 0.18215F;
  EXPECT_LT(error_of(kl4_, "kl4", scratch_.write("old.latent", file_of({latent}))), 1e-4);
}

TEST_F(Files, BadCasesAreRefusedWithTheRemedy) {
  const std::string answers = golden("kl4.answers");
  EXPECT_THAT(refusal(kl4_, golden("kl16.answers")),
              HasSubstr("has 16 channels, but these weights take 4"));
  EXPECT_THAT(refusal(kl4_, answers + ":latnet"), HasSubstr("did you mean 'latent'?"));
  EXPECT_THAT(refusal(kl4_, answers, {"height=64"}), HasSubstr("the input makes it 104"));
  EXPECT_THAT(refusal(kl4_, "", {"height=100"}), HasSubstr("use 96 or 104"));
  EXPECT_THAT(refusal(kl4_, "", {"tile_size=64", "overlap=64"}),
              HasSubstr("overlap (64) must be smaller than tile_size (64)"));
  EXPECT_THAT(refusal(kl4_, "", {"tile_size=40"}),
              HasSubstr("overlap (64) must be smaller than tile_size (40)"));
  EXPECT_THAT(refusal(kl4_, "", {"frames=5"}), HasSubstr("decodes pictures, not frames"));
  const std::string wan = golden("wan.diffusers");
  EXPECT_THAT(refusal(wan, "", {"frames=16"}), HasSubstr("use 13 or 17"));
  EXPECT_THAT(refusal(wan, golden("wan.answers"), {"frames=5"}),
              HasSubstr("the input makes it 13"));
  EXPECT_THAT(refusal(golden("kl16.original"), golden("wan.answers")),
              HasSubstr("batch x channels x height x width"));
}

TEST_F(Files, ExecNeverOverwritesItsInputsAndNumbersABatch) {
  scratch_.write("in.safetensors", read_file(golden("kl4.answers")));
  EXPECT_THAT(exec("optimized", kl4_, "in.safetensors:latent", {}, "./in.safetensors").err,
              HasSubstr("would overwrite"));
  EXPECT_EQ(exec("optimized", kl4_, "in.safetensors:batch_latent", {}, "out.png").code, 0);
  EXPECT_NE(read_file(scratch_ / "out-0001.png"), read_file(scratch_ / "out-0002.png"));
}

TEST_F(Files, RefusalsNameTheFamiliesThatHaveTheTraitInQuestion) {
  const std::string video =
      scratch_.write("v", file_of({{"decoder.conv_in.conv.weight", {1}, {0}}}));
  EXPECT_THAT(exec("optimized", video, "").err,
              HasSubstr("is a video decoder, but neither Wan's nor LTX's"));
  EXPECT_THAT(exec("optimized", kl4_, "", {"padding=zeros"}).err,
              HasSubstr("padding can be chosen only for LTX"));
}

}  // namespace
}  // namespace decodebench::test
