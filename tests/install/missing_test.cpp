// What a build says on a machine that lacks something.
#include "core/base/text.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

class Missing : public ShellTest {
 protected:
  /// CMake's first error, on one line.
  std::string first_error(const std::string& options) {
    return shell(
               std::string(DECODEBENCH_CMAKE) + " -S " + shell_quote(source_file("")) +
               " -B build " + options +
               " 2>&1 | sed -n '/^CMake Error/,$p' | sed '1d; /^Call Stack/,$d' | tr -s ' \\n' ' '")
        .out;
  }
};

const char* const install_command = "sudo apt-get install -y cmake g++ libboost-dev ";

TEST_F(Missing, ACompilerIsNamedWithTheCommandThatInstallsEverything) {
  env_["CXX"] = "/no/such/compiler";
  EXPECT_THAT(first_error(""), testing::AllOf(testing::HasSubstr("needs a compiler"),
                                              testing::HasSubstr(install_command)));
}

TEST_F(Missing, LibrariesAreAllNamedInTheFirstError) {
  EXPECT_THAT(
      first_error("-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON -DCMAKE_DISABLE_FIND_PACKAGE_PNG=ON"),
      testing::AllOf(testing::HasSubstr("not found: fmt 9, libpng."),
                     testing::HasSubstr(install_command)));
}

}  // namespace
}  // namespace decodebench::test
