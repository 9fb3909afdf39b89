// Tests the decoders against diffusers' answers.
#include <png.h>

#include "core/base/text.hpp"
#include "tests/vae/decoding.hpp"

namespace decodebench::test {
namespace {

std::vector<std::string> switches() {
  return split(
      "memory_pool blocked_layout cache fold_upsampling fused_norm fused_epilogue winograd", ' ');
}

class Golden : public Decoding, public testing::WithParamInterface<KnownAnswer> {
 protected:
  [[nodiscard]] double error_of(const std::string& variant,
                                std::vector<std::string> sets = {}) const {
    const KnownAnswer& known = GetParam();
    for (const std::string& set : known.sets()) sets.push_back(set);
    return relative_l2(decode(variant, golden(known.weights), known.input(), sets),
                       read_tensor(known.file(), known.answer));
  }
};

TEST_P(Golden, EveryDecoderMatches) {
  for (const char* variant : {"original", "optimized", "reference"}) {
    EXPECT_LT(error_of(variant), 1e-4) << variant;
  }
}

TEST_P(Golden, OptimizedMatchesWithEachOptimisationOffAndWithAllOff) {
  std::vector<std::string> all;
  for (const std::string& name : switches()) {
    all.push_back(name + "=false");
    EXPECT_LT(error_of("optimized", {all.back()}), 1e-4) << name;
  }
  EXPECT_LT(error_of("optimized", all), 1e-4);
}

TEST_P(Golden, OptimizedMatchesOnOlderProcessorsAndOtherThreadCounts) {
  env_["OMP_NUM_THREADS"] = "3";
  EXPECT_LT(error_of("optimized"), 1e-4);
  env_["OMP_NUM_THREADS"] = "1";
  env_["DNNL_MAX_CPU_ISA"] = "SSE41";
  EXPECT_LT(error_of("optimized"), 1e-4);
}

TEST_P(Golden, SixteenBitsMatchWithTheirArithmeticAndWithout) {
  using testing::AllOf, testing::Gt, testing::Lt;
  for (const std::string variant : {"original", "optimized"}) {
    const auto stored_in = [&](const std::string& dtype) {
      return variant == "original" ? error_of(variant, {"dtype=" + dtype})
                                   : error_of(variant, {"dtype=" + dtype, "winograd=false"});
    };
    env_.erase("DNNL_MAX_CPU_ISA");
    EXPECT_THAT(stored_in("fp16"), AllOf(Gt(1e-4), Lt(1e-2))) << variant;
    EXPECT_THAT(stored_in("bf16"), AllOf(Gt(1e-3), Lt(5e-2))) << variant;
    env_["DNNL_MAX_CPU_ISA"] = "AVX2";
    EXPECT_THAT(stored_in("bf16"), AllOf(Gt(1e-3), Lt(5e-2))) << variant;
  }
  EXPECT_LT(error_of("optimized", {"dtype=fp16"}), 1e-2);
  EXPECT_LT(error_of("optimized", {"dtype=bf16"}), error_of("original", {"dtype=bf16"}));
}

INSTANTIATE_TEST_SUITE_P(Vae, Golden, testing::ValuesIn(known_answers()));
INSTANTIATE_TEST_SUITE_P(Video, Golden, testing::ValuesIn(newer_video_answers()));
INSTANTIATE_TEST_SUITE_P(RgbaAndTaehv, Golden, testing::ValuesIn(rgba_and_taehv_answers()));

class Exhaustive : public Golden {};

TEST_P(Exhaustive, OptimizedMatchesWithEveryCombinationOfOptimisations) {
  const std::vector<std::string> names = switches();
  for (unsigned mask = 0; mask < 1U << names.size(); ++mask) {
    std::vector<std::string> sets;
    sets.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i)
      sets.push_back(names[i] + "=" + std::to_string(mask >> i & 1U));
    EXPECT_LT(error_of("optimized", sets), 1e-4) << join(sets, " ");
  }
}

INSTANTIATE_TEST_SUITE_P(Full, Exhaustive, testing::ValuesIn(known_answers()));

TEST_F(Decoding, TrainedTaef2MatchesItsAuthorsCodeAndShowsARedDisc) {
  const char* data = std::getenv("DECODEBENCH_TEST_DATA");
  if (data == nullptr || *data == '\0') GTEST_SKIP() << "DECODEBENCH_TEST_DATA is not set";
  const std::string folder = std::filesystem::absolute(data) / "golden/trained/";
  const std::string weights = folder + "taef2_decoder.safetensors";
  const std::string answers = folder + "taef2.answers.safetensors";
  for (const char* variant : {"original", "optimized", "reference"}) {
    EXPECT_LT(
        relative_l2(decode(variant, weights, answers + ":latent"), read_tensor(answers, "untiled")),
        1e-4);
  }
  EXPECT_LT(relative_l2(
                decode("optimized", weights, answers + ":latent", {"tiling=exact", "tile_size=32"}),
                read_tensor(answers, "untiled")),
            1e-4);
  ASSERT_EQ(exec("optimized", weights, answers + ":latent", {}, "out.png").code, 0);
  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_NE(png_image_begin_read_from_file(&image, (scratch_ / "out.png").c_str()), 0);
  std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{128} * 128);
  ASSERT_EQ(PNG_IMAGE_SIZE(image), pixels.size() * 3);
  ASSERT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  EXPECT_THAT(pixels[50 * 128 + 44],
              testing::ElementsAre(testing::Gt(200), testing::Lt(60), testing::Lt(60)));
}

}  // namespace
}  // namespace decodebench::test
