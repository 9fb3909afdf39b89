// The wheel that `./dev test-full` has made, in a fresh environment of each kind of Python.
#include "tests/support/lavapipe.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

/// The parameter is "debian", or a version of conda-forge's Python.
class Wheel : public ShellTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    env_["SOURCE"] = source_file("");
    env_["VERSION"] = GetParam();
    const Ran installed = shell(R"(
      if [ "$VERSION" = debian ]; then
        /usr/bin/python3 -m venv 'new env'
      else
        "$SOURCE/build/python-tools/bin/python" "$SOURCE/scripts/conda_forge.py" conda "python=$VERSION"
        conda/bin/python -m venv 'new env'
      fi
      'new env/bin/python' -m pip install --quiet "$SOURCE"/build/packages/*manylinux_2_28*.whl
      cp "$SOURCE"/tests/golden/kl4.* .)");
    ASSERT_EQ(installed.code, 0) << installed.out << installed.err;
    env_["DECODEBENCH_PYTHON"] = scratch_ / "new env/bin/python";
  }
};

TEST_P(Wheel, RacesDrawsAndDecodesWithoutTheSystemsLibraries) {
  EXPECT_EQ(foreign_libraries("new env"), "");
  const Ran used = shell(R"(
    unset DECODEBENCH_PYTHON
    test -f 'new env'/lib/*/site-packages/decodebench/py.typed
    'new env/bin/decodebench' run demo -q --filter 128x128 --set iterations=1 -o demo.png
    'new env/bin/python' -c '
import decodebench, decodebench.vae, numpy, safetensors.numpy
known = safetensors.numpy.load_file("kl4.answers.safetensors")
for weights in "kl4.diffusers.safetensors", safetensors.numpy.load_file("kl4.diffusers.safetensors"):
    picture = decodebench.vae.Decoder(weights).decode(known["latent"])
    print(numpy.allclose(picture, known["untiled"], atol=1e-3))
print(decodebench.race({"old": abs, "new": numpy.abs}, picture, iterations=1).statuses)')");
  EXPECT_EQ(used.out, "True\nTrue\n{'old': 'ok', 'new': 'ok'}\n") << used.err;
  EXPECT_THAT(used.err, testing::Not(testing::HasSubstr("Fontconfig")));

  // Each vendor's plugins load, and either find a GPU or say that there is none.
  for (const auto& [vendor, runtime] : {std::pair{"amd", "HIP"}, {"nvidia", "CUDA"}}) {
    env_["DECODEBENCH_GPU"] = vendor;
    const Ran on_hip =
        shell("'new env/bin/decodebench' exec resize_grad separable --set=device=hip");
    if (on_hip.code != 0) {
      EXPECT_THAT(on_hip.err, testing::HasSubstr(runtime + std::string(" finds no GPU")));
    }
  }

  if (lacks_lavapipe()) GTEST_SKIP() << "there is no lavapipe, so the wheel's Vulkan was not tried";
  use_lavapipe(env_);
  const Ran on_vulkan =
      shell("'new env/bin/decodebench' exec resize_grad separable --set=device=vulkan");
  EXPECT_EQ(on_vulkan.code, 0) << on_vulkan.err;
}

// "3" is the newest.
INSTANTIATE_TEST_SUITE_P(Full, Wheel, testing::Values("debian", "3.9", "3"));

}  // namespace
}  // namespace decodebench::test
