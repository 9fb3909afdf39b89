// Each framework, as its own makers built it, on the suites in tests/suites/samples.
#include "core/base/files.hpp"
#include "tests/suites/suite_test.hpp"

namespace decodebench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class GoogleBenchmark : public SuiteTest, public testing::WithParamInterface<std::string> {};

TEST_P(GoogleBenchmark, EachBenchmarkIsACaseAndNoneStopsAnother) {
  env_["LINK"] = GetParam() == "newest"
                     ? "-I" + tools_ + "/include -L" + tools_ + "/lib -Wl,-rpath," + tools_ + "/lib"
                     : "";
  if (lacks("test -e /usr/include/benchmark -a -e \"$TOOLS/include/benchmark\""))
    GTEST_SKIP() << "./dev setup-tests installs Google Benchmark";
  must_run(
      R"(c++ "$SAMPLES/google.cpp" $LINK -lbenchmark -o old; c++ -DNEW "$SAMPLES/google.cpp" $LINK -lbenchmark -o new)");
  const nlohmann::json summary = race({"./old", "./new"}, 3);
  EXPECT_THAT(
      outcomes(summary),
      ElementsAre(Pair("added/manual_time", "skipped ok"),
                  Pair("crashes/manual_time", "ok crashed"), Pair("fails/manual_time", "ok error"),
                  Pair("fixed/iterations:3/repeats:2/manual_time/threads:1", "slower 0.50"),
                  Pair("removed/manual_time", "ok skipped"),
                  Pair("slower<std::map<int, a[2]>>(+*)/manual_time", "slower 0.77"),
                  Pair("steady/manual_time", "same 1.00"), Pair("twice/manual_time", "same 1.00"),
                  Pair("twice/manual_time (2)", "faster 2.00")));
  EXPECT_EQ(
      row(summary["results"], {{"case", "fails/manual_time"}, {"variant", "./new"}})["message"],
      "no such file");
  EXPECT_NEAR(row(summary["results"], {{"case", "steady/manual_time"}})["median_s"], 1e-3, 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Suites, GoogleBenchmark, testing::Values("debian", "newest"));

using Frameworks = SuiteTest;

TEST_F(Frameworks, GoSubBenchmarksRaceThroughTheProgramAndThroughGoTest) {
  if (lacks("go version")) GTEST_SKIP() << "./dev setup-tests installs Go";
  must_run(
      R"(mkdir -p 'my module/inner'; cd 'my module'; cp "$SAMPLES/suite_test.go" inner; echo 'module sample' >go.mod; go test -c -o ../suite ./inner)");
  const nlohmann::json summary =
      race({"SIDE=old ./suite", "SIDE=new ./suite -test.benchtime 1h"}, 3);
  EXPECT_THAT(
      outcomes(summary),
      ElementsAre(Pair("BenchmarkFails", "ok error"), Pair("BenchmarkPanics/inner", "ok error"),
                  Pair("BenchmarkSteady", "same 1.00"),
                  Pair("BenchmarkSteadyToo/size-16", "faster 2.00"),
                  Pair("BenchmarkSteadyToo/size=1_(a+b)", "slower 0.77")));
  EXPECT_THAT(outcomes(race(
                  {"-L", "side", "old,new",
                   "cd 'my module' && SIDE={side} go test -run XXX -bench Too/16 -count=9 ./..."})),
              ElementsAre(Pair("sample/inner/BenchmarkSteadyToo/size-16", "faster 2.00")));
  EXPECT_THAT(
      outcomes(race({"./suite -test.bench 'Too/(a|none)|Steady$|Too/16|Too/-16'", "--runs=1"})),
      ElementsAre(testing::Key("BenchmarkSteady"), testing::Key("BenchmarkSteadyToo/size-16"),
                  testing::Key("BenchmarkSteadyToo/size=1_(a+b)")));
}

TEST_F(Frameworks, PytestBenchmarksKeepTheirFixturesTimersAndAssertions) {
  if (lacks("python -c 'import pytest_benchmark'"))
    GTEST_SKIP() << "./dev setup-torch installs pytest-benchmark";
  must_run(
      R"(cp "$SAMPLES/bench_sample.py" test_a.py; printf '[pytest]\naddopts = --benchmark-skip\n' >pytest.ini
    printf 'import os\nassert os.environ["SIDE"] == "old"\ndef test_b(benchmark): benchmark(int)\n' >test_b.py)");
  const nlohmann::json summary =
      race({"SIDE=old python -m pytest", "SIDE=new PYTHONPATH=. pytest -x", "--runs=3"}, 3);
  EXPECT_THAT(outcomes(summary),
              ElementsAre(Pair("test_a.py::test_crashes", "ok crashed"),
                          Pair("test_a.py::test_pedantic", "faster 2.00"),
                          Pair("test_a.py::test_skipped", "skipped skipped"),
                          Pair("test_a.py::test_spend[slower (a+b)]", "slower 0.77"),
                          Pair("test_a.py::test_spend[steady]", "same 1.00"),
                          Pair("test_a.py::test_used_up", "slower 0.50"),
                          Pair("test_a.py::test_wrong", "ok error"),
                          Pair("test_b.py::test_b", "ok error")));
  // Three replicates of two processes each set the module up once. The one that crashed never tore
  // it down.
  const std::vector<std::string> events = split(read_file(scratch_ / "events"), '\n');
  EXPECT_EQ(std::ranges::count(events, "up"), 6);
  EXPECT_EQ(std::ranges::count(events, "down"), 5);
}

TEST_F(Frameworks, TwoCheckoutsThatImportOnePackageAreRefused) {
  if (lacks("python -c 'import pytest_benchmark'"))
    GTEST_SKIP() << "./dev setup-torch installs pytest-benchmark";
  for (const std::string side : {"old", "new"}) {
    scratch_.write(side + "/src/package/__init__.py", "");
    scratch_.write(side + "/test_a.py",
                   "import package\ndef test_a(benchmark): benchmark.pedantic(sum, [range(99)])\n");
  }
  env_["PYTHONPATH"] = scratch_ / "new/src";
  EXPECT_THAT(with({"race", "cd old && pytest", "cd new && pytest"}).err,
              HasSubstr("so one copy would race itself"));
  // Six samples in five replicates take a second process in one of them.
  EXPECT_EQ(race({"cd old && PYTHONPATH=src pytest", "cd new && pytest",
                  "--runs=6"})["results"][0]["samples"],
            6);
}

TEST_F(Frameworks, APytestRunWithoutBenchmarksIsTimedAsAProcess) {
  if (lacks("python -c 'import pytest_benchmark'"))
    GTEST_SKIP() << "./dev setup-torch installs pytest-benchmark";
  scratch_.write("test_plain.py", "def test_plain(): pass\n");
  EXPECT_THAT(outcomes(race({"pytest", "pytest -q", "--no-compare", "--runs=1", "--warmup=0"})),
              ElementsAre(Pair("command", testing::StartsWith("inconclusive"))));
}

TEST_F(Frameworks, Catch2BenchmarksOfOneTestCaseShareItsProcesses) {
  if (lacks("test -e \"$TOOLS/include/catch2\""))
    GTEST_SKIP() << "./dev setup-tests installs Catch2";
  must_run(
      R"(for side in OLD NEW; do c++ -D$side -I"$TOOLS/include" "$SAMPLES/catch2.cpp" -L"$TOOLS/lib" -Wl,-rpath,"$TOOLS/lib" -lCatch2Main -lCatch2 -o $side; done)");
  const nlohmann::json summary = race({"./OLD", "./NEW --benchmark-samples 1000", "--runs=1"}, 3);
  EXPECT_THAT(outcomes(summary),
              ElementsAre(Pair("breaks/after the check", "ok error"),
                          Pair("sleep, [twice]/inner/short", HasSubstr("inconclusive")),
                          Pair("sleep, [twice]/long", HasSubstr("inconclusive"))));
  // A sleep never ends early, so these bounds hold on any machine.
  EXPECT_GE(row(summary["results"], {{"case", "sleep, [twice]/long"}})["median_s"], 0.02);
  EXPECT_GE(row(summary["results"], {{"case", "sleep, [twice]/inner/short"}})["median_s"], 0.002);
}

using FullFrameworks = SuiteTest;

TEST_F(FullFrameworks, CriterionRacesThroughTheProgramAndThroughCargo) {
  if (lacks("cargo --version && test -d /usr/share/cargo/registry/criterion-0*"))
    GTEST_SKIP() << "./dev test-full installs Criterion.rs";
  scratch_.write("Cargo.toml",
                 "[package]\nname = 'sample'\nversion = '0.1.0'\nedition = "
                 "'2021'\n[dev-dependencies]\ncriterion = '0'\n[[bench]]\nname = 'sample'\nharness "
                 "= false\n[profile.bench]\nopt-level = 0\n");
  scratch_.write(".cargo/config.toml",
                 "[source.crates-io]\nreplace-with = 'debian'\n[source.debian]\ndirectory = "
                 "'/usr/share/cargo/registry'\n");
  must_run(R"(mkdir benches; cp "$SAMPLES/criterion.rs" benches/sample.rs)");
  EXPECT_THAT(outcomes(race({"-L", "side", "old,new", "SIDE={side} cargo bench", "--runs=3"}, 3)),
              ElementsAre(Pair("sum", "skipped error"), Pair("sum (a+b)/[2]", "slower 0.77")));
  must_run("cp \"$(find target -name 'sample-*' -type f -executable)\" suite");
  EXPECT_THAT(
      outcomes(race({"-L", "side", "new,old", "SIDE={side} ./suite --bench a.b", "--runs=1"})),
      ElementsAre(Pair("sum (a+b)/[2]", "inconclusive 1.30")));
}

}  // namespace
}  // namespace decodebench::test
