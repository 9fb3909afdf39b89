#include "core/campaign/secrets.hpp"

#include <gmock/gmock.h>

namespace decodebench::campaign {
namespace {

TEST(HiddenValues, TheUsualSettingsOfLibrariesAreKept) {
  const Texts settings{{"OMP_PROC_BIND", "close"},
                       {"DNNL_MAX_CPU_ISA", "AVX512_CORE_BF16"},
                       {"KMP_AFFINITY", "granularity=fine,compact,1,0"},
                       {"HSA_OVERRIDE_GFX_VERSION", "11.0.0"},
                       {"PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True"},
                       {"LD_PRELOAD", "/usr/lib/libjemalloc.so.2"},
                       {"MINE", "off"}};
  EXPECT_EQ(hide_variables(settings), settings);
}

TEST(HiddenValues, AnyOtherVariableIsHiddenHoweverPlainItLooks) {
  for (const auto& [name, value] : hide_variables({{"MODE", "swordfish"},
                                                   {"DB_PIN", "1234"},
                                                   {"CUDA_LICENCE", "k3j4h5g6"},
                                                   {"TORCH_MIRROR", "https://a.example/?sig=1"}}))
    EXPECT_THAT(value, testing::MatchesRegex("hidden:[0-9a-f]{8}")) << name;
}

TEST(HiddenValues, OrdinaryCommandsStayAsTheyAre) {
  for (const char* command :
       {"./bench --benchmark_filter=BM_Conv2dForward/1024x1024x1024 --max_tokens=5",
        "curl -H \"Bearer $TOKEN\" localhost",
        "decodebench race --revisions 3f2a9c81d07e..9b1c44e0a2f7 ./microbenchmark2",
        "python -m pytest -k AutoencoderKLWan"})
    EXPECT_EQ(hide_in_command(command), command);
}

TEST(HiddenValues, HidingTwiceChangesNothingMore) {
  const std::string once =
      hide_in_command("psql postgres://me:pw@db --password=opensesame ghp_a1B2c3D4e5F6g7H8");
  EXPECT_THAT(once, testing::MatchesRegex(
                        "psql postgres://hidden:.{8}@db --password=hidden:.{8} hidden:.{8}"));
  EXPECT_EQ(hide_in_command(once), once);
}

}  // namespace
}  // namespace decodebench::campaign
