// --profile, with the real profilers. The planted function is absent from the baseline, so it leads
// on any machine.
#include "core/analysis/profiles.hpp"
#include "core/profile/stacks.hpp"
#include "tests/suites/suite_test.hpp"

namespace decodebench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(Stacks, TheProgramsStartIsTakenOutFunctionByFunction) {
  const Numbers full{
      {"main;load", 105}, {"main;load;copy", 100}, {"main;run;copy", 300}, {"main;run", 700}};
  const Numbers rest = profile::without_start(full, {{"main;load", 100}, {"main;load;copy", 100}});
  EXPECT_THAT(
      self_times(profile::share_out(rest, Seconds(2))),
      ElementsAre(Pair("copy", testing::DoubleEq(0.6)), Pair("run", testing::DoubleEq(1.4))));
}

TEST(Stacks, FunctionsAreComparedByTheirTimeAndNotByTheirShare) {
  // The share of `steady` halves, and its time stays the same.
  const auto changed =
      analysis::changed_functions({{"main;steady", 8}, {"main;grew", 1}, {"main;shrank", 1}},
                                  {{"main;steady", 8}, {"a;grew", 6}, {"b;grew", 6}});
  ASSERT_EQ(changed.size(), 2);
  EXPECT_EQ(changed[0].function, "grew");
  EXPECT_EQ(changed[0].change(), 11);
  EXPECT_EQ(changed[1].function, "shrank");
}

constexpr const char* c_functions = R"(
static volatile long sink;
__attribute__((noinline)) void usual(void) { for (int i = 0; i < 300000; ++i) sink = sink * 3 + 1; }
__attribute__((noinline)) void planted(void) { for (int i = 0; i < EXTRA; ++i) sink = sink * 5 + 1; }
)";

constexpr const char* python_functions = R"(
def usual():
    for i in range(20000): i * i
def planted():
    for i in range(200000): i * i
)";

class Profiles : public SuiteTest {
 protected:
  /// A container may forbid either profiler, even in CI.
  bool can_use_perf() {
    return shell("perf record --no-buildid-cache -e cpu-clock -o probe true").code == 0;
  }
  bool can_use_py_spy() {
    return shell("py-spy record -f raw -o probe -- python -c 'sum(range(10**7))'; test -s probe")
                   .code == 0 ||
           std::filesystem::exists(scratch_ / "probe");
  }

  static std::string first_function(const nlohmann::json& summary) {
    return summary["comparisons"][0].at("profile")[0]["function"];
  }
};

TEST_F(Profiles, ACommandsPlantedFunctionLeadsTheTableAndIsInTheFlameGraph) {
  if (!can_use_perf()) GTEST_SKIP() << "perf is missing, or may not record here";
  scratch_.write(
      "work.c",
      c_functions +
          std::string("int main(void) { for (int i = 0; i < 10; ++i) usual(), planted(); }"));
  must_run("cc -O1 -DEXTRA=0 work.c -o old; cc -O1 -DEXTRA=3000000 work.c -o new");
  EXPECT_EQ(first_function(race({"./old", "./new", "--runs=5", "--metric=cpu", "--profile"})),
            "planted");
  EXPECT_THAT(with({"report"}).out, testing::ContainsRegex("function\n.*planted\n"));
  EXPECT_THAT(with({"report", "--format=html"}).out,
              testing::AllOf(HasSubstr("class=\"flame\""), HasSubstr("<title>planted: ")));
  EXPECT_THAT(with({"report"}).out, testing::Not(HasSubstr("machine code")));
  ASSERT_EQ(decodebench({"merge", "store.db", "--db", "copy.db"}).code, 0);
  EXPECT_EQ(first_function(decodebench({"report", "--format=json", "--db", "copy.db"}).json()),
            "planted");
}

TEST_F(Profiles, CodeThatHasOnlyMovedIsSaidToBeTheSame) {
  if (!can_use_perf()) GTEST_SKIP() << "perf is missing, or may not record here";
  scratch_.write(
      "work.c",
      c_functions + std::string("int main(void) { for (int i = 0; i < 2000; ++i) usual(); }"));
  scratch_.write("unused.c",
                 "long table[999] = {1}; long unused(int i) { return table[i] * table[i + 1]; }");
  must_run(
      "cc -O1 -DEXTRA=0 work.c -o old; cc -O1 -DEXTRA=0 unused.c work.c -o moved; sed "
      "s/300000/300001/ work.c | cc -O1 -DEXTRA=0 -xc - -o other");
  const nlohmann::json results =
      race({"-N", "./old", "./moved", "./other", "--runs=1", "--warmup=0", "--profile"})["results"];
  EXPECT_THAT(results[1]["remarks"].dump(), HasSubstr("the same machine code"));
  EXPECT_THAT(results[2]["remarks"].dump(), testing::Not(HasSubstr("machine code")));
}

TEST_F(Profiles, BisectProfilesTheBenchmarkAtTheCommitThatItFound) {
  if (!can_use_perf() || lacks("test -e /usr/include/benchmark"))
    GTEST_SKIP() << "perf or Google Benchmark is missing";
  scratch_.write("my repo/bench.cpp",
                 "#include <benchmark/benchmark.h>\n#include \"extra.h\"\n" +
                     std::string(c_functions) +
                     "void work(benchmark::State& s) { for (auto _ : s) usual(), planted(); "
                     "}\nBENCHMARK(work); BENCHMARK_MAIN();");
  launcher_ = {"env", "--chdir", "my repo"};
  in_repository(
      "echo '#define EXTRA 0' >extra.h; commit fast; echo '#define EXTRA 9000000' >extra.h; commit "
      "slow");
  const nlohmann::json found =
      with({"bisect", "--revisions", "HEAD^..HEAD", "--build",
            "c++ -O1 bench.cpp -lbenchmark -o bench", "./bench", "--profile", "--format=json"})
          .json();
  EXPECT_EQ(found["subject"], "slow");
  EXPECT_EQ(found.at("profile")[0]["function"], "planted");
}

TEST_F(Profiles, NeitherTheProgramsStartNorUntimedSetUpTakesTheBlame) {
  if (!can_use_perf() || lacks("test -e /usr/include/benchmark"))
    GTEST_SKIP() << "perf or Google Benchmark is missing";
  scratch_.write("bench.cpp", "#include <benchmark/benchmark.h>\n" + std::string(c_functions) + R"(
    void fixed(benchmark::State& s) { for (auto _ : s) usual(), planted(); }
    void paused(benchmark::State& s) { for (auto _ : s) { s.PauseTiming(); for (int i = 20; i--;) usual(); s.ResumeTiming(); usual(); } }
    BENCHMARK(fixed)->Iterations(100); BENCHMARK(paused); BENCHMARK_MAIN();)");
  must_run(
      "c++ -O1 -DEXTRA=0 bench.cpp -lbenchmark -o old; c++ -O1 -DEXTRA=3000000 bench.cpp "
      "-lbenchmark -o new");
  EXPECT_EQ(first_function(race({"./old", "./new", "--filter=fixed", "--runs=1", "--profile"})),
            "planted");
  EXPECT_THAT(
      race({"./old", "--filter=paused", "--runs=1", "--profile"})["results"][0]["remarks"].dump(),
      HasSubstr("set-up that it does not time"));
}

TEST_F(Profiles, APluginsProfileNamesItsOwnCode) {
  if (!can_use_perf()) GTEST_SKIP() << "perf is missing, or may not record here";
  ASSERT_EQ(with({"run", "calibration", "--set=iterations=3", "--profile"}).code, 0);
  EXPECT_THAT(with({"query", "SELECT DISTINCT variant FROM profiles", "--format=json"}).out,
              HasSubstr("variant"));
  EXPECT_FALSE(first_function(with({"report", "--format=json"}).json()).starts_with("["));
}

TEST_F(Profiles, PythonFunctionsCommandsAndSuitesAreProfiledByPySpy) {
  if (!can_use_py_spy()) GTEST_SKIP() << "py-spy is missing, or may not attach here";
  scratch_.write("work.py", python_functions + std::string(R"(
import os
def work(extra=os.environ.get("EXTRA")):
    usual()
    if extra: planted()
def test_work(benchmark): benchmark(work)
if __name__ == "__main__":
    for _ in range(1000): work()
)"));
  for (const std::string line : {"python work.py", "pytest work.py"})
    EXPECT_EQ(first_function(race({line, "EXTRA=1 " + line, "--runs=1", "--profile",
                                   line.starts_with("python") ? "--metric=cpu" : "--quiet"})),
              "planted (work.py)")
        << line;
  env_["PYTHONPATH"] = build_file("lib/decodebench/python");
  const Ran ran = shell(R"(python -c '
import decodebench, work
print(decodebench.race({"old": lambda: work.work() or 1, "new": lambda: work.work(True) or 1}, iterations=3, profile=True))')");
  EXPECT_THAT(ran.out, testing::ContainsRegex("function\n.*planted \\(work.py\\)\n")) << ran.err;
}

TEST_F(Profiles, WithoutAProfilerTheVerdictStandsAndTheMessageSaysHowToGetOne) {
  must_run("mkdir tools; ln -s \"$(command -v sh)\" tools");
  env_["PATH"] = scratch_ / "tools";
  const Ran ran = with({"race", "echo a", "echo  a", "--runs=3", "--profile"});
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.out,
              testing::AllOf(HasSubstr("speedup"),
                             HasSubstr("perf is not installed; install the package linux-perf")));
}

}  // namespace
}  // namespace decodebench::test
