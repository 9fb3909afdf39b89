// runs, history, compare, query, label and delete, on stores of made-up runs.
#include "core/store/store.hpp"
#include "tests/cli/toy_campaign.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Past : public ToyCampaign {
 protected:
  void keep(const RunRecord& run) const {
    store::Store::create_or_open(scratch_ / "decodebench.db").add_run(run);
  }
  void keep(int day, double time) const {
    keep(run_with(day, {case_with("small", 1, {steady("old", time)})}));
  }

  [[nodiscard]] json ask(std::vector<std::string> words) const {
    words.insert(words.end(), {"--format", "json"});
    const Ran ran = decodebench(words);
    EXPECT_EQ(ran.code, 0) << ran.err;
    return ran.json();
  }
  [[nodiscard]] Ran gated(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"compare", "latest~1", "latest", "--fail-on", "regression"});
    return decodebench(flags);
  }
  static std::vector<int> numbers(const json& list, const char* key) {
    std::vector<int> all;
    for (const json& item : list) all.push_back(item.at(key));
    return all;
  }
};

TEST_F(Past, TwoRunsTwentyPercentApartFailTheGate) {
  keep(1, 1);
  keep(2, 1.2);
  const Ran ran = gated();
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.out, testing::StartsWith(
                           "old in run 2 is slower than old in run 1: it takes 20.0% more time."));
  EXPECT_THAT(ran.out, HasSubstr("weaker evidence than one paired run"));
  EXPECT_EQ(decodebench({"compare", "1", "2"}).code, 0);
  EXPECT_EQ(decodebench({"compare", "2", "1", "--fail-on", "regression"}).code, 0);
}

TEST_F(Past, AChangeThatDriftCouldMakeIsNotCalled) {
  keep(1, 1);
  keep(2, 1.05);
  EXPECT_EQ(gated().code, 0);
  EXPECT_EQ(ask({"compare", "1", "2"})["comparisons"][0]["verdict"], "inconclusive");
  EXPECT_EQ(gated({"--drift", "1"}).code, 1);
}

TEST_F(Past, ASteadyHistoryNarrowsTheDriftAndARestlessOneWidensIt) {
  const auto add = [&](int day, double steady_time, double restless_time) {
    keep(run_with(day, {case_with("steady", 1, {steady("old", steady_time)}),
                        case_with("restless", 2, {steady("old", restless_time)})}));
  };
  for (int day = 1; day <= 12; ++day) add(day, 1 + day % 2 * 0.002, 1 + day % 2 * 0.2);
  add(13, 1.05, 1.2);
  const json pairs = ask({"compare", "12", "13"})["comparisons"];
  EXPECT_EQ(row(pairs, {{"case", "steady"}})["verdict"], "slower");
  EXPECT_EQ(row(pairs, {{"case", "restless"}})["verdict"], "inconclusive");
}

TEST_F(Past, EachCaseHasItsOwnThreshold) {
  for (const int day : {1, 2}) {
    const double time = day == 1 ? 1 : 1.1;
    // The two do the same work, so only their names pair them.
    RunRecord run = run_with(day, {case_with("tight", 1, {steady("old", time)}),
                                   case_with("loose", 1, {steady("old", time)})});
    run.cases[0].threshold_percent = 2;
    run.cases[1].threshold_percent = 15;
    keep(run);
  }
  const Ran ran = gated();
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.err, HasSubstr("old on tight is slower"));
  EXPECT_THAT(ran.err, Not(HasSubstr("loose")));
  EXPECT_EQ(gated({"--threshold", "15"}).code, 0);
  EXPECT_THAT(gated({"--threshold", "15", "--threshold", "loo*=2%"}).err,
              HasSubstr("old on loose is slower"));
  EXPECT_EQ(gated({"--threshold", "other=2"}).code, 2);
}

TEST_F(Past, ARunsOwnGateHasAThresholdForEachCase) {
  write("[good, {name: odd, options: {fault: slow}}]",
        "defaults: {iterations: 5, calls_per_sample: 1, warmup: 1}\n"
        "cases: [{name: tight, threshold_percent: 2}, {name: loose, threshold_percent: 15}]");
  ASSERT_EQ(run().code, 0);
  // Real times would make this a test of the machine.
  store::Database(scratch_ / "decodebench.db", store::Database::Mode::existing)
      .script(
          "UPDATE raw_samples SET wall_s = (SELECT 1.1 - 0.1 * is_baseline FROM raw_results WHERE "
          "id = result_id)");
  const Ran ran = run({"--resume", "--fail-on", "regression"});
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.err, HasSubstr("odd is slower on tight"));
  EXPECT_THAT(ran.err, Not(HasSubstr("loose")));
}

TEST_F(Past, AMissingRunOrAnotherMachineNeverPasses) {
  keep(1, 1);
  const Ran missing = decodebench({"compare", "main", "latest", "--fail-on", "regression"});
  EXPECT_EQ(missing.code, 2);
  EXPECT_THAT(missing.err, HasSubstr("has no run 'main'"));
  EXPECT_EQ(decodebench({"compare", "1", "latest", "--fail-on", "regression"}).code, 2);
  RunRecord elsewhere = run_with(2, {case_with("small", 1, {steady("old", 0.5)}, "desk")});
  elsewhere.cases[0].machine.cores = 64;
  keep(elsewhere);
  const Ran ran = gated();
  EXPECT_EQ(ran.code, 1);
  EXPECT_THAT(ran.err, HasSubstr("cores: 4, then 64; host: lab, then desk"));
  EXPECT_EQ(ask({"compare", "1", "2"})["comparisons"][0]["verdict"], "inconclusive");
}

TEST_F(Past, AGateDoesNotPassOnTheBaselineAlone) {
  keep(run_with(1, {case_with("small", 1, {steady("old", 1), steady("new", 1)})}));
  keep(run_with(2, {case_with("small", 1, {steady("old", 1), steady("renamed", 2)})}));
  const Ran ran = gated();
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.out, HasSubstr("Only in run 2: renamed on small"));
}

TEST_F(Past, AnUnfinishedRunOrAFailedVariantNeverPasses) {
  keep(1, 1);
  RunRecord run = run_with(2, {case_with("small", 1, {steady("old", 1)})});
  run.state = RunState::interrupted;
  keep(run);
  EXPECT_EQ(gated().code, 1);
  run = run_with(3, {case_with("small", 1, {steady("old", 0.1)})});
  run.cases[0].results[0].status = Status::wrong;
  keep(run);
  const Ran ran = decodebench({"compare", "1", "3", "--fail-on", "regression"});
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.out, HasSubstr("old in run 3 gave a wrong answer on small."));
}

TEST_F(Past, ACaseThatDoublesItsSizeIsANewSeries) {
  const std::string settings = "defaults: {iterations: 3, replicates: 3, threshold_percent: 100}\n";
  for (const std::string size : {"1000", "2000"}) {
    write("[good]", fmt::format("{}cases: [{{name: grown, size: {}}}]", settings, size));
    ASSERT_EQ(run().code, 0);
  }
  const json compared = ask({"compare", "1", "2"});
  EXPECT_EQ(compared["comparisons"].size(), 0);
  EXPECT_EQ(compared["only_in_a"][0]["case"], "grown");
  EXPECT_THAT(compared["only_in_b"][0]["note"], HasSubstr("a new series (size: 1000, then 2000)"));
  EXPECT_THAT(gated().err, HasSubstr("nothing that can be compared"));
  EXPECT_EQ(ask({"history"})["series"].size(), 2);
  EXPECT_THAT(decodebench({"history"}).out, HasSubstr("grown (size=2000)"));
}

TEST_F(Past, CompareGoesByTheRatioToTheBaseline) {
  const auto add = [&](int day, double old_time, double new_time, const std::string& build) {
    RunRecord run = run_with(day, {case_with("name " + std::to_string(day), 1,
                                             {steady("old", old_time), steady("new", new_time)})});
    run.cases[0].results[0].plugin_hash = build;
    run.target = Target{25};
    keep(run);
  };
  add(1, 1, 0.5, "a");
  add(2, 1.3, 0.65, "a");  // the machine is slower
  EXPECT_EQ(gated().code, 0);
  add(3, 1, 0.55, "a");  // quicker by the clock, and 10% slower beside its baseline
  EXPECT_EQ(gated().code, 1);
  const json pair = ask({"compare", "2", "3"})["comparisons"][0];
  EXPECT_EQ(pair["basis"], "speedup");
  EXPECT_NEAR(pair["improvement_percent"], -10, 1e-6);
  add(4, 2, 1.1, "b");  // a new build has slowed both
  EXPECT_THAT(gated().err, HasSubstr("old on name 4 is slower"));
  add(5, 2, 0.5, "b");
  EXPECT_EQ(decodebench({"compare", "4", "5", "--fail-on", "target"}).code, 0);
  EXPECT_EQ(decodebench({"compare", "1", "2", "--fail-on", "target"}).code, 1);
}

TEST_F(Past, AStepALaterSmallStepAndASpikeAreTwoChangePoints) {
  // Stored newest first, as an import of old results may be.
  for (int day = 24; day >= 1; --day) {
    keep(day, (day == 12 ? 7 : day > 16 ? 2.2 : day > 8 ? 2 : 1) * (1 + (day * 7 + 4) % 9 * 0.002));
  }
  const json series = ask({"history"})["series"].at(0);
  ASSERT_EQ(series["change_points"].size(), 2);
  EXPECT_EQ(series["change_points"][0]["revision"], "c0ffee09");
  EXPECT_EQ(series["change_points"][1]["revision"], "c0ffee17");
  EXPECT_EQ(series["change_points"][1]["run"], 8);
  EXPECT_NEAR(series["change_points"][1]["improvement_percent"], -10, 1);
  EXPECT_EQ(series["best"]["revision"], "c0ffee02");
  const std::string text = decodebench({"history"}).out;
  EXPECT_THAT(text, testing::ContainsRegex("(▁){8}(▃|▄){3}█(▃|▄){12}"));
  EXPECT_THAT(text, testing::ContainsRegex(
                        "^old on small got slower: 10.[0-9]% more time, first seen in run 8"));
  EXPECT_THAT(decodebench({"history", "--details"}).out,
              testing::ContainsRegex("10.[0-9]% more time[^\n]*c0ffee17\n"));
  EXPECT_EQ(ask({"history", "--limit", "5"})["series"][0]["points"][0]["revision"], "c0ffee20");
}

TEST_F(Past, AMachineThatSlowsDownIsNoChangeInAVariantsSpeedup) {
  for (int day = 1; day <= 12; ++day) {
    const double pace = day > 6 ? 1.5 : 1;
    keep(run_with(day, {case_with("small", 1, {steady("old", pace), steady("new", pace / 2)})}));
  }
  const json all = ask({"history"})["series"];
  EXPECT_THAT(numbers(row(all, {{"variant", "old"}})["change_points"], "run"), ElementsAre(7));
  EXPECT_THAT(numbers(row(all, {{"variant", "new"}})["change_points"], "run"), ElementsAre());
}

TEST_F(Past, ABaselineThatImprovesIsNotCalledASlowdownOfTheVariant) {
  for (int day = 1; day <= 12; ++day) {
    keep(
        run_with(day, {case_with("small", 1, {steady("old", day > 6 ? 2 : 4), steady("new", 1)})}));
  }
  const std::string text = decodebench({"history"}).out;
  EXPECT_THAT(text, testing::StartsWith("new on small lost ground to old, first seen"));
  EXPECT_THAT(text, HasSubstr("old on small got faster"));
  EXPECT_THAT(decodebench({"compare", "6", "7"}).out,
              testing::StartsWith("Measured against old, whose own time changed: new in run 7"));
}

TEST_F(Past, RunsAndHistoryTakeTheSameFilters) {
  keep(1, 1);
  RunRecord other = run_with(9, {case_with("Large 100%", 512, {steady("it's", 1)}, "desk")});
  other.name = "Weekly";
  other.label = "v2";
  other.cases[0].results[0].options = {{"pool", false}, {"dtype", "fp16"}};
  keep(other);
  const std::vector<std::vector<std::string>> second{
      {"--campaign", "week"},      {"--case", "%"},
      {"--case", "l*e 1*"},        {"--variant", "it's"},
      {"--parameter", "size=512"}, {"--parameter", "pool=no", "--parameter", "dtype=fp16"},
      {"--label", "v2"},           {"--machine", "desk"},
      {"--revision", "c0ffee09"},  {"--series", "it's-5"},
      {"--since", "2026-01-02"},   {"--since", "2026-01-09T04:00+02:00", "--until", "2026-01-09"}};
  for (std::vector<std::string> words : second) {
    SCOPED_TRACE(words[0] + " " + words[1]);
    words.insert(words.begin(), "runs");
    EXPECT_THAT(numbers(ask(words)["runs"], "id"), ElementsAre(2));
    words[0] = "history";
    const json series = ask(words)["series"];
    ASSERT_EQ(series.size(), 1);
    EXPECT_THAT(numbers(series[0]["points"], "run"), ElementsAre(2));
  }
  EXPECT_THAT(numbers(ask({"runs", "--until", "2026-01-01"})["runs"], "id"), ElementsAre(1));
  EXPECT_EQ(ask({"runs", "--case", "small", "--variant", "it's"})["runs"].size(), 0);
  EXPECT_EQ(ask({"runs", "--label", "' OR 1 --"})["runs"].size(), 0);
  EXPECT_EQ(ask({"runs", "--since", "1d"})["runs"].size(), 0);
  for (const char* when : {"2026-02-30", "01/02/2026", "7", "soon"})
    EXPECT_EQ(decodebench({"runs", "--since", when}).code, 2) << when;
}

TEST_F(Past, TheViewsAgreeWithTheReportAndKeepTheirColumns) {
  keep(run_with(1, {case_with("small", 1, {steady("old", 1), steady("new", 0.5)})}));
  const json stored = ask({"query", "SELECT * FROM comparisons"})["rows"].at(0);
  const json shown = ask({"report"})["comparisons"].at(0);
  for (const char* key :
       {"variant", "baseline", "speedup", "speedup_low", "speedup_high", "verdict"}) {
    EXPECT_EQ(stored[key], shown[key]) << key;
  }
  EXPECT_EQ(
      decodebench({"query", "SELECT count(*), key FROM samples, cases, json_each(parameters);",
                   "--format", "csv"})
          .out,
      "count(*),key\n10,size\n");
  // The manual's table is the contract.
  const std::string manual = read_file(source_file("docs/store.md"));
  const json views = ask(
      {"query",
       "SELECT view.name, group_concat('`' || c.name || '`', ', ') AS columns FROM sqlite_master "
       "AS view, "
       "pragma_table_info(view.name) AS c WHERE view.type = 'view' GROUP BY view.name"})["rows"];
  EXPECT_EQ(views.size(), 16);
  for (const json& view : views) {
    EXPECT_THAT(manual, HasSubstr(fmt::format("| `{}` | {} |", view["name"].get<std::string>(),
                                              view["columns"].get<std::string>())));
  }
}

TEST_F(Past, AQueryCanChangeNothing) {
  keep(1, 1);
  const std::string before = read_file(scratch_ / "decodebench.db");
  for (const char* sql :
       {"DELETE FROM raw_runs", "DELETE FROM runs", "DROP VIEW runs",
        "SELECT 1; DELETE FROM raw_runs", "UPDATE raw_runs SET name = 'x' RETURNING id",
        "ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'", "PRAGMA user_version = 9",
        "PRAGMA journal_mode = DELETE", "BEGIN EXCLUSIVE", "CREATE TEMP TABLE t (a)",
        "SELECT load_extension('x')", "", "SELEKT", "SELECT * FROM nothing_here"}) {
    const Ran ran = decodebench({"query", sql});
    EXPECT_EQ(ran.code, 2) << sql << ran.err;
    EXPECT_THAT(ran.err, Not(HasSubstr("damaged"))) << sql;
  }
  EXPECT_EQ(read_file(scratch_ / "decodebench.db"), before);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "other.db"));
}

TEST_F(Past, RunsCanBeLabelledAndDeleted) {
  for (const int day : {1, 2, 3}) {
    RunRecord run = run_with(day, {case_with("small", 1, {steady("old", 1)})});
    run.cases[0].results[0].thumbnails =
        Thumbnails{"own " + std::to_string(day), "shared", "shared"};
    run.state = day == 3 ? RunState::running : RunState::complete;
    keep(run);
  }
  EXPECT_EQ(decodebench({"label", "1", "it's main"}).code, 0);
  EXPECT_EQ(ask({"report", "it's main"})["run"]["id"], 1);
  EXPECT_EQ(decodebench({"label", "1", "latest"}).code, 2);
  EXPECT_EQ(decodebench({"delete", "1", "9"}).code, 2);
  EXPECT_EQ(decodebench({"delete", "1", "3"}).code, 2);
  EXPECT_EQ(decodebench({"delete", "1", "--dry-run"}).code, 0);
  EXPECT_EQ(ask({"runs"})["runs"].size(), 3);
  EXPECT_EQ(decodebench({"delete", "it's main", "latest", "--force"}).code, 0);
  EXPECT_EQ(ask({"query",
                 "SELECT (SELECT count(*) FROM raw_samples) AS n, (SELECT count(*) FROM "
                 "raw_pictures) AS m"})["rows"][0],
            json({{"n", 5}, {"m", 2}}));
  keep(4, 1);
  EXPECT_THAT(numbers(ask({"runs"})["runs"], "id"), ElementsAre(4, 2));
}

TEST_F(Past, TwoBuildsOfOneLibraryRaceInOneCampaign) {
  const std::string library = read_file(fixture("toy"));
  scratch_.write("main/libtoy.so", library);
  scratch_.write("pr/libtoy.so", library + "another build");
  scratch_.write("toy.yaml",
                 "workload: toy\ndefaults: {iterations: 5}\nvariants:\n"
                 "  - {name: main, use: odd, plugin: main/libtoy.so}\n"
                 "  - {name: pr, use: odd, plugin: pr/libtoy.so}\n");
  const Ran ran = run();
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_EQ(ran.json()["comparisons"].at(0)["baseline"], "main");
  EXPECT_NE(ran.json()["results"][0]["plugin_hash"], ran.json()["results"][1]["plugin_hash"]);
}

}  // namespace
}  // namespace decodebench::test
