// The `hip` device.
#include <unistd.h>

#include "devices/memory_account.hpp"
#include "tests/hip/on_gpu.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Device : public OnGpu {
 protected:
  /// The results of a variant with this fault, and of one without.
  json race_fault(const std::string& fault, const std::string& settings = "") {
    return race("workload: toy\nplugins: ['" + fixture("toy") +
                "']\n"
                "variants: [{name: faulty, use: odd, options: {fault: " +
                fault +
                "}}, odd]\n"
                "defaults: {iterations: 2, warmup: 0, calls_per_sample: 1, " +
                settings + "}")["results"];
  }
};

TEST_P(Device, CountsWorkOnAnyStream) {
  // The chain of 20 million dependent steps cannot take under 5 ms on anything.
  const json result = race_fault("other_stream")[0];
  EXPECT_EQ(result["status"], "ok") << result["message"];
  EXPECT_GT(result["min_s"], 0.005);
  EXPECT_GT(result["device_median_s"], 0.005);
}

TEST_P(Device, ChargesMemoryToTheVariantThatTookItEvenForAMoment) {
  const json results = race_fault("hoard", "cache: cold");
  const auto mebibytes = [&](std::size_t index, const char* field) {
    return results[index][field].get<double>() / (1U << 20U);
  };
  EXPECT_NEAR(mebibytes(0, "peak_bytes"), 128 + 64, 16);
  EXPECT_NEAR(mebibytes(0, "working_bytes"), 64, 16);
  EXPECT_LT(mebibytes(1, "peak_bytes"), 16);
}

TEST_P(Device, ARefusedLaunchIsAnErrorEvenIfTheNextOneWorks) {
  EXPECT_THAT(race_fault("empty")[0]["message"].dump(), HasSubstr("cannot launch a kernel"));
  // Only AMD refuses 2^32 threads in a row.
  if (is_real()) return;
  EXPECT_THAT(race_fault("wide")[0]["message"].dump(), HasSubstr("cannot launch a kernel"));
}

TEST_P(Device, ALackOfMemoryEndsThatWorkerOnly) {
  EXPECT_THAT(race_fault("score")[0]["message"].dump(), HasSubstr("the score is 1000"));
  const json greedy = race_fault("greedy");
  EXPECT_EQ(greedy[0]["status"], "out_of_memory");
  EXPECT_EQ(greedy[1]["status"], "ok");
}

TEST_P(Device, HasAnIdentityAndAMeasuredBandwidth) {
  const json device =
      row(decodebench({"doctor", "--format=json"}).json()["devices"], {{"name", "hip"}});
  for (const char* field : {"name", "architecture", "driver"})
    EXPECT_NE(device["identity"].at(field), "");
  for (const char* way : {"on_device", "to_device", "to_host"})
    EXPECT_GT(device["copy_bytes_per_s"][way], 0);
  EXPECT_THAT(decodebench({"exec", "vae_decode", "optimized", "--set=device=hip:999"}).err,
              HasSubstr("the last GPU here is hip:"));
}

INSTANTIATE_TEST_SUITE_P(Hip, Device, testing::Values("gfx11", "gpu"), name_of_gpu);

using WildWrite = Device;

TEST_P(WildWrite, EndsThatWorkerOnly) {
  if (is_real() && std::getenv("DECODEBENCH_TEST_GPU_FAULT") == nullptr)
    GTEST_SKIP() << "it can reset the GPU and end the desktop; set DECODEBENCH_TEST_GPU_FAULT=1";
  const json wild = race_fault("wild");
  EXPECT_THAT(wild[0]["status"].get<std::string>(), testing::AnyOf("error", "crashed"));
  EXPECT_EQ(wild[1]["status"], "ok");
}

INSTANTIATE_TEST_SUITE_P(Hip, WildWrite, testing::Values("gfx11", "gpu"), name_of_gpu);

using Posing = Device;

TEST_P(Posing, ACardThatTheBuildLacksIsNamed) {
  const auto message = [&](const char* target, std::vector<std::string> words) {
    env_["HIP_EMULATOR_TARGET"] = target;
    words.insert(words.begin(), {"exec", "--set=device=hip"});
    return decodebench(words).err;
  };
  const std::vector<std::string> decode{"vae_decode", "optimized", "--set=model=taesd",
                                        "--set=height=8", "--set=width=8"};
  EXPECT_THAT(message("gfx90a:sramecc+:xnack-", decode), testing::Not(HasSubstr("this GPU")));
  for (const auto& words : {decode, {"conv2d", "optimized"}, {"resize_grad", "separable"}}) {
    EXPECT_THAT(
        message("gfx1030", words),
        HasSubstr("this GPU is a gfx1030, and this build has code only for emulator,gfx90a"));
  }
}

TEST_P(Posing, AnIntegratedCardHasNoMoreMemoryThanTheHost) {
  env_["HIP_EMULATOR_INTEGRATED"] = "1";
  const json device =
      row(decodebench({"doctor", "--format=json"}).json()["devices"], {{"name", "hip"}});
  EXPECT_THAT(
      device.at("memory_bytes").get<double>(),
      testing::AllOf(testing::Gt(0), testing::Le(::sysconf(_SC_PHYS_PAGES) * ::getpagesize())));
}

INSTANTIATE_TEST_SUITE_P(Hip, Posing, testing::Values("gfx11"), name_of_gpu);

TEST(MemoryAccount, IgnoresWhatOtherWorkersTakeBetweenTurns) {
  std::int64_t free = 1000;
  gpu::MemoryAccount account([&] { return std::optional(free); });
  free -= 100;
  account.end_turn();
  free -= 500;
  account.begin_turn();
  free += 30;
  EXPECT_EQ(account.read().used, 70);
  EXPECT_EQ(account.read().peak, 100);
}

class WithoutGpu : public ProgramTest, public testing::WithParamInterface<std::string> {};

TEST_P(WithoutGpu, ThePluginSaysWhyAndAutoFallsToTheCpu) {
  const std::string& platform = GetParam();
  if (std::string(DECODEBENCH_GPU_PLATFORMS).find(platform) == std::string::npos) {
    GTEST_SKIP() << "this machine has no compiler for " << platform << " GPUs";
  }
  env_["CUDA_VISIBLE_DEVICES"] = env_["HIP_VISIBLE_DEVICES"] = "-1";
  if (platform != DECODEBENCH_GPU_PLATFORM)
    env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/" + platform);
  const json listing = decodebench({"plugins", "--format=json"}).json();
  for (const json& rejected : listing["rejected"]) {
    EXPECT_THAT(rejected["path"].get<std::string>(), testing::EndsWith(".py")) << rejected;
  }
  EXPECT_THAT(row(listing["devices"], {{"name", "hip"}})["reason"].dump(),
              HasSubstr("finds no GPU"));
  const std::string demo = source_file("configs/demo.yaml");
  EXPECT_THAT(decodebench({"run", demo, "--dry-run"}).out,
              HasSubstr("Device auto chose the CPU: hip is unavailable"));
  const Ran refused = decodebench({"run", demo, "--set=device=hip"});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.err, HasSubstr("device 'hip' is unavailable"));
}

INSTANTIATE_TEST_SUITE_P(Hip, WithoutGpu, testing::Values("amd", "nvidia"), name_of_gpu);

}  // namespace
}  // namespace decodebench::test
