// Runs the fenced examples of each page of the manual. pages.sh says how.
#include "core/base/text.hpp"
#include "tests/manual/pages.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

class ManualPage : public ShellTest, public testing::WithParamInterface<std::string> {
 protected:
  void run_examples(const std::string& mode) {
    constexpr int lacks_a_tool = 77;
    program_ = source_file("tests/manual/run_page.sh");
    const Ran ran = decodebench({build_file(""), torch_python(), GetParam(), mode});
    if (ran.code == lacks_a_tool) GTEST_SKIP() << split(ran.out, '\n').back();
    EXPECT_EQ(ran.code, 0) << ran.out << ran.err;
  }
};

class FullManualPage : public ManualPage {};

TEST_P(ManualPage, ItsExamplesWork) { run_examples("--quick"); }
TEST_P(FullManualPage, ItsSlowExamplesWorkToo) { run_examples("--full"); }

std::string page_name(const testing::TestParamInfo<std::string>& info) {
  return replaced(std::filesystem::path(info.param).stem(), "-", "_");
}

INSTANTIATE_TEST_SUITE_P(, ManualPage, testing::ValuesIn(manual_pages()), page_name);
INSTANTIATE_TEST_SUITE_P(, FullManualPage,
                         testing::Values("README.md", "docs/checking.md", "docs/plugins.md",
                                         "docs/tuning.md"),
                         page_name);

}  // namespace
}  // namespace decodebench::test
