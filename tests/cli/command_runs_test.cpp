// Every run of a command gets the same input, has its whole answer checked, and leaves nothing
// behind.
#include <csignal>

#include "tests/cli/command_races.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(CommandRaces, TheFirstRunCountsToo) {
  const std::string cold = "test -e warm || { touch warm; echo cold; }; echo 42";
  const json all = results({"echo 42", cold});
  EXPECT_EQ(all[1]["status"], "wrong");
  EXPECT_THAT(all[1]["message"],
              HasSubstr("in a run before the timed ones, line 1 of its output has 'cold'"));
  std::filesystem::remove(scratch_ / "warm");
  EXPECT_THAT(results({cold, "echo 42"})[0]["message"],
              HasSubstr("another output at first than later"));
  EXPECT_EQ(race({"-L", "n", "a,b", "test -e {n} || { touch {n}; echo cold; }; echo 42"}).code, 0);
}

TEST_F(CommandRaces, ExitCodesArePartOfTheAnswer) {
  EXPECT_THAT(
      column(results({"-i", "exit 1", "false", "exit 2", "true", "./absent", "kill -SEGV $$"}),
             "status"),
      ElementsAre("ok", "ok", "wrong", "wrong", "error", "crashed"));
  EXPECT_EQ(results({"-i", "--no-compare", "exit 1", "exit 2"})[1]["status"], "wrong");
  EXPECT_THAT(
      column(results({"--ignore-failure=1,2", "--no-compare", "exit 1", "exit 2", "exit 3"}),
             "status"),
      ElementsAre("ok", "ok", "error"));
  EXPECT_EQ(race({"--ignore-failure=all-non-zero", "--shell", "default", "exit 9"}).code, 0);
}

TEST_F(CommandRaces, EveryRunReadsTheSameStandardInput) {
  scratch_.write("data", "a\nb\n");
  const auto statuses = [&](const std::string& script, std::vector<std::string> words) {
    launcher_ = {"sh", "-c", script, "sh"};
    words.insert(words.end(), {"printf 'a\\nb\\n'", "cat", "cat /dev/stdin", "head -n 1"});
    return column(results(words), "status");
  };
  const auto expected = ElementsAre("ok", "ok", "ok", "wrong");
  EXPECT_THAT(statuses("\"$@\"", {"--input=data"}), expected);
  EXPECT_THAT(statuses("\"$@\" <data", {}), expected);
  EXPECT_THAT(statuses("{ echo a; sleep 0.3; echo b; } | \"$@\"", {}), expected);
}

TEST_F(CommandRaces, APipeThatNoCommandReadsIsLeftToItsOwner) {
  launcher_ = {"sh", "-c", "echo mine | { \"$@\"; cat >rest; }", "sh"};
  EXPECT_EQ(race({"true", ":"}).code, 0);
  EXPECT_EQ(letters("rest"), "mine\n");
}

TEST_F(CommandRaces, OutputGoesToAPipeWhetherOrNotItIsCompared) {
  EXPECT_EQ(race({"--no-compare", "--output=pipe", "test -p /dev/stdout"}).code, 0);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "pipe"));
}

TEST_F(CommandRaces, ACommandThatWritesOnlyAPartOfTheFileIsWrong) {
  const std::string part = "printf a | dd of=out conv=notrunc status=none";
  // The second time, the file starts with the right bytes.
  for (int time = 0; time < 2; ++time) {
    EXPECT_THAT(column(results({"--compare=out", "echo abc >out", part}), "status"),
                ElementsAre("ok", "wrong"));
    scratch_.write("out", "abc\n");
  }
  EXPECT_THAT(results({"--compare=out", part, part})[0]["message"],
              HasSubstr("give --prepare a command"));
  EXPECT_EQ(letters("out"), "abc\n");
  EXPECT_EQ(race({"--compare=out", "--prepare=echo xyz >out", part, part}).code, 0);
  EXPECT_EQ(letters("out"), "ayz\n");
}

TEST_F(CommandRaces, AKillEndsEverythingAndLeavesTheComparedFileAsItWas) {
  const std::string file = scratch_.write("out", "mine");
  const auto date = std::filesystem::last_write_time(file);
  const auto process =
      start({"race", "--compare=out",
             "setsid sleep 999 & env -i timeout 999 sh -c 'echo $$ >id; exec sleep 999'", "true"});
  ASSERT_TRUE(eventually(
      [&] { return std::filesystem::exists(scratch_ / "id") && !letters("id").empty(); }));
  process->signal(SIGKILL);
  EXPECT_TRUE(
      eventually([&] { return descendants() == 0 && ::kill(std::stoi(letters("id")), 0) != 0; }));
  EXPECT_EQ(letters("out"), "mine");
  EXPECT_EQ(std::filesystem::last_write_time(file), date);
}

TEST_F(CommandRaces, AKillLosesNoFileThatACommandUpdatesInPlace) {
  scratch_.write("data", "b\na\n");
  const auto process =
      start({"race", "--compare=data",
             "test -s data || { touch empty; sleep 999; }; sort -o data data", "true"});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch_ / "empty"); }));
  process->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return letters("data") == "a\nb\n"; }));
}

TEST_F(CommandRaces, ADaemonEndsWithTheRace) {
  EXPECT_THAT(results({"setsid sleep 999 >/dev/null 2>&1 &"})[0]["remarks"].dump(),
              HasSubstr("daemon"));
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
}

TEST_F(CommandRaces, ARoundInWhichWeWereStoppedIsTakenAgain) {
  const auto process = start(
      {"race", "-r3", "-w0", "--format=json",
       "echo >>n; test $(wc -l <n) != 2 || until test -e go; do touch stuck; sleep 0.01; done",
       "true"});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch_ / "stuck"); }));
  process->stop();
  process->resume();
  scratch_.write("go", "");
  EXPECT_EQ(wait(*process).json()["results"][0]["samples"], 3);
  EXPECT_EQ(letters("n"), "\n\n\n\n");
}

TEST_F(CommandRaces, TheLineThatRepeatsAFailureHasItsFolderItsVariablesAndItsInput) {
  scratch_.write("my sub/flag", "");
  scratch_.write("data", "bad\n");
  scratch_.write("c.yaml", R"(
variants:
  - {command: 'true'}
  - {name: env, command: 'test "$MODE$N" != "it''s 7"3', env: {MODE: "it's {n}", N: 3}}
  - {name: folder, command: 'test ! -e flag', folder: my sub}
  - {name: input, command: '! grep -q bad', stdin: data}
  - {name: shell, command: 'test -z "$BASH"', shell: bash}
cases: [{n: 7, iterations: 1}])");
  const json all = decodebench({"run", "c.yaml", "--format=json"}).json()["results"];
  program_ = "sh";
  for (const json& result : json(all.begin() + 1, all.end())) {
    EXPECT_EQ(result["status"], "error");
    const Ran again = decodebench({"-c", result["debug_command"]});
    EXPECT_EQ(again.code, 1) << result["debug_command"] << again.err;
  }
}

TEST_F(CommandRaces, CpuTimeCanBeWhatIsJudged) {
  const json summary = race({"--metric=cpu", "sleep 0.2"}).json();
  const json& metrics = summary["results"][0]["sample_metrics"];
  EXPECT_LT(summary["results"][0]["median_s"], metrics["elapsed_s"]["median"].get<double>() / 2);
  EXPECT_THAT(summary["run"]["remarks"].dump(), HasSubstr("CPU time"));
  ASSERT_EQ(race({"sleep 0.2"}).code, 0);
  EXPECT_EQ(decodebench({"history", "--format=json"}).json()["series"].size(), 2);
  EXPECT_THAT(race({"--metric=cpu", "--setup=sleep 999 &", "sleep 0.01"}).out,
              HasSubstr("the server that its setup started is not counted"));
}

TEST_F(CommandRaces, AReportKeepsTheModeOfTheFileThatItReplaces) {
  namespace fs = std::filesystem;
  fs::permissions(scratch_.write("report.json", ""),
                  fs::perms::owner_read | fs::perms::owner_write);
  ASSERT_EQ(race({"true", "-o", "report.json"}).code, 0);
  EXPECT_THAT(letters("report.json"), HasSubstr("results"));
  EXPECT_EQ(fs::status(scratch_ / "report.json").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace decodebench::test
