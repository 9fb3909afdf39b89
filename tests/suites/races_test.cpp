// Suites in races, campaigns, revisions and searches. Google Benchmark stands for all the
// frameworks.
#include "tests/suites/suite_test.hpp"

namespace decodebench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;

/// Each line of the file `times` is a benchmark's name, its made-up time, and the spread of that
/// time between processes.
constexpr const char* suite_source = R"(#include <benchmark/benchmark.h>
#include <fstream>
#include <random>
int main(int argc, char** argv) {
  std::ifstream times(std::string(argv[0]) + ".times");
  std::string name;
  for (double time, spread; times >> name >> time >> spread;) {
    time *= 1 + spread * (static_cast<int>(std::random_device()() % 201) - 100) / 100;
    benchmark::RegisterBenchmark(name.c_str(), [time](benchmark::State& state) {
      while (state.KeepRunning()) state.SetIterationTime(time);
    })->UseManualTime();
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
})";

class SuiteRaces : public SuiteTest {
 protected:
  void SetUp() override {
    SuiteTest::SetUp();
    if (lacks("test -e /usr/include/benchmark"))
      GTEST_SKIP() << "./dev setup-tests installs Google Benchmark";
    scratch_.write("suite.cpp", suite_source);
    must_run("c++ suite.cpp -lbenchmark -o old; cp old new");
    scratch_.write("old.times", "a 1 0  b 1 0  c 1 0  d 1 0  gone 1 0");
    scratch_.write("new.times", "a 1 0  b 1.1 0  c 1.3 0  d 0.5 0  fresh 1 0");
  }
};

TEST_F(SuiteRaces, TheHeadlineNamesWhatChangedWorstFirstAndTheGateFails) {
  const Ran ran = with({"race", "./old", "./new", "--fail-on", "regression,declined"});
  EXPECT_EQ(ran.code, 1) << ran.err;
  EXPECT_THAT(ran.err, Not(HasSubstr("--fail-on declined")));
  for (const char* format : {"text", "markdown", "html"}) {
    const std::string page =
        replaced(replaced(with({"report", "--format", format}).out, "\\", ""), "/manual_time", "");
    EXPECT_THAT(join(split(replaced(page, "\n", " "), ' '), " "),
                testing::AllOf(HasSubstr("./new is slower than ./old on 2 of 4 benchmarks: c "
                                         "(30.0% more time) and b (10.0% more time). It is faster "
                                         "on 1: d (2.00 times as fast)."),
                               HasSubstr("Added: fresh. Removed: gone. 1 is the same."),
                               HasSubstr("its answers were not checked")))
        << format;
  }
}

TEST_F(SuiteRaces, ASuiteIsRecognisedHoweverItsCommandIsTyped) {
  env_["NEW"] = "./new";
  for (const char* line : {"$NEW", "./ne? --benchmark_repetitions=$(echo 9) >/dev/null 2>&1",
                           "true; cd 'my repo' && A=1 nice -n 1 ../new | cat"}) {
    EXPECT_THAT(outcomes(race({"./old --benchmark_filter='^c'", line, "--filter", "c/*"})),
                ElementsAre(Pair("c/manual_time", "slower 0.77")))
        << line;
  }
  EXPECT_THAT(outcomes(race({"-N", "./old", "./new", "--filter", "d/*", "--setup", "true"})),
              ElementsAre(Pair("d/manual_time", "faster 2.00")));
  EXPECT_THAT(outcomes(race({"./old", "./made", "--filter", "d/*", "--setup",
                             "test -e made || { cp new made; cp new.times made.times; }"})),
              ElementsAre(Pair("d/manual_time", "faster 2.00")));
}

TEST_F(SuiteRaces, FlagsInsistOnASuiteOrOnTheWholeProcess) {
  scratch_.write("run.sh", R"(side=$1; shift; exec "./$side" "$@")");
  EXPECT_THAT(outcomes(race({"--suite", "sh run.sh old", "sh run.sh new", "--filter", "d/*"})),
              ElementsAre(Pair("d/manual_time", "faster 2.00")));
  EXPECT_THAT(race({"--no-compare", "sh run.sh old", "sh run.sh new"}, 3)["results"][0]["message"]
                  .get<std::string>(),
              HasSubstr("add --suite"));
  EXPECT_THAT(outcomes(race({"--no-suite", "--no-compare", "--runs=1", "./old", "./new"})),
              ElementsAre(Key("command")));
  EXPECT_THAT(outcomes(race({"--runs=1", "cksum ./old", "cksum ./old"})),
              ElementsAre(Key("command")));
  EXPECT_THAT(outcomes(race({"--runs=1", shell_quote(program_) + " --version"})),
              ElementsAre(Key("command")));
}

TEST_F(SuiteRaces, WhatCannotBeRacedAsASuiteIsRefusedByName) {
  for (const auto& [arguments, reason] : std::map<std::vector<std::string>, std::string>{
           {{"./old", "./absent"}, "./old is a benchmark suite, but ./absent is missing"},
           {{"./old && ./new"}, "another command follows it"},
           {{"--suite", "echo hello"}, "--suite: found no benchmarks"},
           {{"./old", "./new", "--filter", "zzz"},
            "no case matches; the first is named 'a/manual_time'"}}) {
    std::vector<std::string> all = arguments;
    all.insert(all.begin(), "race");
    const Ran ran = with(all);
    EXPECT_EQ(ran.code, 2) << reason;
    EXPECT_THAT(ran.err, HasSubstr(reason));
  }
}

TEST_F(SuiteRaces, TheDoubtfulBenchmarkGetsTheFurtherReplicates) {
  scratch_.write("old.times", "clear 1 0  lucky 1 0.5");
  scratch_.write("new.times", "clear 2 0  lucky 1 0.5");
  const nlohmann::json summary = race({"./old", "./new"});
  EXPECT_EQ(row(summary["comparisons"], {{"case", "clear/manual_time"}})["replicates"], 5);
  EXPECT_GT(row(summary["comparisons"], {{"case", "lucky/manual_time"}})["replicates"], 5);
}

TEST_F(SuiteRaces, ACampaignsShardsMergeAndItsBenchmarksHaveHistories) {
  scratch_.write("suite.yaml",
                 "variants: [{name: old, command: ./old}, {name: new, command: ./new}]\n");
  for (const std::string shard : {"1", "2"})
    ASSERT_EQ(
        decodebench({"run", "suite.yaml", "--shard", shard + "/2", "--db", shard + ".db"}).code, 0);
  ASSERT_EQ(with({"merge", "1.db", "2.db"}).code, 0);
  const auto merged = outcomes(with({"report", "--format=json"}).json());
  EXPECT_EQ(merged, outcomes(with({"run", "suite.yaml", "--format=json"}).json()));
  EXPECT_EQ(merged.size(), 6);
  EXPECT_EQ(row(with({"history", "--format=json"}).json()["series"],
                {{"case", "c/manual_time"}, {"variant", "new"}})["points"]
                .size(),
            2);
}

TEST_F(SuiteRaces, AKilledRunResumesWithTheReplicatesThatItHad) {
  const std::vector<std::string> arguments{
      "race",
      "./old",
      "./new",
      "--runs=10",
      "--prepare",
      "echo >>count; while [ $(wc -l <count) = 50 ] && [ ! -e go ]; do touch held; sleep 0.1; done",
      "--format=json"};
  {
    const auto running = start(with_store(arguments));
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch_ / "held"); }));
  }
  scratch_.write("go", "");
  std::vector<std::string> resuming = arguments;
  resuming.emplace_back("--resume");
  const nlohmann::json summary = with(resuming).json();
  EXPECT_EQ(summary["run"]["id"], 1);
  EXPECT_EQ(row(summary["results"], {{"case", "c/manual_time"}})["samples"], 10);
  EXPECT_LE(std::stoi(shell("wc -l <count").out),
            104);  // ten results, and one unfinished replicate
}

TEST_F(SuiteRaces, RevisionsAndTheActionRaceAndBisectFollowsTheSlowestBenchmark) {
  launcher_ = {"env", "--chdir", "my repo"};
  in_repository(R"(
    for step in 1 2 3 4 5 6; do
      echo "a 1 0  b $((step < 4 ? 10 : 13)) 0  since$step 1 0" >bench.times
      commit "step $step"
    done)");
  const std::vector<std::string> range{"--revisions", "HEAD~5..HEAD", "--build",
                                       "cp \"$SCRATCH/old\" bench", "./bench"};
  EXPECT_THAT(outcomes(race(range)),
              ElementsAre(Pair("a/manual_time", "same 1.00"), Pair("b/manual_time", "slower 0.77"),
                          Pair("since1/manual_time", "ok skipped"),
                          Pair("since6/manual_time", "skipped ok")));
  env_.insert({{"RUNNER_TEMP", scratch_.path()},
               {"GITHUB_STEP_SUMMARY", scratch_ / "step.md"},
               {"GITHUB_OUTPUT", scratch_ / "outputs"},
               {"RACE_RUN", "./bench"},
               {"RACE_BUILD", range[3]},
               {"RACE_REVISIONS", range[1]},
               {"RACE_FAIL_ON", "regression"}});
  EXPECT_EQ(shell("PATH=" + shell_quote(build_file("bin")) + ":$PATH " +
                  shell_quote(source_file("scripts/action.sh")))
                .code,
            1);
  EXPECT_THAT(shell("cat ../step.md").out, HasSubstr("on 1 of 2 benchmarks"));
  std::vector<std::string> search{"bisect", "--format=json"};
  search.insert(search.end(), range.begin(), range.end());
  const nlohmann::json found = with(search).json();
  EXPECT_EQ(found["subject"], "step 4");
  EXPECT_EQ(found["case"], "b/manual_time");
}

}  // namespace
}  // namespace decodebench::test
