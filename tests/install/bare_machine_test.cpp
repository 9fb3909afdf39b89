// The README's commands, on a Debian that has nothing but its base system.
#include <unistd.h>

#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

class FullBareMachine : public ShellTest {};

TEST_F(FullBareMachine, RunsTheCommandsOfTheReadme) {
  if (::geteuid() != 0 ||
      shell("debootstrap --version; unshare --mount --pid --fork true").code != 0)
    GTEST_SKIP() << "a bare machine takes root, debootstrap and the right to make namespaces";
  env_["SCRIPT"] = source_file("tests/install/bare_machine.sh");
  env_["CACHE"] = build_file("tests/bare-machine-cache");
  env_["LOG"] = build_file("tests/bare-machine.log");
  const Ran ran =
      shell(R"("$SCRIPT" machine "$CACHE" >"$LOG" 2>&1 || { tail -n 80 "$LOG"; false; })");
  EXPECT_EQ(ran.code, 0) << ran.out << "The whole log is " << env_["LOG"];
}

}  // namespace
}  // namespace decodebench::test
