// conv2d and resize_grad on the CPU, and the decoder's tuning through the first.
#include "tests/kernels/workloads.hpp"

// clang-format off
#include "kernels/cpu/targets.hpp"
#include <hwy/targets.h>
// clang-format on

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Workloads : public ProgramTest {
 protected:
  Ran run(const std::string& text, const char* flag = "--quiet") {
    scratch_.write("c.yaml", "workload: conv2d\ndevice: cpu\n" + text);
    return decodebench({"run", "c.yaml", "--format=json", flag});
  }
  Ran plan(const std::string& item) {
    return run("variants: [optimized]\ncases: [" + item + "]", "--dry-run");
  }
};

TEST_F(Workloads, ResizeGradientsMatchPyTorchs) {
  expect_golden_gradients([&](const std::vector<std::string>& words) { return decodebench(words); },
                          scratch_ / "out.safetensors", "cpu",
                          {"reference", "float_indexing", "int_indexing", "separable"});
}

TEST_F(Workloads, EveryVariantPassesTheCheck) {
  for (const std::string name : {"conv2d_cpu", "resize_grad"}) {
    const Ran ran =
        decodebench({"check", build_file("lib/decodebench/plugins/lib" + name + ".so")});
    EXPECT_EQ(ran.code, 0) << ran.out;
  }
}

TEST_F(Workloads, ConvolutionsAreRightInEveryTypeThatTheProcessorHasAndExactInInt8) {
  for (const char* isa : {"ALL", "AVX2"}) {
    env_["DNNL_MAX_CPU_ISA"] = isa;
    const json results =
        run(std::string(
                "variants: [{name: optimized, matrix: {dtype: [fp32, fp16, bf16, int8]}}]") +
            awkward_convolutions)
            .json()["results"];
    ASSERT_EQ(results.size(), 12);
    for (const json& result : results) {
      const std::string dtype = result["options"]["dtype"];
      if (dtype == "fp16" ||
          (dtype == "bf16" && (result["status"] == "skipped" || isa == std::string("AVX2")))) {
        EXPECT_EQ(result["message"], "there are no " + dtype + " products on this CPU");
        continue;
      }
      EXPECT_EQ(result["status"], "ok") << result["message"];
      EXPECT_EQ(result["tolerance"], dtype == "int8" ? 0 : 1e-4);
    }
  }
}

TEST_F(Workloads, AnUpsampleIsRightByEitherAlgorithm) {
  const Ran ran =
      run("variants: [{name: optimized, matrix: {algorithm: [direct, winograd]}}]\n"
          "cases: [{iterations: 1, channels: 16, filters: 24, height: 5, width: 7, padding: 1, "
          "upsample: yes, bias: yes, relu: yes}]");
  EXPECT_EQ(ran.json()["results"][0]["status"], "ok");
  EXPECT_EQ(ran.code, 0) << ran.out;
}

TEST_F(Workloads, WinogradKeepsToATighterTolerance) {
  if (hwy::SupportedAndGeneratedTargets().size() == 1)
    GTEST_SKIP() << "the Winograd kernel takes AVX2 or NEON";
  const auto error_with = [&](const std::string& setting) {
    const Ran ran = run(
        "variants: [optimized]\ncases: [{iterations: 1, channels: 272, filters: 256, height: 64, "
        "width: 64, padding: 1" +
        setting + "}]");
    EXPECT_EQ(ran.code, 0) << ran.out;
    return ran.json()["results"][0]["error"].get<double>();
  };
  EXPECT_GT(error_with(""), 5e-6);
  EXPECT_LT(error_with(", tolerance: 5e-6"), 5e-6);
}

TEST_F(Workloads, CommandLinesGiveTheSameCasesAsParameters) {
  scratch_.write(
      "convs.txt",
      "./bin/ckProfiler grouped_conv_fwd 3 1 0 1 0 0 1 2 2 4 8 3 3 5 14 15 2 1 1 2 1 2 1 2\n"
      "grouped_conv_fwd 3 1 1 0 0 1 2 2 4 8 3 3 5 14 15 2 1 1 2 1 2 1 2\n"
      "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convint8 -n 4 -c 6 -H 14 -W 15 "
      "-k 16 -y 3 --fil_w 5 "
      "-p 1 -q 2 -u 2 -v 1 -l 1 -j 2 -m conv -g 2 -F 1 -t 1\n");
  const json cases = plan("{matrix: {command: {file: convs.txt}}}").json()["cases"];
  ASSERT_EQ(cases.size(), 3);
  const json same = plan(
                        "{batch_size: 4, groups: 2, channels: 6, filters: 16, height: 14, width: "
                        "15, filter: 3x5, stride: 2x1, "
                        "dilation: 1x2, padding: 1x2}")
                        .json()["cases"][0];
  EXPECT_EQ(same["flop"], 2 * 4 * 16 * 7 * 11 * 3 * 15);
  for (const json& item : cases) {
    EXPECT_EQ(item["flop"], same["flop"]) << item["name"];
    EXPECT_EQ(item["parameters"]["dtype"], "int8");
  }
  EXPECT_EQ(
      run("variants: [optimized]\ncases: [{iterations: 1, matrix: {command: {file: convs.txt}}}]")
          .json()["results"][2]["precision"],
      "int8");
}

TEST_F(Workloads, BadConvolutionsAreRefusedAndOtherOperationsSkipped) {
  EXPECT_THAT(plan("{groups: 5}").err, HasSubstr("must divide both"));
  EXPECT_THAT(plan("{filter: 3y3}").err, HasSubstr("ROWSxCOLUMNS"));
  EXPECT_THAT(plan("{stride: 1x1x1}").err, HasSubstr("ROWSxCOLUMNS"));
  EXPECT_THAT(plan("{height: 4, dilation: 2}").err, HasSubstr("spans 5 pixels"));
  EXPECT_THAT(plan("{command: grouped_conv_fwd 1 1 0}").err, HasSubstr("takes 23 or 24 numbers"));
  EXPECT_THAT(plan("{command: MIOpenDriver conv -n 0}").err, HasSubstr("batch_size 0"));
  EXPECT_THAT(plan("{command: MIOpenDriver conv -n 1, height: 8}").err,
              HasSubstr("the command sets height"));
  EXPECT_THAT(run("variants: [optimized]\ncases: [{command: MIOpenDriver convfp16 -F 2}]")
                  .json()["results"][0]["message"]
                  .dump(),
              HasSubstr("backward"));
}

TEST_F(Workloads, TheShippedCampaignsRun) {
  const auto shipped = [&](const char* name) {
    const Ran ran = decodebench({"run", name, "--set=iterations=1", "--format=json"});
    EXPECT_EQ(ran.code, 0) << ran.err;
    return ran.json();
  };
  const json resnet = shipped("resnet18");
  EXPECT_EQ(resnet["results"][0]["flop"], 237633536);
  double layers = 0;
  for (const json& result : resnet["results"]) layers += result["case_weight"].get<double>() / 2;
  EXPECT_EQ(layers, 20);
  EXPECT_EQ(shipped("int8-vs-fp32")["comparisons"].size(), 7);
  const json resize = shipped("resize");
  EXPECT_THAT(resize["results"][1]["message"].dump(), HasSubstr("plans exactly as"));
  EXPECT_EQ(resize["results"][5]["calls_per_sample"], 10);
  const json overall = row(resize["overall"], {{"variant", "separable"}});
  EXPECT_EQ(overall["cases_compared"], 1);  // the run stage, and not the plan
  EXPECT_DOUBLE_EQ(overall["speedup"], resize["comparisons"].back()["speedup"]);
}

TEST_F(Workloads, TheDecoderSplitsIntoItsDistinctConvolutionsByWeight) {
  scratch_.write("c.yaml",
                 "workload: vae_decode\ndevice: cpu\nvariants: [original, optimized]\ncases: "
                 "[{model: taesd, height: 32, width: 32}]");
  const Ran ran =
      decodebench({"tune", "c.yaml", "--trials=9", "--trial-time=1ms", "--format=json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  const json results = ran.json()["results"];
  EXPECT_EQ(results.size(), 2 * 9);
  const json task = row(results, {{"case", "conv3x3_64to64_at_16x16"}, {"variant", "default"}});
  EXPECT_EQ(task["case_weight"], 9);
  EXPECT_EQ(task["status"], "ok");
}

}  // namespace
}  // namespace decodebench::test
