// An importer tells benchmarks apart as the tool that wrote them does.
#include <fmt/core.h>

#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Identifying : public ProgramTest {
 protected:
  [[nodiscard]] Ran attempt(std::vector<std::string> args) const {
    args.insert(args.begin(), {"import", "--format=json"});
    return decodebench(args);
  }
  [[nodiscard]] json imported(const std::vector<std::string>& args) const {
    return attempt(args).json();
  }

  /// Makes Google Benchmark's JSON, with three repetitions of each benchmark.
  static json suite(const std::vector<std::pair<std::string, double>>& benchmarks) {
    json rows = json::array();
    for (int repetition = 0; repetition < 3; ++repetition) {
      for (std::size_t i = 0; i < benchmarks.size(); ++i) {
        const std::size_t family = repetition == 0 ? benchmarks.size() - 1 - i : i;
        rows += {{"name", benchmarks[family].first},
                 {"family_index", family},
                 {"run_type", "iteration"},
                 {"repetition_index", repetition},
                 {"real_time", benchmarks[family].second + repetition}};
      }
    }
    return {{"context", {{"num_cpus", 2}}}, {"benchmarks", rows}};
  }
  void save(const std::string& name,
            const std::vector<std::pair<std::string, double>>& benchmarks) const {
    scratch_.write(name, suite(benchmarks).dump(2));
  }
};

TEST_F(Identifying, BenchmarksOfOneNameStayApart) {
  save("a.json", {{"BM", 100}, {"BM", 200}, {"BM", 300}});
  save("b.json", {{"BM", 100}, {"BM", 200}, {"BM", 902}});
  const json pairs = imported({"a.json", "b.json"})["comparisons"];
  ASSERT_EQ(pairs.size(), 3);
  EXPECT_NEAR(row(pairs, {{"case", "BM (3)"}, {"verdict", "slower"}})["speedup"], 1.0 / 3, 1e-9);
  scratch_.write("old.json",
                 R"({"benchmarks": [{"name": "BM", "repetition_index": 0, "real_time": 1},
                                                {"name": "BM", "repetition_index": 0, "real_time": 9}]})");
  EXPECT_EQ(imported({"old.json"})["cases"].size(), 2);
}

TEST_F(Identifying, PrintedLinesAndSeveralDocumentsLoseNoRecord) {
  const std::string first = R"({
  "context": {"num_cpus": 2},
  "benchmarks": [
setting up, with "quotes", [brackets] and {braces}
    {
      "name": "a", "real_time": 1
    }[INFO] 12, 13
{1, 2}
{"apple", "pear"}
{"name": "worker", "pid": 3}
sizes: [
 1
]
,
    {
      "name": "b", "real_time": 2
    }done
  ]
}
)";
  scratch_.write("both.json", first + suite({{"c", 3}}).dump());
  const json whole = imported({"both.json"});
  EXPECT_EQ(whole["cases"].size(), 3);
  EXPECT_EQ(whole["run"]["state"], "complete");
  scratch_.write("crashed.json",
                 first.substr(0, first.find("done")) + "\n" +
                     R"({"context": {}, "benchmarks": [{"name": "c", "real_time": 4}]})");
  const json cut = imported({"crashed.json"});
  EXPECT_EQ(cut["cases"].size(), 3);
  EXPECT_EQ(cut["run"]["state"], "partial");
  scratch_.write("spoilt.json",
                 suite({{"d", 5}}).dump() + R"({"benchmarks": [{"name": "e" "real_time": 4}]})");
  EXPECT_EQ(imported({"spoilt.json"})["run"]["state"], "partial");
}

TEST_F(Identifying, AggregatesAloneGiveAVerdict) {
  for (const auto& [name, time] : {std::pair{"a.json", 100.0}, {"b.json", 200.0}}) {
    json rows = json::array();
    for (const auto& [kind, value] :
         {std::pair{"mean", time}, {"median", time}, {"stddev", time / 100}}) {
      rows += {{"name", fmt::format("BM_{}", kind)},
               {"run_name", "BM"},
               {"run_type", "aggregate"},
               {"aggregate_name", kind},
               {"repetitions", 10},
               {"real_time", value}};
    }
    scratch_.write(name, json{{"benchmarks", rows}}.dump());
  }
  EXPECT_EQ(imported({"a.json", "b.json"})["comparisons"][0]["verdict"], "slower");
  EXPECT_EQ(decodebench({"report", "--format=json"}).json()["comparisons"][0]["verdict"], "slower");
}

TEST_F(Identifying, ALocalesSeparatorIsNamed) {
  for (const auto& [number, name] : {std::pair{"123,456", "a comma"},
                                     {"1.234.567", "a point"},
                                     {"12'345", "an apostrophe"},
                                     {"12\xc2\xa0"
                                      "345",
                                      "a space"}}) {
    scratch_.write("a.json", fmt::format(R"({{"benchmarks": [{{"name": "a", "real_time": 1}},
      {{"name": "b", "iterations": {},
        "real_time": 1}}]}})",
                                         number));
    const Ran ran = attempt({"a.json"});
    EXPECT_EQ(ran.code, 2);
    EXPECT_THAT(ran.err, testing::AllOf(HasSubstr(name), HasSubstr("separator")));
  }
}

TEST_F(Identifying, SeveralSuitesOfTwoBuildsAreTwoVariants) {
  double time = 100;
  for (const char* pattern : {"{0}/{1}.json", "{1}/{0}.json", "{0}_{1}.json", "{1}-{0}.json"}) {
    std::vector<std::string> files;
    for (const char* build : {"old", "new"}) {
      for (const char* name : {"sort", "hash"})
        save(files.emplace_back(fmt::format(fmt::runtime(pattern), build, name)), {{name, ++time}});
    }
    const json pairs = imported(files)["comparisons"];
    EXPECT_EQ(pairs.size(), 2) << pattern;
    row(pairs, {{"case", "hash"}, {"baseline", "old"}, {"variant", "new"}});
  }
  for (const char* name : {"p", "q", "r", "s"})
    save(name, {{*name < 'r' ? "sort" : "hash", ++time}});
  EXPECT_THAT(attempt({"p", "q", "r", "s"}).err, HasSubstr("give each its variant, as in old=p"));
  EXPECT_EQ(imported({"old=p", "new=q", "old=r", "new=s"})["comparisons"].size(), 2);
}

TEST_F(Identifying, SuitesThatShareOneNameAmongManyAreNotRaced) {
  save("a.json", {{"empty", 1}, {"a", 2}, {"b", 3}, {"c", 4}});
  save("b.json", {{"empty", 5}, {"d", 6}, {"e", 7}, {"f", 8}});
  const Ran ran = attempt({"a.json", "b.json"});
  EXPECT_EQ(ran.json()["results"].size(), 8);
  EXPECT_TRUE(ran.json()["comparisons"].empty());
  EXPECT_THAT(ran.err, HasSubstr("write old=a.json new=b.json"));
  EXPECT_EQ(imported({"old=a.json", "new=b.json"})["comparisons"].size(), 1);
}

TEST_F(Identifying, ANameThatTwoSuitesSharePairsWithinEach) {
  for (const auto& [build, time] : {std::pair{"old", 1.0}, {"new", 2.0}}) {
    save(fmt::format("{}/sort.json", build),
         {{"setup", 100}, {"a", time}, {"b", time}, {"c", time}});
    save(fmt::format("{}/hash.json", build), {{"setup", 900}, {"d", time}});
  }
  const json pairs =
      imported({"old/sort.json", "old/hash.json", "new/hash.json", "new/sort.json"})["comparisons"];
  EXPECT_EQ(pairs.size(), 6);
  row(pairs, {{"case", "setup"}, {"speedup", 1}});
  row(pairs, {{"case", "setup (2)"}, {"speedup", 1}});
}

TEST_F(Identifying, PytestsTestsPairByTheirIds) {
  for (const int number : {1, 2}) {
    scratch_.write(
        fmt::format("{}.json", number),
        fmt::format(
            R"({{"benchmarks": [{{"name": "t[x]", "fullname": "f.py::t[x]", "params": {{"path": "/tmp/pytest-{0}"}}, "stats": {{"median": {0}}}}}]}})",
            number));
    ASSERT_EQ(attempt({fmt::format("{}.json", number)}).code, 0);
  }
  EXPECT_EQ(decodebench({"compare", "1", "2", "--format=json"}).json()["comparisons"].size(), 1);
  EXPECT_EQ(imported({"1.json", "2.json"})["comparisons"].size(), 1);
}

TEST_F(Identifying, AParametersValuesCanBeTheVariants) {
  json results = json::array();
  for (const char* size : {"1", "2"}) {
    for (const auto& [branch, time] : {std::pair{"fast", 1}, {"main", 2}}) {
      results += {{"command", fmt::format("./{}/x {}", branch, size)},
                  {"times", {time, time, time}},
                  {"parameters", {{"branch", branch}, {"size", size}}}};
    }
  }
  scratch_.write("scan.json", json{{"results", results}}.dump());
  for (const char* baseline : {"main", "branch=main"}) {
    const json pairs = imported({"scan.json", "--baseline", baseline})["comparisons"];
    EXPECT_EQ(pairs.size(), 2);
    row(pairs, {{"baseline", "main"}, {"variant", "fast"}, {"verdict", "faster"}});
  }
  EXPECT_EQ(imported({"scan.json", "--label=x"})["comparisons"].size(), 2);
}

TEST_F(Identifying, FailedRunsHaveTimesOnRequestAndAnEmptyCommandIsKept) {
  scratch_.write("a.json",
                 R"({"results": [{"command": "", "times": [1, 2, 3], "exit_codes": [1, 1, 1]}]})");
  EXPECT_THAT(row(imported({"a.json"})["results"], {{"status", "error"}})["remarks"].dump(),
              HasSubstr("--ignore-failure"));
  for (const char* flag : {"--ignore-failure", "--label=x"}) {
    EXPECT_THAT(row(imported({"a.json", flag})["results"], {{"median_s", 2}})["remarks"].dump(),
                HasSubstr("3 of 3 runs failed"));
  }
}

TEST_F(Identifying, EachOfComposableKernelsExamplesIsACase) {
  for (const char* before : {"", "a_m_k: dim 2, lengths {64, 64}, strides {64, 1}\n",
                             "$ ./bin/example_gemm_xdl_fp16 1 1 1\n"}) {
    scratch_.write("a.log", fmt::format("{0}Perf: 0.02 ms, 1 TFlops, 2 GB/s, Gemm<1>\n{0}Perf: "
                                        "0.09 ms, 1 TFlops, 2 GB/s, Gemm<1>\n",
                                        before));
    const json summary = imported({"a.log"});
    ASSERT_EQ(summary["results"].size(), 2) << before;
    EXPECT_DOUBLE_EQ(summary["results"][1]["median_s"], 9e-5);
    EXPECT_EQ(summary["run"]["state"], "complete");
  }
}

}  // namespace
}  // namespace decodebench::test
