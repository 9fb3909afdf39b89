// The `vulkan` device.
#include <fstream>
#include <iterator>
#include <set>

#include "tests/vulkan/on_vulkan.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class VulkanDevice : public OnLavapipe {
 protected:
  /// The results of a variant with this fault, and of one without.
  json race_fault(const std::string& fault, const std::string& settings = "") {
    return race("workload: calibration\nplugins: ['" + build_file("tests/vulkan/libodd_vulkan.so") +
                "']\nvariants: [{name: faulty, use: odd, options: {fault: " + fault +
                "}}, odd]\ndefaults: {sweep: vector, size: 64, iterations: 1, warmup: 0, "
                "calls_per_sample: 1, " +
                settings + "}")["results"];
  }

  std::string plan_of(const std::string& variants) {
    scratch_.write("c.yaml", "workload: conv2d\nvariants: " + variants);
    const Ran ran = decodebench({"run", "c.yaml", "--dry-run"});
    return ran.out + ran.err;
  }

  static double mebibytes(const json& bytes) { return bytes.get<double>() / (1U << 20U); }
};

TEST_F(VulkanDevice, ThatIsSoftwareIsNeverChosenAndItsReportsSaySo) {
  EXPECT_THAT(plan_of("[optimized]"), testing::ContainsRegex("vulkan.has.only.a.software.driver"));
  race_fault("none");
  race_fault("none");
  for (const char* format : {"text", "markdown", "html", "json"})
    EXPECT_THAT(decodebench({"report", "--format", format}).out, HasSubstr("no GPU")) << format;
  EXPECT_THAT(decodebench({"compare", "1", "2"}).out, HasSubstr("no GPU"));
  EXPECT_THAT(decodebench({"report"}).out, HasSubstr("validation"));
}

TEST_F(VulkanDevice, NumbersDiscreteGpusFirstAndSoftwareLast) {
  pose("gpus");
  EXPECT_THAT(decodebench({"exec", "conv2d", "optimized", "--set=device=vulkan:3"}).err,
              HasSubstr("vulkan:0 is Posed discrete, vulkan:1 is Posed integrated, vulkan:2 is "
                        "Posed software"));
  EXPECT_EQ(race_fault("none", "device: 'vulkan:1'")[0]["device_identity"]["name"],
            "Posed integrated");
}

TEST_F(VulkanDevice, IsChosenOnlyIfItHasTheOptionsThatAreGiven) {
  pose("gpus");
  env_["CUDA_VISIBLE_DEVICES"] = env_["HIP_VISIBLE_DEVICES"] = "-1";
  EXPECT_THAT(plan_of("[optimized]"), testing::AllOf(HasSubstr("vulkan"), Not(HasSubstr("chose"))));
  EXPECT_THAT(plan_of("[{name: optimized, options: {algorithm: winograd}}]"),
              testing::ContainsRegex("chose the CPU.*other.options.on.vulkan"));
  EXPECT_THAT(plan_of("[{name: optimized, options: {blok: 64x64}}]"), HasSubstr("'block'"));
}

TEST_F(VulkanDevice, ReadsTimestampsByTheirPeriodAndValidBits) {
  const json own = race_fault("none")[0];
  EXPECT_GT(own["device_median_s"], 0);
  EXPECT_LE(own["device_median_s"], own["median_s"]);
  pose("clock");
  EXPECT_NEAR(race_fault("none")[0]["device_median_s"].get<double>(), 12 * 52e-9, 1e-12);
}

TEST_F(VulkanDevice, TakesAComputeQueueAndThatQueuesTimestamps) {
  const auto time_on_family = [&](const std::string& poses, int family) {
    pose(poses);
    env_["VULKAN_FAMILIES"] = scratch_ / poses;
    const json result = race_fault("none")[0];
    EXPECT_EQ(result["status"], "ok") << result["message"];
    std::ifstream used(scratch_ / poses);
    EXPECT_THAT(std::set<int>(std::istream_iterator<int>(used), {}), testing::ElementsAre(family));
    return result["device_median_s"].get<double>();
  };
  EXPECT_NEAR(time_on_family("queues clock", 3), 12 * 52e-9, 1e-12);
  // The posed timestamps are 12 ticks apart, so a longer time is from the host's clock.
  EXPECT_GT(time_on_family("queues clock untimed", 2), 13 * 52e-9);
}

TEST_F(VulkanDevice, CutsLongWorkIntoShortSubmissionsAndRunsEachGroupOnce) {
  pose("");
  env_["VULKAN_TRACE"] = scratch_ / "trace";
  const json result = race_fault("long")[0];
  EXPECT_EQ(result["status"], "ok") << result["message"];
  std::ifstream trace(scratch_ / "trace");
  const std::vector<int> groups(std::istream_iterator<int>(trace), {});
  // 200,000 groups were said to take 10 s, and a submission may take a quarter of a second.
  EXPECT_EQ(std::ranges::max(groups), 5000);
}

TEST_F(VulkanDevice, ChargesMemoryThatWasTakenEvenForAMoment) {
  const json results = race_fault("hoard", "cache: cold");
  EXPECT_NEAR(mebibytes(results[0]["peak_bytes"]), 64, 4);
  EXPECT_LT(mebibytes(results[1]["peak_bytes"]), 4);
}

TEST_F(VulkanDevice, ThatIsAGpuTakesItsMemoryFromTheDriver) {
  pose("gpus");
  EXPECT_EQ(mebibytes(race_fault("none")[0]["peak_bytes"]), 100);
}

TEST_F(VulkanDevice, ThatIsLostEndsTheVariantWithAnError) {
  pose("lost");
  const json result = race_fault("none")[0];
  EXPECT_EQ(result["status"], "error");
  EXPECT_THAT(result["message"].dump(), HasSubstr("the device was lost"));
}

TEST_F(VulkanDevice, EndsOnlyTheVariantThatMisusesIt) {
  for (const auto& [fault, status, reason] : {std::tuple{"hazard", "error", "WRITE_AFTER_WRITE"},
                                              {"greedy", "out_of_memory", "at most"},
                                              {"stray", "error", "no buffer on the GPU holds"}}) {
    const json results = race_fault(fault);
    EXPECT_EQ(results[0]["status"], status);
    EXPECT_THAT(results[0]["message"].dump(), HasSubstr(reason));
    EXPECT_EQ(results[1]["status"], "ok") << results[1]["message"];
  }
}

TEST_F(VulkanDevice, SaysWhatAMachineWithoutVulkanLacks) {
  const auto reason = [&] {
    const json listing = decodebench({"plugins", "--format=json"}).json();
    EXPECT_THAT(listing["rejected"].dump(), testing::Not(HasSubstr("vulkan.so")));
    return row(listing["devices"], {{"name", "vulkan"}})["reason"].dump();
  };
  env_["VK_LAYER_PATH"] = scratch_.path();
  EXPECT_THAT(reason(), HasSubstr("validation layer does not load"));
  env_.erase("DECODEBENCH_VULKAN_VALIDATE");
  env_["VK_DRIVER_FILES"] = scratch_ / "none.json";
  EXPECT_THAT(reason(), HasSubstr("no Vulkan driver"));
  scratch_.write("libvulkan.so.1", "");
  env_["LD_LIBRARY_PATH"] = scratch_.path();
  EXPECT_THAT(reason(), HasSubstr("libvulkan.so.1, is not installed"));
}

}  // namespace
}  // namespace decodebench::test
