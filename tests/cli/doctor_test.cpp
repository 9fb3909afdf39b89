// The doctor, and the calibration workload that it races.
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Doctor = ProgramTest;

TEST_F(Doctor, ReportsTheConditionsAndWhatCanBeResolved) {
  const json report =
      decodebench({"doctor", "--format=json", "--plugin-path", fixture("plain")}).json();
  for (const char* name : {"governor", "load", "CPU quota"}) {
    EXPECT_NE(row(report["conditions"], {{"name", name}})["state"], "");
  }
  EXPECT_THAT(row(report["conditions"], {{"name", "debug builds"}})["state"].dump(),
              HasSubstr("plain ("));
  const json& resolution = report["resolution"];
  EXPECT_GT(resolution["smallest_change_percent"],
            1 + resolution["half_width_percent"].get<double>());
  EXPECT_EQ(row(report["devices"], {{"name", "cpu"}})["available"], true);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "decodebench.db"));
}

TEST_F(Doctor, AnswersFirst) {
  EXPECT_THAT(decodebench({"doctor"}).out,
              testing::ContainsRegex("^A race of .* on this machine can find a change of about"));
}

using Calibration = ProgramTest;

TEST_F(Calibration, ExtraWorkLeavesTheAnswerRight) {
  for (const std::string setting : {"size=", "size=3", "size=1001", "sweep=vector"}) {
    const Ran ran = decodebench({"run", source_file("configs/calibration.yaml"), "--format=json",
                                 "--set=iterations=1", "--set=warmup=0", "--set", setting});
    EXPECT_EQ(ran.code, 0) << ran.err;
    EXPECT_EQ(ran.json()["comparisons"].size(), 3);
  }
}

}  // namespace
}  // namespace decodebench::test
