// The Python package, through the pytest files in tests/python/package.
#include <fmt/core.h>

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
  env_["PYTHONPATH"] = build_file("lib/decodebench/python");
  const Ran ran = shell("\"$DECODEBENCH_PYTHON\" -m pytest --quiet --basetemp=tmp " +
                        shell_word(source_file("tests/python/package/test_" + GetParam() + ".py")));
  EXPECT_EQ(ran.code, 0) << ran.out << ran.err;
}

INSTANTIATE_TEST_SUITE_P(Python, PythonPackage,
                         testing::Values("acceleration", "comfyui", "decoder", "families", "gpu",
                                         "racing"));

class FullWheel : public ShellTest {};

TEST_F(FullWheel, WorksInAFreshEnvironmentWithoutTheSystemsLibraries) {
  env_["SOURCE"] = source_file("");
  const Ran installed = shell(R"(
    "$SOURCE/scripts/make-wheel.sh" "$SOURCE/build/wheel" wheels
    /usr/bin/python3 -m venv 'new env'
    'new env/bin/python' -m pip install --quiet wheels/*manylinux*.whl
    cp "$SOURCE"/tests/golden/kl4.* .)");
  ASSERT_EQ(installed.code, 0) << installed.out << installed.err;
  EXPECT_EQ(foreign_libraries("new env"), "");
  const Ran used = shell(R"(
    unset DECODEBENCH_PYTHON
    test -f 'new env'/lib/*/site-packages/decodebench/py.typed
    'new env/bin/decodebench' run demo --filter 128x128 --set iterations=1 -o demo.png
    'new env/bin/python' -c '
import decodebench, decodebench.vae, numpy, safetensors.numpy
known = safetensors.numpy.load_file("kl4.answers.safetensors")
picture = decodebench.vae.Decoder("kl4.diffusers.safetensors").decode(known["latent"])
print(numpy.allclose(picture, known["untiled"], atol=1e-3))
print(decodebench.race({"old": abs, "new": numpy.abs}, picture, iterations=1).statuses)')");
  EXPECT_EQ(used.out, "True\n{'old': 'ok', 'new': 'ok'}\n") << used.err;
  if (lacks_lavapipe()) return;
  use_lavapipe(env_);
  const Ran on_vulkan =
      shell("'new env/bin/decodebench' exec resize_grad separable --set=device=vulkan");
  EXPECT_EQ(on_vulkan.code, 0) << on_vulkan.err;
}

}  // namespace
}  // namespace decodebench::test
