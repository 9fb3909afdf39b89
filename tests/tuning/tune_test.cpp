// `tune`, on a variant whose time is told to a clock.
#include "core/tuning/budget.hpp"
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Tuning : public ProgramTest {
 protected:
  void campaign(const std::string& options = "") {
    scratch_.write("c.yaml",
                   "workload: toy\nplugins: ['" + fixture("toy") + "', '" + fixture("knobs") +
                       "']\ndefaults: {iterations: 6, replicates: 3, warmup: 0}\nvariants:\n- "
                       "{name: knobs, env: {LD_PRELOAD: '" +
                       build_file("tests/libclock.so") + "'}, options: {" + options + "}}\n");
  }
  [[nodiscard]] Ran tune(std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {"tune", "c.yaml", "--trial-time=20ms", "--details"});
    return decodebench(words);
  }
  [[nodiscard]] json rows(const std::string& sql) const {
    return decodebench({"query", sql, "--format=json"}).json()["rows"];
  }
};

TEST_F(Tuning, FaultyCandidatesLoseAndTheWinnerIsRacedStoredAndApplied) {
  campaign();
  const Ran ran = tune();
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(ran.out,
              testing::ContainsRegex("ID +Name +(FLOP +)?Weight +Speed \\(GFLOPS\\) +Latency "
                                     "\\(us\\) +Weighted Latency \\(us\\) +Trials +Terminated"));
  EXPECT_THAT(ran.out,
              HasSubstr("1 terminated, 9 trials; weighted latency 5000.00 us, against 8000.00 us"));
  EXPECT_THAT(ran.out, HasSubstr("measuring candidates"));
  EXPECT_THAT(decodebench({"report"}).out,
              testing::AllOf(
                  testing::StartsWith("trick=none unroll=4 is 1.60 times as fast as the default."),
                  testing::Not(HasSubstr("measuring candidates"))));
  EXPECT_EQ(rows("SELECT group_concat(status) AS all_ FROM (SELECT status FROM trials WHERE status "
                 "!= 'ok' ORDER BY 1)")[0]["all_"],
            "crashed,error,wrong");
  EXPECT_EQ(rows("SELECT verdict FROM comparisons")[0]["verdict"], "faster");
  const json curve = decodebench({"report", "--format=json"}).json()["tunings"][0]["curve"];
  ASSERT_EQ(curve.size(), 9);
  EXPECT_NEAR(curve.front()["weighted_s"], 8e-3, 1e-6);
  EXPECT_NEAR(curve.back()["weighted_s"], 5e-3, 1e-6);
  const std::string page = decodebench({"report", "--format=html"}).out;
  EXPECT_THAT(page, HasSubstr("best weighted latency"));
  EXPECT_THAT(page, HasSubstr("best setting against its default"));
  EXPECT_THAT(page, HasSubstr("against each of its knobs"));
  EXPECT_THAT(page, testing::ContainsRegex("unroll=4[^<]* won"));
  EXPECT_THAT(page, testing::Not(HasSubstr("no other variant")));
  EXPECT_THAT(decodebench({"report", "--format=svg"}).out, HasSubstr("speedup over default"));

  const auto result = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"run", "c.yaml", "--format=json"});
    return decodebench(words).json()["results"][0];
  };
  const json tuned = result({"--tuned"});
  EXPECT_EQ(tuned["options"]["unroll"], 4);
  EXPECT_THAT(tuned["remarks"].dump(), HasSubstr("the settings that won run 1"));
  const json plain = result({});
  EXPECT_EQ(plain["options"]["unroll"], 1);
  EXPECT_NE(plain["series"], tuned["series"]);
  EXPECT_THAT(result({"--tuned", "--set=size=33"})["remarks"].dump(), HasSubstr("not tuned"));
  ASSERT_EQ(decodebench({"delete", "1"}).code, 0);
  EXPECT_EQ(result({"--tuned"})["options"]["unroll"], 1);
}

TEST(TuningBudget, TheRacesComeOutOfTheTimeAndGetAtMostHalf) {
  const tuning::Budget budget(Seconds(100));
  EXPECT_FALSE(budget.ends_search(Seconds(69), {Seconds(20), Seconds(10)}));
  EXPECT_TRUE(budget.ends_search(Seconds(70), {Seconds(20), Seconds(10)}));
  EXPECT_FALSE(budget.ends_search(Seconds(49), {Seconds(900)}));
  EXPECT_TRUE(budget.ends_search(Seconds(50), {Seconds(900)}));
  EXPECT_EQ(budget.end_of_task_races(Seconds(70), {Seconds(20), Seconds(10)}), Seconds(90));
  EXPECT_EQ(tuning::Budget::time_scale(Seconds(10), Seconds(50)), 1);
  EXPECT_DOUBLE_EQ(tuning::Budget::time_scale(Seconds(100), Seconds(50)), 0.4);
  EXPECT_FALSE(tuning::Budget(std::nullopt).ends_search(Seconds(1e9), {}));
}

TEST_F(Tuning, ItGoesOnFromTheStoredTrials) {
  campaign();
  EXPECT_THAT(tune({"--trials=4"}).out, HasSubstr("0 terminated, 4 trials"));
  EXPECT_THAT(tune({"--trials=100"}).out, HasSubstr("1 terminated, 9 trials"));
  EXPECT_EQ(rows("SELECT id FROM trials").size(), 9);
  EXPECT_THAT(tune({"--trials=2", "--afresh"}).out, HasSubstr("2 trials"));
}

TEST_F(Tuning, MoreTasksThanItKeepsWorkersForAllGetTheirTrials) {
  campaign("trick: none");
  std::string cases = "cases:\n";
  for (int size = 20; size < 55; ++size) cases += "- {size: " + std::to_string(size) + "}\n";
  scratch_.write("c.yaml", read_file(scratch_ / "c.yaml") + cases);
  const Ran ran = tune({"--trials=36"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex("35 tasks, . terminated, 36 trials"));
  EXPECT_EQ(rows("SELECT id FROM trials WHERE status = 'ok'").size(), 36);
}

TEST_F(Tuning, AWinnerThatOnlyRemembersItsAnswerIsFoundOutByTheRace) {
  campaign("gain: false");
  const Ran ran = tune();
  EXPECT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex("wrong +trick=remember"));
  EXPECT_THAT(ran.out, HasSubstr("weighted latency 5000.00 us"));
  EXPECT_TRUE(rows("SELECT * FROM winners").empty());
}

TEST_F(Tuning, AKnobThatTheCampaignSetsStaysAndABrokenDefaultIsAFailure) {
  campaign("unroll: 2");
  EXPECT_THAT(tune().out, HasSubstr("1 terminated, 2 trials"));
  campaign("trick: crash");
  const Ran ran = tune();
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.out, HasSubstr("crashed"));
}

TEST_F(Tuning, WinningPartsAreKeptOnlyIfTheWholeCaseIsFaster) {
  campaign();
  std::string text = read_file(scratch_ / "c.yaml");
  text.replace(text.find("toy"), 3, "parted");
  scratch_.write("c.yaml",
                 text + "cases: [{name: slight, saved_us: 50}, {name: clear, saved_us: 2000}]");
  const Ran ran = tune({"--format=json"});
  EXPECT_THAT(ran.json()["run"]["remarks"].dump(),
              testing::AllOf(
                  testing::ContainsRegex(
                      "slight as a whole is 1.005x [^(]*'same' \\(run 1\\), so they are not kept"),
                  testing::ContainsRegex(
                      "clear as a whole is 1.250x [^(]*'faster' \\(run 2\\), so they are kept")));
  EXPECT_EQ(rows("SELECT case_name FROM winners"), json::parse(R"([{"case_name": "clear"}])"));
}

TEST_F(Tuning, TheDecidingRaceRunsHoweverLittleTimeIsLeft) {
  campaign();
  ASSERT_EQ(tune().code, 0);
  ASSERT_EQ(decodebench({"delete", "latest"}).code, 0);
  ASSERT_TRUE(rows("SELECT * FROM winners").empty());
  EXPECT_THAT(tune({"--time=1ms"}).out, HasSubstr("Settings are stored for 1 of 1 case"));
}

TEST_F(Tuning, AKnobThatIsNoOptionIsNamed) {
  scratch_.write("mine.py", R"(import decodebench
@decodebench.variant("calibration", "mine", knobs={"block": [1, 2]})
class Mine:
    def run(self, inputs, outputs): pass)");
  scratch_.write("c.yaml", "workload: calibration\nvariants: [{name: mine, python: mine.py}]");
  if (sanitized) GTEST_SKIP() << "Python cannot load a sanitized worker";
  EXPECT_THAT(tune().err, HasSubstr("the knob 'block', which is not among its options"));
}

TEST_F(Tuning, BadRequestsAreRefused) {
  campaign();
  EXPECT_THAT(tune({"--variant=knob"}).err, HasSubstr("did you mean 'knobs'"));
  EXPECT_THAT(tune({"--time=soon"}).err, HasSubstr("give a time"));
  EXPECT_THAT(decodebench({"tune", "calibration"}).err, HasSubstr("no variant has knobs"));
}

}  // namespace
}  // namespace decodebench::test
