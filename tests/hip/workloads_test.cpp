// conv2d and resize_grad on a GPU.
#include "tests/kernels/workloads.hpp"

#include "tests/hip/on_gpu.hpp"

namespace decodebench::test {
namespace {

class Workloads : public OnGpu {
 protected:
  void expect_right(const std::string& matrix, const std::string& cases, std::size_t count) {
    const nlohmann::json results = race("workload: conv2d\nvariants: [{name: optimized, matrix: {" +
                                        matrix + "}}]" + cases)["results"];
    EXPECT_EQ(results.size(), count);
    for (const nlohmann::json& result : results) {
      EXPECT_EQ(result["status"], "ok") << result["variant"] << result["case"] << result["message"];
    }
  }
};

TEST_P(Workloads, ConvolutionsAreRightInEveryType) {
  expect_right("dtype: [fp32, fp16, bf16, int8]", awkward_convolutions, 12);
}

TEST_P(Workloads, AnUpsampleIsRightInEveryBlockShape) {
  expect_right("dtype: fp16, block: [128x32, 128x64, 128x128, 64x128]",
               "\ncases: [{iterations: 1, warmup: 0, channels: 8, filters: 40, height: 9, width: "
               "8, padding: 1, upsample: yes}]",
               4);
}

TEST_P(Workloads, PatchesAreRightAtEveryEdgeOrDeclined) {
  const nlohmann::json results = race(R"(workload: conv2d
variants: [{name: optimized, matrix: {block: [256x32, 256x64, 256x128]}}]
defaults: {iterations: 1, warmup: 0, calls_per_sample: 1, dtype: fp16, bias: yes}
cases:
- {channels: 72, filters: 40, height: 17, width: 3, padding: 1, residual: yes, relu: yes}
- {channels: 3, filters: 136, height: 2, width: 17, padding: 1, dtype: bf16}
- {channels: 40, filters: 8, height: 3, width: 18, padding: 1, upsample: yes, batch_size: 2}
- {channels: 72, filters: 16, height: 19, width: 15, filter: 1}
- {name: strided, channels: 8, filters: 8, height: 9, width: 9, padding: 1, stride: 2}
)")["results"];
  ASSERT_EQ(results.size(), 15);
  // Only some real GPUs have the matrix instructions.
  const bool has_patches = is_real() ? results[0]["status"] != "skipped" : GetParam() != "wave64";
  for (const nlohmann::json& result : results) {
    EXPECT_EQ(result["status"], has_patches && result["case"] != "strided" ? "ok" : "skipped")
        << result["variant"] << result["case"] << result["message"];
  }
}

TEST_P(Workloads, ResizeGradientsMatchPyTorchs) {
  expect_golden_gradients([&](const std::vector<std::string>& words) { return decodebench(words); },
                          scratch_ / "out.safetensors", "hip",
                          {"float_indexing", "int_indexing", "separable"});
}

INSTANTIATE_TEST_SUITE_P(Hip, Workloads,
                         testing::Values("gfx11", "gfx12", "cdna2", "cdna3", "sm90", "wave64",
                                         "gpu"),
                         name_of_gpu);

}  // namespace
}  // namespace decodebench::test
