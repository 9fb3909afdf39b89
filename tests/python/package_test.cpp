// Runs the Python package's tests, which are the pytest files in tests/python/package.
#include "core/base/text.hpp"
#include "tests/support/lavapipe.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

class PythonPackage : public ShellTest, public testing::WithParamInterface<std::string> {};

TEST_P(PythonPackage, PassesItsTests) {
  if (!use_torch() && std::getenv("CI") == nullptr)
    GTEST_SKIP() << "./dev setup-torch installs PyTorch, diffusers and pytest";
  if (GetParam() == "gpu") {
    if (lacks_lavapipe()) GTEST_SKIP() << "./dev setup-tests installs lavapipe";
    use_lavapipe(env_);
    env_["VULKAN_STAND_IN"] = build_file("tests/vulkan/stand-in");
  }
  // `./dev test --wheel` names an environment in which it has installed the wheel.
  const char* installed = std::getenv("DECODEBENCH_TEST_INSTALLED");
  if (GetParam() == "hip") {
    env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/gfx11");
    if (installed != nullptr || std::string(DECODEBENCH_GPU_PLATFORM) == "amd") {
      env_["AMD_PLUGINS"] = "";  // They are the bundled ones.
    } else if (std::filesystem::exists(build_file("tests/hip/amd"))) {
      env_["AMD_PLUGINS"] = build_file("tests/hip/amd");
    }
  }
  const std::string home = installed != nullptr ? installed : build_file("lib/decodebench/python");
  if (installed != nullptr) env_["DECODEBENCH_PYTHON"] = home + "/bin/python";
  env_["PYTHONPATH"] = installed != nullptr ? "" : home;
  EXPECT_THAT(
      shell("\"$DECODEBENCH_PYTHON\" -c 'import decodebench; print(decodebench.__file__)'").out,
      testing::StartsWith(std::filesystem::path(home).string()));

  const Ran ran =
      shell("\"$DECODEBENCH_PYTHON\" -m pytest --quiet -rfEs --basetemp=tmp " +
            shell_quote(source_file("tests/python/package/test_" + GetParam() + ".py")));
  ASSERT_EQ(ran.code, 0) << ran.out << ran.err;
  if (const std::size_t skips = ran.out.find("SKIPPED ["); skips != std::string::npos)
    GTEST_SKIP() << "pytest skipped a part, and passed the rest:\n" << trim(ran.out.substr(skips));
}

INSTANTIATE_TEST_SUITE_P(Python, PythonPackage,
                         testing::Values("abi", "acceleration", "choice", "comfyui", "decoder",
                                         "direct_calls", "edits", "families", "gpu", "hard_inputs",
                                         "hip", "module_state", "modules", "racing"));

}  // namespace
}  // namespace decodebench::test
