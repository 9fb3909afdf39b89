// Tests the parsers on small files in the repository, and on real files in $DECODEBENCH_TEST_DATA.
#include <fmt/core.h>

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/importers/arrange.hpp"
#include "reports/render.hpp"
#include "tests/support/program.hpp"
#include "tests/support/samples.hpp"

namespace decodebench::importers {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using test::row;
using testing::HasSubstr;

std::string ours(const std::string& name) {
  return read_file(test::source_file("tests/fuzz/inputs/results/good-" + name));
}

RunRecord run_of(const std::string& bytes, const std::string& baseline = "") {
  return arrange({read_source("file", bytes)}, {baseline});
}

json summary_of(const RunRecord& run) {
  return json::parse(reports::json_of(analysis::summarise(run)));
}

/// Returns the repository's sample files, followed by the real files if they are available.
std::vector<fs::path> samples() {
  std::vector<fs::path> files;
  for (const auto& file : fs::directory_iterator(test::source_file("tests/fuzz/inputs/results"))) {
    if (file.path().filename().string().starts_with("good")) files.push_back(file);
  }
  if (const char* folder = std::getenv("DECODEBENCH_TEST_DATA")) {
    for (const auto& file : fs::recursive_directory_iterator(fs::path(folder) / "formats")) {
      if (file.is_regular_file() && file.path().extension() != ".md") files.push_back(file);
    }
  }
  return files;
}

TEST(Import, GoogleBenchmarksRepetitionsAreSamplesAndItsAggregatesAreNot) {
  const json summary = summary_of(run_of(ours("google.json")));
  const json& results = summary["results"];
  ASSERT_EQ(results.size(), 5);
  EXPECT_EQ(summary["run"]["started_at"], "2026-03-01T10:00:00Z");
  EXPECT_DOUBLE_EQ(row(results, {{"case", "BM_old/8"}, {"samples", 3}})["median_s"], 4e-3);
  EXPECT_DOUBLE_EQ(row(results, {{"case", "BM_new/8"}, {"parameters", {{"arg1", 8}}}})["median_s"],
                   2e-3);
  EXPECT_EQ(row(results, {{"case", "BM_\"NaN}_mean"}})["counters"], json({{"low", nullptr}}));
  EXPECT_DOUBLE_EQ(row(results, {{"case", "BM_brief"}, {"samples", 0}})["median_s"], 7e-9);
  EXPECT_EQ(row(results, {{"case", "BM_off"}, {"status", "skipped"}})["median_s"], nullptr);
}

TEST(Import, ANumberInQuotesIsRead) {
  const json summary = summary_of(run_of(
      R"({"results": [{"command": "a", "mean": "0.5", "times": ["0.25", "5e-1", "0.75"]}]})"));
  EXPECT_DOUBLE_EQ(row(summary["results"], {{"samples", 3}})["median_s"], 0.5);
}

TEST(Import, AFamilyAsTheBaselineRacesOneFilesBenchmarks) {
  const json pair = summary_of(run_of(ours("google.json"), "BM_old"))["comparisons"].at(0);
  EXPECT_EQ(pair["variant"], "BM_new");
  EXPECT_EQ(pair["verdict"], "faster");
  EXPECT_NEAR(pair["speedup"], 2, 1e-9);
  EXPECT_LT(pair["speedup_low"], 2 / 1.07);
  EXPECT_THAT(test::message_of<InputError>([] { run_of(ours("google.json"), "BM_odl"); }),
              HasSubstr("did you mean 'BM_old'"));
}

TEST(Import, PytestsDataAreSamplesOnlyWhenWhole) {
  const json summary = summary_of(run_of(ours("pytest.json")));
  EXPECT_EQ(summary["run"]["revision"], "c0ffee-dirty");
  EXPECT_EQ(row(summary["results"], {{"samples", 3}, {"median_s", 0.2}})["parameters"],
            json({{"n", 2}}));
  EXPECT_EQ(row(summary["results"], {{"samples", 0}, {"median_s", 0.5}, {"mean_s", 0.6}})["p95_s"],
            nullptr);
}

TEST(Import, HyperfinesCommandsRaceAndAFailedOneWinsNothing) {
  const json summary = summary_of(run_of(ours("hyperfine.json")));
  ASSERT_EQ(summary["comparisons"].size(), 1);
  row(summary["comparisons"], {{"case", "level=1"},
                               {"baseline", "gzip -{level} f1"},
                               {"variant", "zstd -{level} f1"},
                               {"verdict", "inconclusive"}});
  EXPECT_EQ(row(summary["results"], {{"status", "error"}})["message"],
            "1 of 2 runs failed, the first with exit code 2");
  EXPECT_EQ(summary["overall"][0]["speedup"], nullptr);
}

TEST(Import, EachValueOfAScanIsComparedWithHyperfinesReference) {
  const json comparisons = summary_of(run_of(R"({"results": [
      {"command": "sleep 0.2", "times": [0.1, 0.1, 0.1]},
      {"command": "sleep 0.2", "times": [0.2, 0.2, 0.2], "parameters": {"t": "0.2"}},
      {"command": "sleep 0.4", "times": [0.4, 0.4, 0.4], "parameters": {"t": "0.4"}}]})"))
      ["comparisons"];
  for (const auto& [name, speedup] : {std::pair{"t=0.2", 0.5}, {"t=0.4", 0.25}}) {
    EXPECT_NEAR(
        row(comparisons,
            {{"case", name}, {"baseline", "sleep 0.2"}, {"variant", "sleep {t}"}})["speedup"],
        speedup, 1e-9);
  }
}

TEST(Import, AnObjectsAddressIsNoPartOfACase) {
  const auto identity = [](const std::string& address) {
    return run_of(
               R"({"benchmarks": [{"name": "t[f]", "stats": {"median": 1}, "params": {"f": "<function f at 0x)" +
               address + R"(>"}}]})")
        .cases.at(0)
        .identity;
  };
  EXPECT_EQ(identity("7f66"), identity("7fa0"));
}

TEST(Import, HyperfinesTimesOfZeroAreSamples) {
  row(summary_of(run_of(R"({"results": [{"command": ":", "times": [0, 1, 2]}]})"))["results"],
      {{"samples", 3}, {"median_s", 1}});
}

TEST(Import, BrokenJsonIsRefusedWithItsLine) {
  EXPECT_THAT(
      test::message_of<InputError>([] { run_of("{\"benchmarks\": [\n{\"name\": \"a\",}]}"); }),
      HasSubstr("line 2"));
}

TEST(Import, TheProfilersOutputGivesItsBestRightInstance) {
  const json results = summary_of(run_of(ours("profiler.log")))["results"];
  ASSERT_EQ(results.size(), 4);
  row(results,
      {{"variant", "fp16"}, {"median_s", 0.25e-3}, {"used", {{"instance", "Gemm<256, 128>"}}}});
  row(results, {{"variant", "fp16"}, {"median_s", 0.5e-3}, {"case", "ALayout=RowMajor M=64 N=32"}});
  row(results, {{"variant", "fp32"}, {"median_s", 0.75e-3}});
  const json gradient = row(results, {{"variant", "int8"}, {"flop", 2 * 8 * 16 * 4 * 9 * 100}});
  EXPECT_DOUBLE_EQ(gradient["median_s"], 15e-6);
}

TEST(Import, EarlierTablesAreACurveAndAppendedTuningsStayApart) {
  const json summary = summary_of(run_of(ours("tuning.log")));
  ASSERT_EQ(summary["tunings"].size(), 2);
  const json& first = summary["tunings"][0];
  EXPECT_NEAR(first["weighted_s"], 53e-6, 1e-12);
  EXPECT_EQ(std::tuple(first["trials"], first["terminated"], first["length_s"]),
            std::tuple(24, 1, 120));
  ASSERT_EQ(first["curve"].size(), 2);
  EXPECT_NEAR(first["curve"][0]["weighted_s"], 73.5e-6, 1e-12);
  EXPECT_NEAR(summary["tunings"][1]["weighted_s"], 4.5e-6, 1e-12);
  EXPECT_EQ(row(summary["results"], {{"case", "conv_1"}})["samples"], 1);
  EXPECT_EQ(row(summary["results"], {{"case", "softmax"}})["status"], "skipped");
}

TEST(Import, NinodesCasesPairByNameAndAnUncheckedOutputMeetsNoTarget) {
  RunRecord run = run_of(ours("ninodes.json"));
  const json summary = summary_of(run);
  EXPECT_NEAR(row(summary["comparisons"], {{"case", "a"}, {"verdict", "faster"}})["speedup"], 2,
              1e-9);
  EXPECT_NEAR(row(summary["comparisons"], {{"case", "b"}, {"speedup_low", nullptr}})["speedup"], 4,
              1e-9);
  EXPECT_EQ(summary["results"][0]["remarks"][0], "only 1 of its 25 iterations have a time");
  EXPECT_EQ(summary["overall"][0]["speedup_low"], nullptr);
  run.cases.erase(run.cases.begin());
  EXPECT_THAT(summary_of(run)["overall"][0]["target_reason"], HasSubstr("output was right"));
}

std::string around_lines(const std::string& text, const std::string& before,
                         const std::string& after) {
  std::string changed = before;
  int line = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\n') {
      changed += text[i];
      continue;
    }
    std::string prefix = i + 1 < text.size() ? before : "";
    std::ranges::replace(prefix, '7', static_cast<char>('0' + ++line % 6));
    changed.append(after).append("\n").append(prefix);
  }
  return changed;
}

TEST(Import, LineEndingsMarksColoursAndPrefixesChangeNothing) {
  const test::Scratch scratch;
  for (const fs::path& file : samples()) {
    const std::string text = read_file(file);
    const RunRecord clean = run_of(text);
    std::string wide = "\xff\xfe";
    for (const char letter : text) wide += {letter, '\0'};
    std::vector<std::string> forms{
        "\xef\xbb\xbf" + text,        wide,
        around_lines(text, "", "\r"), around_lines(text, "\x1b[1;32m", "\x1b[0m"),
        "Starting {now}\n" + text,    "Attaching\n" + around_lines(text, "web_1  | ", "")};
    for (const char* prefix :
         {"2026-03-01T10:00:07.1234567Z ", "[10:00:07] [INFO] ", "> ", "bench-1  | ",
          "7: ", "INFO:root:", "[node7] ", "job\tstep 7\t2026-03-01T10:00:07.1Z ",
          "(my job) 2026-03-01 10:00:07,120 - INFO - "}) {
      forms.push_back(around_lines(text, prefix, ""));
    }
    for (const std::string& form : forms) {
      SCOPED_TRACE(file.string() + ": " + printable(form.substr(0, 50)));
      const RunRecord run = run_of(read_text(scratch.write("form", form), form.size()));
      EXPECT_EQ(run.uuid, clean.uuid);
      EXPECT_EQ(run.remarks, clean.remarks);
    }
  }
}

/// Returns whether the file has this time anywhere, and not only as a task's last time.
bool has_time(const std::string& text, const RunRecord& whole, const CaseRecord& item,
              Seconds time) {
  if (!whole.tunings().empty())
    return text.find(fmt::format(" {:.7g}", time.count() * 1e6).substr(0, 6)) != std::string::npos;
  return std::ranges::any_of(whole.cases, [&](const CaseRecord& other) {
    return std::ranges::any_of(other.results,
                               [&](const ResultRecord& result) {
                                 return std::ranges::count(result.samples, time,
                                                           [](const Sample& sample) {
                                                             return sample.timing.wall;
                                                           }) > 0;
                               }) &&
           (other.name == item.name || whole.as_import()->format == "hyperfine");
  });
}

TEST(Import, AFileCutAnywhereGivesOnlyTimesThatItHolds) {
  for (const char* name :
       {"google.json", "hyperfine.json", "ninodes.json", "pytest.json", "tuning.log"}) {
    const std::string text = ours(name);
    const RunRecord whole = run_of(text);
    std::size_t accepted = 0;
    for (std::size_t length = 0; length + 1 < text.size(); length += 3) {
      SCOPED_TRACE(fmt::format("{} at {}", name, length));
      RunRecord cut;
      try {
        cut = run_of(text.substr(0, length));
      } catch (const InputError&) {
        EXPECT_EQ(accepted, 0);
        continue;
      }
      ++accepted;
      EXPECT_TRUE(!whole.tunings().empty() || !cut.remarks.empty());
      for (const CaseRecord& item : cut.cases) {
        for (const Sample& sample : item.results[0].samples)
          EXPECT_TRUE(has_time(text, whole, item, sample.timing.wall));
      }
    }
    EXPECT_GT(accepted, 20) << name;
  }
}

TEST(Import, ALogCutInANumberOrATableWarns) {
  const std::string log = ours("profiler.log");
  const RunRecord cut = run_of(log.substr(0, log.find("e-02")));
  EXPECT_EQ(cut.cases.size(), 2);
  EXPECT_THAT(cut.remarks, testing::ElementsAre(HasSubstr("middle of a line")));
  const std::string tables = ours("tuning.log");
  const RunRecord partial = run_of(tables.substr(0, tables.find("20.25") + 4));
  EXPECT_THAT(partial.remarks, testing::ElementsAre(HasSubstr("cut off")));
  EXPECT_NEAR(summary_of(partial)["tunings"][0]["weighted_s"], 73.5e-6, 1e-12);
}

class RealFiles : public test::ProgramTest {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("DECODEBENCH_TEST_DATA");
    if (folder == nullptr) GTEST_SKIP() << "DECODEBENCH_TEST_DATA is not set";
    formats_ = fs::absolute(folder).string() + "/formats/";
  }
  /// Imports a file, and returns the run's report as it comes back from the store.
  [[nodiscard]] json imported(const std::string& name) const {
    const test::Ran ran = decodebench({"import", formats_ + name, "--format", "json"});
    EXPECT_EQ(ran.code, 0) << ran.err;
    return ran.json();
  }

  std::string formats_;
};

TEST_F(RealFiles, TheNinodesGainIsInconclusiveAndMissesItsTarget) {
  const std::string name = "ninodes/phase1_benchmark_results.json";
  const json summary = imported(name);
  EXPECT_NEAR(row(summary["comparisons"],
                  {{"verdict", "inconclusive"}, {"speedup_low", nullptr}})["improvement_percent"],
              29.116786, 1e-6);
  EXPECT_EQ(summary["overall"][0]["target_met"], false);
  EXPECT_THAT(
      decodebench({"report"}).out,
      testing::AllOf(HasSubstr("29.1%"), HasSubstr("too few samples"), HasSubstr("not met")));
  // Written back, it differs only in that verdict and in the fraction of a second.
  json original = json::parse(read_file(formats_ + name));
  original["summary"]["target_achieved"] = false;
  original["timestamp"] = original["timestamp"].get<std::int64_t>();
  const json ours = decodebench({"report", "--format", "ninodes-json"}).json().flatten();
  const json theirs = original.flatten();
  EXPECT_EQ(ours.size(), theirs.size());
  for (const auto& [path, value] : theirs.items()) {
    EXPECT_TRUE(value.is_number()
                    ? std::abs(ours.at(path).get<double>() - value.get<double>()) < 1e-12
                    : ours.at(path) == value)
        << path;
  }
}

TEST_F(RealFiles, TheTuningTablesComeBackWithTheirTotals) {
  const json resnet = imported("tvm/resnet18_wrapped_by_mail.txt");
  EXPECT_EQ(resnet["results"].size(), 20);
  EXPECT_EQ(resnet["tunings"][0]["profile"].size(), 17);
  EXPECT_THAT(
      decodebench({"report", "--details"}).out,
      testing::AllOf(HasSubstr("20 tasks, 19 terminated, 579 trials; weighted latency 7782.44 us"),
                     testing::ContainsRegex("SendToRunner +2.3616 +3.81"),
                     testing::ContainsRegex("Total +61.9612")));
  const json alexnet = imported("tvm/alexnet_x86_tail.txt");
  EXPECT_EQ(alexnet["results"].size(), 15);
  EXPECT_NEAR(row(alexnet["tunings"], {{"trials", 10013}})["weighted_s"], 10769.2e-6, 0.05e-6);
  EXPECT_DOUBLE_EQ(
      row(imported("tvm/done_single_task.log")["results"], {{"samples", 1}})["median_s"],
      8339.0141e-6);
}

TEST_F(RealFiles, TheirTrapsAreAvoided) {
  const json old = imported("google-benchmark/old_repetitions_aggregates.json")["results"];
  EXPECT_EQ(old.size(), 31);
  EXPECT_NEAR(
      row(old, {{"case", "UM_Latency_GPUToGPU/4/0/1/manual_time"}, {"samples", 5}})["mean_s"],
      217.84275e-6, 1e-11);
  EXPECT_NEAR(
      row(imported("google-benchmark/repetitions_us.json")["results"], {{"samples", 3}})["max_s"],
      5.38836e-6, 1e-11);
  EXPECT_EQ(imported("google-benchmark/non_finite.json")["results"][0]["counters"]["undefined"],
            nullptr);
  const json cut = imported("google-benchmark/error_truncated.json");
  EXPECT_EQ(cut["results"].at(0)["status"], "error");
  EXPECT_THAT(cut["run"]["remarks"].at(0), HasSubstr("cut off"));
  EXPECT_EQ(imported("hyperfine/v2_failed_runs.json")["results"].at(0)["status"], "error");
  EXPECT_EQ(imported("hyperfine/v1_no_exit_codes.json")["results"].at(0)["status"], "ok");
  EXPECT_EQ(imported("hyperfine/v1_parameters_memory.json")["results"].at(1)["peak_bytes"],
            3407872);
  EXPECT_EQ(imported("hyperfine/v1_two_commands.json")["comparisons"].at(0)["verdict"], "slower");
  EXPECT_NEAR(row(imported("pytest-benchmark/no_data_ci.json")["results"],
                  {{"case", "test_magic"}, {"samples", 0}})["median_s"],
              234.403e-6, 1e-9);
  EXPECT_NEAR(row(imported("pytest-benchmark/with_data_params.json")["results"],
                  {{"case", "test_join[a]"}, {"samples", 5}})["median_s"],
              45.5586e-9, 1e-13);
}

}  // namespace
}  // namespace decodebench::importers
