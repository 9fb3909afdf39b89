// Tests what is particular to Qwen-Image 2.1, taeqi2_1 and TAEHV, and the decoders that resemble
// ours.
#include <png.h>

#include <regex>

#include "core/base/text.hpp"
#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

using tensorfile::FloatTensor;
using testing::HasSubstr;

class Families : public Decoding {
 protected:
  static FloatTensor latent_of(const std::string& model) {
    return read_tensor(golden(model + ".answers"), "latent");
  }
  double error(const std::string& weights, const std::string& model,
               const std::vector<FloatTensor>& input, const std::vector<std::string>& sets = {}) {
    return relative_l2(decode("optimized", weights, scratch_.write("in", file_of(input)), sets),
                       read_tensor(golden(model + ".answers"), "untiled"));
  }
  std::string refusal(const std::string& weights, const std::string& input = "",
                      const std::vector<std::string>& sets = {}) {
    const Ran ran = exec("optimized", weights, input, sets);
    EXPECT_EQ(ran.code, 2);
    return ran.err;
  }
  /// Writes a file whose tensors have these names, and no values that a decoder could use.
  std::string only_names(const std::string& names) {
    std::vector<FloatTensor> tensors;
    for (const std::string& name : split(names, ' ')) tensors.push_back({name, {0}, {}});
    return scratch_.write("names", file_of(tensors));
  }
  static void keep(FloatTensor& /*tensor*/) {}
};

TEST_F(Families, Qwen21LoadsInItsOriginalNamesWithFiltersOfFiveAxes) {
  const std::string weights = altered("qwen21.diffusers", [](FloatTensor& tensor) {
    if (tensor.shape.size() == 4 && !std::regex_search(tensor.name, std::regex("resample|attent")))
      tensor.shape.insert(tensor.shape.begin() + 2, 1);
    for (const auto& [from, to] :
         {std::pair{R"(up_blocks\.(\d)\.resnets)", "upsamples.$1.upsamples"},
          {R"(up_blocks\.(\d)\.upsampler)", "upsamples.$1.upsamples.2"}})
      tensor.name = std::regex_replace(tensor.name, std::regex(from), to);
    tensor.name = original_wan_name(tensor.name);
  });
  EXPECT_LT(error(weights, "qwen21", {latent_of("qwen21")}), 1e-4);
}

TEST_F(Families, Qwen21TakesDiffusersLatentOfOneFrameAndNoLongerOne) {
  const std::string weights = golden("qwen21.diffusers");
  FloatTensor latent = latent_of("qwen21");
  latent.shape = {1, 64, 1, 3, 4};
  EXPECT_LT(error(weights, "qwen21", {latent}), 1e-4);
  EXPECT_THAT(refusal(weights, "", {"frames=9"}), HasSubstr("Qwen-Image 2.1 decodes pictures"));
}

TEST_F(Families, Qwen21WithoutTheTensorsThatShowItsShortcutsIsRefused) {
  EXPECT_THAT(refusal(altered("qwen21.diffusers",
                              [](FloatTensor& tensor) {
                                if (tensor.name.find("time_conv") != std::string::npos)
                                  tensor.name.insert(0, "unused.");
                              })),
              HasSubstr("has no 'time_conv'"));
}

TEST_F(Families, PicturesThatShuffleAreRightInBatchesAndInEveryTiling) {
  for (const char* name : {"qwen21.diffusers", "taeqi.comfyui"}) {
    for (const char* sets :
         {"batch_size=2 height=32 width=48", "height=32 width=640 tiling=exact tile_size=128",
          "height=80 width=112 tile_size=64 overlap=16",
          "height=80 width=112 tile_size=64 overlap=16 tiling=diffusers"}) {
      EXPECT_LT(relative_l2(decode("optimized", golden(name), "", split(sets, ' ')),
                            decode("reference", golden(name), "", split(sets, ' '))),
                1e-4)
          << name << ' ' << sets;
    }
  }
}

TEST_F(Families, AnRgbaPictureKeepsItsAlphaInAPngAndHasThumbnails) {
  const std::string weights = golden("qwen21.diffusers");
  const std::string answers = golden("qwen21.answers");
  ASSERT_EQ(exec("optimized", weights, answers + ":latent", {}, "out.png").code, 0);
  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_NE(png_image_begin_read_from_file(&image, (scratch_ / "out.png").c_str()), 0);
  ASSERT_EQ(image.format, PNG_FORMAT_RGBA);
  const std::vector<float> want = read_tensor(answers, "untiled").values;
  std::vector<std::uint8_t> pixels(want.size());
  ASSERT_EQ(PNG_IMAGE_SIZE(image), pixels.size());
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  for (std::size_t i = 0; i < pixels.size(); ++i)
    ASSERT_NEAR(pixels[i], 127.5 * (want[i % 4 * (want.size() / 4) + i / 4] + 1), 0.51) << i;

  race_decoders("- {height: 32, width: 32}", weights);
  const Ran report = decodebench({"report", "--format=html"});
  EXPECT_THAT(report.out, HasSubstr("data:image/png;base64,")) << report.err;
}

TEST_F(Families, TaeqiTakesTheVaesLatentByAScaleAndAShiftForEachChannel) {
  FloatTensor scale{"vae_scale", {64, 1, 1}, {}};
  FloatTensor shift{"vae_shift", {64, 1, 1}, {}};
  for (int channel = 0; channel < 64; ++channel) {
    scale.values.push_back(0.2F + static_cast<float>(channel) / 100);
    shift.values.push_back(static_cast<float>(channel % 7) - 3);
  }
  FloatTensor latent = latent_of("taeqi");
  for (std::size_t i = 0; i < latent.values.size(); ++i)
    latent.values[i] = latent.values[i] / scale.values[i / 12] + shift.values[i / 12];
  EXPECT_LT(error(altered("taeqi.comfyui", keep, {scale, shift}), "taeqi", {latent},
                  {"latent_space=vae"}),
            1e-4);
}

TEST_F(Families, TaesdTakesAnOldComfyUiLatentAsTheSamplersOwn) {
  FloatTensor latent = latent_of("taesd");
  latent.name = "latent_tensor";
  EXPECT_LT(error(golden("taesd.diffusers"), "taesd", {latent}), 1e-4);
  EXPECT_LT(error(golden("taesd.diffusers"), "taesd", {latent}, {"model=taesd"}), 1e-4);
}

TEST_F(Families, Wan21WithTwelveOutputsGivesTwelveChannels) {
  const auto repeat_channels = [](FloatTensor& tensor, std::size_t axis) {
    const std::vector<float> once = tensor.values;
    for (int copy = 1; copy < 4; ++copy)
      tensor.values.insert(tensor.values.end(), once.begin(), once.end());
    tensor.shape[axis] *= 4;
  };
  const std::string file = altered("wan.diffusers", [&](FloatTensor& tensor) {
    if (tensor.name.starts_with("decoder.conv_out.")) repeat_channels(tensor, 0);
  });
  const std::string answers = golden("wan.answers");
  FloatTensor want = read_tensor(answers, "untiled");
  repeat_channels(want, 1);
  EXPECT_LT(relative_l2(decode("optimized", file, answers + ":latent"), want), 1e-4);

  scratch_.write("m/diffusion_pytorch_model.safetensors", read_file(file));
  scratch_.write("m/config.json", R"({"out_channels": 12, "patch_size": null})");
  EXPECT_LT(relative_l2(decode("optimized", "m", answers + ":latent"), want), 1e-4);
  scratch_.write("m/config.json", R"({"out_channels": 12, "patch_size": 2})");
  EXPECT_THAT(decode("optimized", "m", answers + ":latent").shape,
              testing::ElementsAre(1, 3, 13, 64, 96));
}

TEST_F(Families, TaehvsFileNameSaysWhichLatentItTakes) {
  const auto remarks = [&](const std::string& name) {
    return exec("optimized", scratch_.write(name, read_file(golden("taehv.original"))),
                golden("taehv.answers") + ":latent", {"latent_space=vae"});
  };
  EXPECT_THAT(remarks("taew2_1.safetensors").err, HasSubstr("mean and deviation were taken out"));
  EXPECT_THAT(remarks("taehv.safetensors").err, HasSubstr("do not give the scale"));
  ASSERT_EQ(remarks("lighttaew2_1.safetensors").code, 0);
  EXPECT_LT(relative_l2(read_tensor(scratch_ / "out.safetensors", "output"),
                        read_tensor(golden("taehv.answers"), "untiled")),
            1e-4);
}

TEST_F(Families, TaehvClampsUnlessItsDescriptionSaysOtherwise) {
  const std::string bright = altered("taehv.original", [](FloatTensor& tensor) {
    if (tensor.name == "decoder.22.bias") tensor.values[0] += 1;
  });
  scratch_.write("m/diffusion_pytorch_model.safetensors", read_file(bright));
  const std::string input = golden("taehv.answers") + ":latent";
  EXPECT_EQ(std::ranges::max(decode("optimized", "m", input).values), 1);
  scratch_.write("m/config.json", R"({"clip_output": false})");
  EXPECT_GT(std::ranges::max(decode("optimized", "m", input).values), 1.5);
  scratch_.write("m/config.json", R"({"act_fn": "leaky_relu"})");
  EXPECT_THAT(refusal("m"), HasSubstr("has 'act_fn: "));
}

TEST_F(Families, DecodersThatWeLackAreRefusedByTheirNamesAlone) {
  for (const auto& [names, reason] :
       {std::pair{"decoder.transformer_blocks.0.scale1", "MiniMax H3"},
        {"vae.decoder.conv_in_x_t.weight", "LTX 2.5's diffusion decoder"},
        {"decoder.conv_in.conv.weight decoder.mid.attn_1.q.weight", "HunyuanVideo"},
        {"decoder.conv_in.conv.weight decoder.mid_block.attentions.0.to_q.weight "
         "decoder.norm_out.gamma",
         "HunyuanVideo"},
        {"decoder.0.weight decoder.22.bias", "'super' TAEHV"}}) {
    EXPECT_THAT(refusal(only_names(names)), HasSubstr(reason));
  }
  const std::string taeh3 = file_of(
      {{"decoder.1.weight", {1, 24, 1, 1}, std::vector<float>(24)}, {"decoder.22.bias", {1}, {0}}});
  EXPECT_THAT(refusal(scratch_.write("h3", taeh3)), HasSubstr("is taeh3"));
}

}  // namespace
}  // namespace decodebench::test
