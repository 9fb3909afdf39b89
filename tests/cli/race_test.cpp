// Commands as variants.
#include <csignal>

#include "core/base/text.hpp"
#include "tests/cli/command_races.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(CommandRaces, EqualOutputsArePairedAndStoredAndAnotherIsWrong) {
  const Ran ran =
      race({"seq 3", "printf '1\\n2\\n3\\n'", "seq 3", "printf '1\\n5\\n3\\n'", "seq 2"});
  EXPECT_EQ(ran.code, 3);
  const json all = ran.json()["results"];
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "ok", "ok", "wrong", "wrong"));
  EXPECT_EQ(all[2]["variant"], "seq 3 (2)");
  EXPECT_THAT(all[3]["message"], HasSubstr("line 2 of its output has '5', where seq 3 gave '2'"));
  EXPECT_THAT(all[4]["message"], HasSubstr("line 3 of its output has nothing"));
  EXPECT_EQ(ran.json()["comparisons"].size(), 2);
  EXPECT_EQ(decodebench({"report", "--format=json"}).json()["results"], all);
  EXPECT_EQ(race({"seq 3", "seq 2", "--no-compare"}).code, 0);
}

TEST_F(CommandRaces, EveryRunIsCheckedToItsLastByte) {
  EXPECT_THAT(
      column(results({"seq 600000", "seq 1 600000", "seq 600000 | sed 300000s/3/4/"}), "status"),
      ElementsAre("ok", "ok", "wrong"));
  const std::string later = "echo >>n; test $(wc -l <n) -lt 3 && echo a || echo b";
  EXPECT_EQ(results({"--warmup=0", "echo a", later})[1]["status"], "wrong");
}

TEST_F(CommandRaces, AnOutputThatVariesBlamesNoRival) {
  const json all = results({"date +%N", "echo 1"});
  EXPECT_THAT(column(all, "status"), ElementsAre("error", "error"));
  EXPECT_THAT(all[1]["message"], HasSubstr("date +%N gives another output each time"));
}

TEST_F(CommandRaces, NamedFilesAreComparedAndAStaleOneDoesNotPass) {
  const json all = results({"--compare", "my out", "echo a >'my out'; date +%N",
                            "echo a | tee 'my out'", "echo b >'my out'", "true"});
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "ok", "wrong", "wrong"));
  EXPECT_EQ(all[3]["message"], "it did not write the file my out");

  const std::string precious = scratch_.write("input", "keep");
  const auto date = std::filesystem::last_write_time(precious);
  EXPECT_EQ(race({"--compare=input", "true", "true"}).code, 3);
  EXPECT_EQ(letters("input"), "keep");
  EXPECT_EQ(std::filesystem::last_write_time(precious), date);
}

TEST_F(CommandRaces, WarmUpRunsSetupAndPrepareAreCountedAsHyperfineCountsThem) {
  const json all = results({"-w2", "--setup", "printf s >>setups", "-p", "printf p >>a", "-p",
                            "printf q >>b", "printf a >>a", "printf b >>b"});
  EXPECT_EQ(all[0]["samples"], 3);
  EXPECT_EQ(letters("setups"), "s");
  EXPECT_EQ(letters("a"), "papapapapa");
  EXPECT_EQ(letters("b"), "qbqbqbqbqb");
  ASSERT_EQ(race({"--warmup=0", "printf c >>c"}).code, 0);
  EXPECT_EQ(letters("c"), "ccc");
}

TEST_F(CommandRaces, ACommandAlwaysFindsWhatItsOwnSetupMade) {
  const Ran ran =
      race({"-L", "opt", "-O1,-O2", "--setup", "echo {opt} >built", "test $(cat built) = {opt}"});
  EXPECT_EQ(ran.code, 0) << ran.out;
  EXPECT_THAT(column(ran.json()["results"], "variant"),
              ElementsAre("test $(cat built) = -O1", "test $(cat built) = -O2"));
}

TEST_F(CommandRaces, WithSeveralCommandsEachValueOfAListIsACase) {
  const json all = results({"-L", "input", R"(a\,b,c)", "-n", "old",
                            "echo {input} | awk '{print}' | tee -a seen", "echo {input}", "-w0"});
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "ok", "ok", "ok"));
  EXPECT_THAT(column(all, "variant"), ElementsAre("old", "echo {input}", "old", "echo {input}"));
  EXPECT_EQ(letters("seen"), "a,b\na,b\na,b\nc\nc\nc\n");
}

TEST_F(CommandRaces, WithoutAShellOnlyQuotesAreUndone) {
  const json all = results({"-N", R"(printf '%s|' '$HOME;' "a b" '' \*)",
                            R"(printf "$HOME;|a b||"*\|)", "no-such-program"});
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "ok", "error"));
  EXPECT_THAT(all[2]["message"], HasSubstr("cannot run no-such-program: No such file"));
}

TEST_F(CommandRaces, AFailureShowsItsCauseUnlessItIsIgnored) {
  const json all = results({"true", "echo why >&2; exit 7", "kill -SEGV $$"});
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "error", "crashed"));
  EXPECT_THAT(all[1]["message"], HasSubstr("exited with 7"));
  EXPECT_EQ(all[1]["log"], "why");
  EXPECT_EQ(race({"-i", "exit 7", "true; exit 7"}).code, 0);
  EXPECT_THAT(results({"-i", "--prepare=false", "true"})[0]["message"],
              HasSubstr("its prepare failed"));
}

TEST_F(CommandRaces, ChildrenAreWaitedForAndCounted) {
  const std::string holder = "dd if=/dev/zero bs=64M count=1 iflag=fullblock status=none";
  const json all =
      results({"-w1", "echo done", "timeout 99 sh -c '" + holder + " >/dev/null; echo done' &",
               holder + " | { " + holder +
                   " | { sleep 0.5; cat >/dev/null; }; cat >/dev/null; }; echo done"});
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "ok", "ok"));
  EXPECT_LT(all[0]["peak_bytes"], 32 << 20);
  EXPECT_GE(all[1]["peak_bytes"], 64 << 20);
  EXPECT_GE(all[2]["peak_bytes"], 128 << 20);
  EXPECT_GT(all[1]["sample_metrics"]["cpu_s"]["median"], 0);
}

TEST_F(CommandRaces, AHangIsKilledWithItsChildren) {
  const json all = results(
      {"--timeout=500ms", "--no-compare", "true", "setsid sleep 999 & sleep 999 & yes >&2"});
  EXPECT_EQ(all[1]["status"], "timeout");
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
}

TEST_F(CommandRaces, AServerFromTheSetupLivesAsLongAsTheRace) {
  EXPECT_EQ(race({"--setup", "sleep 999 & echo $! >server", "kill -0 $(cat server)"}).code, 0);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
}

TEST_F(CommandRaces, AnInterruptEndsTheCommandAndTheRaceCanBeResumed) {
  std::vector<std::string> words{
      "race", "--runs=5",
      "-w0",  "--format=json",
      "true", "echo >>n; test $(wc -l <n) != 3 || { touch stuck; setsid sleep 999; }"};
  const auto process = start(words);
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch_ / "stuck"); }));
  process->signal(SIGINT);
  EXPECT_EQ(wait(*process).code, 130);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
  words.emplace_back("--resume");
  const json resumed = decodebench(words).json();
  EXPECT_EQ(resumed["run"]["id"], 1);
  EXPECT_EQ(resumed["results"][1]["samples"], 5);
}

TEST_F(CommandRaces, ACampaignHoldsCommandsThatRunInItsFolder) {
  scratch_.write("sub/data", "x\ny\nz\n");
  scratch_.write("sub/c.yaml", R"(
variants:
  - {name: head, command: 'head -n {n} data'}
  - {name: other, command: '{tool} "$SCRIPT" data', env: {SCRIPT: '{n}q'}, matrix: {tool: [sed, grep]}, ignore_failure: true}
defaults: {iterations: 2, options.prepare: 'echo {n} >prepared'}
cases: [{matrix: {n: [1, 2]}}]
)");
  const json all = decodebench({"run", "sub/c.yaml", "--format=json"}).json()["results"];
  EXPECT_THAT(column(all, "status"), ElementsAre("ok", "ok", "wrong", "ok", "ok", "wrong"));
  EXPECT_EQ(all[4]["variant"], "other tool=sed");
  EXPECT_EQ(all[4]["case"], "n=2");
  EXPECT_EQ(letters("sub/prepared"), "2\n");
}

TEST_F(CommandRaces, AMistakeIsNamedBeforeAnythingRuns) {
  scratch_.write("mixed.yaml", "variants: [{command: ls}, stencil]");
  scratch_.write("typo.yaml", "variants: [{command: 'ls {size}'}]\ncases: [{sise: 1}]");
  scratch_.write("cold.yaml", "variants: [{command: ls}]\ndefaults: {cache: cold}");
  for (const auto& [words, cause] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"a", " "}, "the command is empty"},
           {{"-N", "echo 'a"}, "a quote is not closed"},
           {{"-N", "wc -l <in.txt"}, "'<' needs a shell"},
           {{"-N", "ls | wc"}, "'|' needs a shell"},
           {{"--ignore-failure=some", "a"}, "'some' is no list of exit codes"},
           {{"--output", "null", "a"}, "hyperfine's --output=null is not offered"},
           {{"--min-runs=3", "a"}, "no option '--min-runs"},
           {{"--input=/dev/zero", "a"}, "is no plain file"},
           {{"-L", "n", "1,2", "echo {m}"}, "-L n: no command has {n}"},
           {{"-pa", "-pb", "x", "y", "z"}, "--prepare is given 2 times for 3 commands"},
           {{"--warmup=x", "a"}, "--warmup x: give a whole number"},
           {{"--build=make", "a"}, "--build is for --revisions"},
           {{"-N", "typo.yaml"}, "--no-shell is for commands"},
           {{"mixed.yaml"}, "mixed.yaml:1:27: a command can race only other commands"},
           {{"typo.yaml"}, "did you mean 'size'"},
           {{"cold.yaml"}, "'cache' is a setting that commands do not have"}}) {
    const Ran ran = race(words);
    EXPECT_EQ(ran.code, 2) << cause;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "decodebench.db"));
}

}  // namespace
}  // namespace decodebench::test
