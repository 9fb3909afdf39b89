// `doctor --gpu`, on an emulator.
#include "core/base/files.hpp"
#include "tests/hip/on_gpu.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class GpuDoctor : public ProgramTest {
 protected:
  GpuDoctor() { env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/gfx11"); }

  static std::vector<std::string> doctor(const std::vector<std::string>& more) {
    std::vector<std::string> words{"doctor",
                                   "--gpu",
                                   "--set=model=taesd",
                                   "--set=height=8",
                                   "--set=width=8",
                                   "--set=iterations=1",
                                   "--set=warmup=0",
                                   "--set=replicates=1"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
};

TEST_F(GpuDoctor, ChecksAnswersAndRacesFromAnInstalledPrefix) {
  program_ = DECODEBENCH_CMAKE;
  ASSERT_EQ(decodebench({"--install", DECODEBENCH_BUILD, "--prefix", scratch_ / "a prefix"}).code,
            0);
  program_ = scratch_ / "a prefix/bin/decodebench";
  scratch_.write("gpu-report-1.json", "an earlier one");
  const Ran ran = decodebench(doctor({"--format=json"}));
  EXPECT_EQ(ran.code, 0) << ran.out << ran.err;
  EXPECT_EQ(read_file(scratch_ / "gpu-report-1.json"), "an earlier one");
  EXPECT_EQ(read_file(scratch_ / "gpu-report-2.json"), ran.out);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "decodebench.db"));
  const json hip = row(ran.json()["devices"], {{"name", "hip"}});
  ASSERT_EQ(hip["steps"].size(), 9);
  // No PyTorch can use the emulator.
  for (const json& step : hip["steps"])
    EXPECT_EQ(step["outcome"], step == hip["steps"][8] ? "skipped" : "passed") << step;
  EXPECT_THAT(hip["steps"][8]["detail"].dump(), HasSubstr("pytorch: "));
  EXPECT_THAT(ran.json()["line_to_post"].get<std::string>(),
              testing::EndsWith("TFLOP/s; PyTorch was not timed"));
  EXPECT_EQ(hip["race"]["results"].size(), 6);
  EXPECT_EQ(row(ran.json()["devices"], {{"name", "vulkan"}})["available"], false);

  // Another picture in the answer's place.
  const std::filesystem::path file =
      scratch_ / "a prefix/share/decodebench/golden/kl16.answers.safetensors";
  tensorfile::FloatTensor answer = read_tensor(file, "untiled");
  std::ranges::reverse(answer.values);
  write_file(file, file_of({read_tensor(file, "latent"), answer}));
  const auto process = start(doctor({"-o", "wrong.txt"}));
  ASSERT_TRUE(eventually([&] {
    return std::filesystem::exists(scratch_ / "wrong.txt") &&
           read_file(scratch_ / "wrong.txt").find("FAILED") != std::string::npos;
  }));
  process->signal(SIGINT);
  EXPECT_EQ(wait(*process).code, 130);
  EXPECT_THAT(read_file(scratch_ / "wrong.txt"),
              testing::ContainsRegex("FAILED +optimized decodes kl16 in fp32 +error 1"));
}

using FullGpuDoctor = GpuDoctor;

TEST_F(FullGpuDoctor, EndsWithALineThatHasTheCardBothTimesAndTheRate) {
  // Our own decoder stands in for PyTorch, through the doctor's own campaign.
  program_ = DECODEBENCH_CMAKE;
  ASSERT_EQ(decodebench({"--install", DECODEBENCH_BUILD, "--prefix", scratch_ / "prefix"}).code, 0);
  program_ = scratch_ / "prefix/bin/decodebench";
  const std::filesystem::path file =
      scratch_ / "prefix/share/decodebench/configs/gpu-check-pytorch.yaml";
  std::string campaign = read_file(file);
  const std::string options = "options: {dtype: bf16, search: false}";
  write_file(file, campaign.replace(campaign.find(options), options.size(), "use: original"));
  const Ran ran = decodebench(doctor({}));
  EXPECT_EQ(ran.code, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex(
                           "passed +the race against PyTorch.*\nAn emulator of a GPU on hip, taesd "
                           "8x8 in bf16: decodebench [0-9.]+ [0-9.]+ m?s, [0-9.]*[1-9][-0-9.e]* "
                           "TFLOP/s; PyTorch [0-9.]+ m?s\n$"));
}

TEST_F(GpuDoctor, StopsWhenItsTimeIsUpAndSaysWhatIsLeft) {
  // The emulator would take hours over the usual race.
  const Ran ran = decodebench({"doctor", "--gpu", "--time=2s"});
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, testing::ContainsRegex("unfinished +the race"));
}

TEST_F(GpuDoctor, DoesNotPassACardThatTheBuildLacks) {
  env_["HIP_EMULATOR_TARGET"] = "gfx1030";
  const Ran ran = decodebench(doctor({}));
  EXPECT_EQ(ran.code, 1) << ran.out;
  EXPECT_THAT(ran.out, HasSubstr("this GPU is a gfx1030"));
}

TEST_F(GpuDoctor, SaysWhyThereIsNothingToCheck) {
  env_["DECODEBENCH_PLUGIN_PATH"] = "";
  env_["CUDA_VISIBLE_DEVICES"] = env_["HIP_VISIBLE_DEVICES"] = "-1";
  const Ran ran = decodebench({"doctor", "--gpu"});
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, testing::StartsWith("No GPU can be used here"));
  EXPECT_THAT(ran.out, HasSubstr("Device vulkan is unavailable: no "));
}

TEST_F(GpuDoctor, RefusesABadFlagBeforeAnythingRuns) {
  for (const auto& [flag, message] : Texts{{"--device=hpi", "no plugin offers the device 'hpi'"},
                                           {"--set=hieght=8", "did you mean 'height'"},
                                           {"--time=soon", "give a time"}}) {
    const Ran ran = decodebench({"doctor", "--gpu", flag});
    EXPECT_EQ(ran.code, 2);
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
  EXPECT_THAT(decodebench({"doctor", "--device=hip"}).err, HasSubstr("--device needs --gpu"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "gpu-report-1.txt"));
}

}  // namespace
}  // namespace decodebench::test
