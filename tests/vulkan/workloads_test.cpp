// conv2d and resize_grad on Vulkan.
#include "tests/kernels/workloads.hpp"

#include "tests/vulkan/on_vulkan.hpp"

namespace decodebench::test {
namespace {

class Convolutions : public OnVulkan {
 protected:
  nlohmann::json results_of(const std::string& matrix, const std::string& cases) {
    return race("workload: conv2d\nvariants: [{name: optimized, matrix: {" + matrix + "}}]" +
                cases)["results"];
  }
};

TEST_P(Convolutions, AreRightInEveryType) {
  const nlohmann::json results =
      results_of("dtype: [fp32, fp16, bf16, int8]", awkward_convolutions);
  ASSERT_EQ(results.size(), 12);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const nlohmann::json& result = results[i];
    ASSERT_EQ(result["status"], "ok") << result["variant"] << result["case"] << result["message"];
    if (!is_real()) {
      EXPECT_EQ(result["counters"]["matrices"], i % 4 != 0 && GetParam() != "plain" ? 1 : 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Vulkan, Convolutions, testing::Values("lavapipe", "gpu"), name_of_driver);
INSTANTIATE_TEST_SUITE_P(Full, Convolutions,
                         testing::Values("plain", "wave32", "wave64", "warp", "xe"),
                         name_of_driver);

using Blocks = Convolutions;

TEST_P(Blocks, AreRightAtEveryEdgeOrDeclinedForWantOfRoom) {
  const nlohmann::json results = results_of(
      "block: [64x32, 128x32, 256x32, 64x64, 128x64, 256x64, 64x128, 128x128, 256x128]", R"(
defaults: {iterations: 1, warmup: 0, calls_per_sample: 1, bias: yes, padding: 1}
cases:
- {channels: 72, filters: 136, height: 17, width: 19, residual: yes, dtype: fp16}
- {channels: 72, filters: 136, height: 17, width: 19, residual: yes, dtype: bf16}
- {channels: 80, filters: 40, height: 3, width: 18, batch_size: 2, relu: yes, dtype: int8}
- {channels: 20, filters: 8, height: 17, width: 3, upsample: yes, dtype: fp32}
)");
  ASSERT_EQ(results.size(), 36);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i % 9 == 8 && results[i]["status"] == "skipped") continue;
    EXPECT_EQ(results[i]["status"], "ok")
        << results[i]["variant"] << results[i]["case"] << results[i]["message"];
  }
}

INSTANTIATE_TEST_SUITE_P(Full, Blocks, testing::Values("lavapipe", "wave32", "wave64", "xe", "gpu"),
                         name_of_driver);

using Gradients = OnVulkan;

TEST_P(Gradients, MatchPyTorchs) {
  expect_golden_gradients([&](const std::vector<std::string>& words) { return decodebench(words); },
                          scratch_ / "out.safetensors", "vulkan",
                          {"float_indexing", "int_indexing", "separable"});
}

TEST_P(Gradients, ThatOneThreadWouldTakeSecondsOverAreDeclined) {
  EXPECT_THAT(decodebench({"exec", "resize_grad", "int_indexing", "--set=device=vulkan",
                           "--set=batch_size=1", "--set=height=4", "--set=width=4",
                           "--set=resized_height=1024", "--set=resized_width=1024"})
                  .err,
              testing::HasSubstr("may take for a hang"));
}

INSTANTIATE_TEST_SUITE_P(Vulkan, Gradients, testing::Values("lavapipe", "gpu"), name_of_driver);

}  // namespace
}  // namespace decodebench::test
