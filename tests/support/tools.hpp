// Programs that some tests need. CI installs them, so there a missing one fails the test.
#pragma once

#include <utility>

#include "tests/support/program.hpp"

namespace decodebench::test {

/// Debian's, which has the packages that apt installs.
inline constexpr const char* system_python = "/usr/bin/python3";

/// $DECODEBENCH_PYTHON, or the one that `./dev setup-torch` makes.
inline std::string torch_python() {
  const char* named = std::getenv("DECODEBENCH_PYTHON");
  return named != nullptr ? named : source_file("build/torch/bin/python");
}

class ShellTest : public ProgramTest {
 protected:
  ShellTest() { env_["DECODEBENCH_PYTHON"] = system_python; }

  /// Stops at the first command that fails.
  [[nodiscard]] Ran shell(const std::string& script) {
    const std::string own = std::exchange(program_, "sh");
    Ran ran = decodebench({"-ec", script});
    program_ = own;
    return ran;
  }

  [[nodiscard]] bool lacks(const std::string& probe) {
    return std::getenv("CI") == nullptr && shell(probe).code != 0;
  }

  /// What our programs and plugins in the folder load from outside it, beyond what every Linux has.
  [[nodiscard]] std::string foreign_libraries(const std::string& folder) {
    env_["FOLDER"] = scratch_ / folder;
    return shell(R"(
      find "$FOLDER" -type f -path '*decodebench*' \( -name '*.so' -o -name 'decodebench*' \) -exec ldd {} + >loaded || true
      grep -q libsqlite loaded || echo nothing was found
      grep ' => ' loaded | grep -vF "$FOLDER" | grep -vE 'lib(c|dl|m|mvec|pthread|resolv|rt|z|gcc_s|stdc\+\+)\.so' || true)")
        .out;
  }

  /// False if it has no PyTorch.
  [[nodiscard]] bool use_torch() {
    env_["DECODEBENCH_PYTHON"] = torch_python();
    return shell("\"$DECODEBENCH_PYTHON\" -c 'import torch'").code == 0;
  }
};

}  // namespace decodebench::test
