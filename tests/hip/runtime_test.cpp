// How the hip plugins find AMD's runtime, and how a build for both vendors chooses between them.
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "tests/hip/on_gpu.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

class HipRuntime : public ProgramTest {
 protected:
  nlohmann::json hip_device() {
    return row(decodebench({"plugins", "--format=json"}).json()["devices"], {{"name", "hip"}});
  }
};

class AmdRuntime : public HipRuntime {
 protected:
  void SetUp() override {
    if (std::string(DECODEBENCH_GPU_PLATFORMS).find("amd") == std::string::npos)
      GTEST_SKIP() << "this machine has no compiler for amd GPUs";
    if (std::string(DECODEBENCH_GPU_PLATFORM) != "amd")
      env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/amd");
  }

  /// Copies the stand-in for the runtime to this place in the scratch folder, and returns its path.
  std::string runtime_at(const std::string& name) {
    const std::filesystem::path file = scratch_ / name;
    std::filesystem::create_directories(file.parent_path());
    std::filesystem::copy(build_file("tests/hip/stand-in/libstand_in_runtime.so"), file);
    return file;
  }
};

TEST_F(AmdRuntime, TheKernelsAreRegisteredWithARuntimeThatIsFoundLater) {
  env_["DECODEBENCH_HIP_RUNTIME"] = runtime_at("a folder/libamdhip64.so");
  env_["STAND_IN_LAUNCHES"] = scratch_ / "launches";
  const Ran ran = decodebench({"exec", "resize_grad", "separable", "--set=device=hip"});
  // The stand-in takes the launches, and computes nothing.
  EXPECT_THAT(ran.err, testing::HasSubstr("values were not written"));
  EXPECT_THAT(read_file(scratch_ / "launches"), testing::ContainsRegex("[1-9][0-9]+ blocks"));
}

TEST_F(AmdRuntime, ALoadedOneComesBeforeANamedOneAndThatBeforeTheSystems) {
  env_["DECODEBENCH_FALLBACK_HIP_RUNTIME"] = runtime_at("fallback/libamdhip64.so");
  env_["ROCM_PATH"] = scratch_ / "system";
  runtime_at("system/lib/libamdhip64.so.6");
  EXPECT_THAT(hip_device().dump(), testing::HasSubstr("system/lib/libamdhip64.so.6"));
  env_["DECODEBENCH_HIP_RUNTIME"] = runtime_at("named/libamdhip64.so");
  EXPECT_THAT(hip_device().dump(), testing::HasSubstr("named/libamdhip64.so"));
  env_["LD_PRELOAD"] = runtime_at("loaded/libamdhip64.so.7");
  EXPECT_THAT(hip_device().dump(), testing::HasSubstr("loaded/libamdhip64.so.7"));
}

TEST_F(AmdRuntime, AFileThatIsNoRuntimeIsNamed) {
  env_["DECODEBENCH_HIP_RUNTIME"] = scratch_ / "absent.so";
  EXPECT_THAT(hip_device()["reason"].dump(), testing::HasSubstr("absent.so: cannot open"));
  env_["DECODEBENCH_HIP_RUNTIME"] = "libm.so.6";
  EXPECT_THAT(hip_device()["reason"].dump(), testing::HasSubstr("libm.so.6 lacks"));
}

TEST_F(HipRuntime, ABuildForBothVendorsLoadsTheOneThatIsNamed) {
  namespace fs = std::filesystem;
  fs::create_directories(scratch_ / "both/nvidia");
  fs::copy(build_file("tests/hip/switch/libswitch_alone.so"), scratch_ / "both/libhip.so");
  fs::create_directory_symlink(build_file("tests/hip/gfx11"), scratch_ / "both/amd");
  // Any other plugin shows that the other folder was taken.
  fs::copy(build_file("tests/fixtures/libtoy.so"), scratch_ / "both/nvidia/libhip.so");
  env_["DECODEBENCH_PLUGIN_PATH"] = scratch_ / "both";
  env_["DECODEBENCH_GPU"] = "amd";
  EXPECT_THAT(decodebench({"plugins"}).out, testing::HasSubstr("An emulator of a GPU"));
  env_["DECODEBENCH_GPU"] = "nvidia";
  EXPECT_THAT(
      decodebench({"plugins"}).out,
      testing::AllOf(testing::HasSubstr("toy"), testing::Not(testing::HasSubstr("An emulator"))));
  env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/gfx11");
  env_["DECODEBENCH_GPU"] = "intel";
  EXPECT_THAT(hip_device()["reason"].dump(), testing::HasSubstr("must be amd or nvidia"));
}

TEST_F(HipRuntime, AutoPassesOverACardThatTheBuildHasNoCodeFor) {
  env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/gfx11");
  const std::vector<std::string> words{"run", source_file("configs/demo.yaml"), "--dry-run"};
  EXPECT_THAT(decodebench(words).out, testing::HasSubstr("on hip"));
  env_["HIP_EMULATOR_TARGET"] = "gfx1030";
  EXPECT_THAT(decodebench(words).out,
              testing::HasSubstr("chose the CPU: hip is unavailable (this GPU is a gfx1030"));
}

using FullPipBuild = ShellTest;

TEST_F(FullPipBuild, TakesEveryGpuToolchainThatCanCompileAKernel) {
  if (std::string(DECODEBENCH_GPU_PLATFORMS) != "amd nvidia")
    GTEST_SKIP() << "this machine lacks a compiler for AMD's or NVIDIA's GPUs";
  const auto configure = [&](const std::string& options) {
    return shell(std::string(DECODEBENCH_CMAKE) + " -S " + shell_quote(source_file("")) +
                 " -B build -DSKBUILD=2 -DBUILD_TESTING=OFF -DDECODEBENCH_VULKAN=off " + options);
  };
  EXPECT_THAT(configure("").out, testing::HasSubstr("building for 'both'"));
  const Ran broken = configure("-DDECODEBENCH_CUDA_FLAGS=-ccbin=/no/such/compiler");
  EXPECT_EQ(broken.code, 0) << broken.err;
  EXPECT_THAT(broken.out, testing::HasSubstr("building for 'amd'"));
}

}  // namespace
}  // namespace decodebench::test
