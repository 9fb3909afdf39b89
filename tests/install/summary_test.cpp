// The summary with which `./dev test` ends.
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

class TestSummary : public ShellTest {};

TEST_F(TestSummary, CountsEachOutcomeAndGivesTheReasonOfEverySkip) {
  scratch_.write("CTestTestfile.cmake", R"(
    add_test(Passes true)
    add_test(Fails false)
    add_test(WasNeverBuilt /no/such/program)
    foreach(name First Second)
      add_test(${name} printf "a.cpp:7: Skipped\\nno <ffmpeg> & no GPU\\n\\n[  SKIPPED ] ${name}\\n")
      set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
    endforeach())");
  env_["SCRIPT"] = source_file("scripts/test_summary.py");
  EXPECT_EQ(
      shell("! ctest --output-junit results.xml >log; python3 \"$SCRIPT\" results.xml").out,
      "\n1 passed, 2 failed, 2 skipped\n\n2 skipped: no <ffmpeg> & no GPU\n  First, Second\n");
}

}  // namespace
}  // namespace decodebench::test
