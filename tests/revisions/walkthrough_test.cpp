// Runs the commands of docs/walkthrough.md as they stand there.
#include "tests/revisions/repository.hpp"

namespace decodebench::test {
namespace {

using WalkThrough = InRepository;

TEST_F(WalkThrough, ItsCommandsDoWhatThePageSays) {
  env_["PAGE"] = source_file("docs/walkthrough.md");
  env_["PATH"] = build_file("bin") + ":" + std::getenv("PATH");
  const std::string printed = in_repository(R"(
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$PAGE" >../commands.sh
    sh -e ../commands.sh)");
  EXPECT_THAT(printed, testing::HasSubstr("The exit code was 3."));
  EXPECT_EQ(in_repository("grep -l count.sh report.html summary.md"), "report.html\nsummary.md");
}

}  // namespace
}  // namespace decodebench::test
