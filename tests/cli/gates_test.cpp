// Verdicts, headlines and gates agree with each other and with the total time.
#include "core/analysis/gates.hpp"

#include <fmt/core.h>

#include "core/store/store.hpp"
#include "reports/render.hpp"
#include "tests/cli/toy_campaign.hpp"
#include "tests/support/samples.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Conclusion = analysis::GateResult::Conclusion;
using Replicates = std::vector<std::vector<double>>;

CaseRecord case_from(const std::string& name, const Replicates& old_times,
                     const Replicates& new_times) {
  return {.name = name,
          .identity = name,
          .stopped_by = Stop::iterations,
          .results = {{.variant = "old",
                       .baseline = true,
                       .status = Status::ok,
                       .samples = samples_of(old_times)},
                      {.variant = "new", .status = Status::ok, .samples = samples_of(new_times)}}};
}

analysis::Summary summary_from(const std::vector<CaseRecord>& cases,
                               std::int64_t method = stats::method_version) {
  return analysis::summarise({.state = RunState::complete,
                              .method_version = method,
                              .planned_comparisons = std::ssize(cases),
                              .target = Target{25},
                              .cases = cases});
}

Conclusion gate(const char* name, const analysis::Summary& summary) {
  return analysis::Gates({name}, true).judge(summary).conclusion;
}

TEST(Totals, AVariantThatStallsWinsNothingAndTheHeadlineSaysWhy) {
  const std::vector<CaseRecord> cases{
      case_from("a", Replicates(5, std::vector(10, 1.0)),
                Replicates(5, {0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 30}))};
  const analysis::Summary summary = summary_from(cases);
  EXPECT_THAT(reports::render(summary, reports::Format::text),
              testing::AllOf(HasSubstr("new is 3.45 times as slow as old"),
                             HasSubstr("goes by the total time")));
  EXPECT_EQ(gate("target", summary), Conclusion::gate_failed);
  EXPECT_EQ(gate("regression", summary), Conclusion::gate_failed);
  // A run that version 1 of the method measured is judged in the same way.
  EXPECT_EQ(gate("target", summary_from(cases, 1)), Conclusion::gate_failed);
}

TEST(Totals, OneHiccupOverrulesNoMedianButCanCostATarget) {
  Replicates times(8, std::vector(10, 0.7));
  times[3][3] = 9;
  const analysis::Summary summary =
      summary_from({case_from("a", Replicates(8, std::vector(10, 1.0)), times)});
  EXPECT_NEAR(held(summary.overall[0].speedup).value, 1 / 0.7, 1e-9);
  EXPECT_THAT(summary.overall[0].target_reason, HasSubstr("together take 19.6% less time"));
}

TEST(Totals, AGainOnATinyCaseDoesNotOutvoteALossOnALargeOne) {
  const analysis::Summary summary =
      summary_from({case_from("tiny", Replicates(5, {1e-5}), Replicates(5, {1e-6})),
                    case_from("large", Replicates(5, {10}), Replicates(5, {15}))});
  EXPECT_EQ(held(summary.overall[0].speedup).verdict, stats::Verdict::inconclusive);
  EXPECT_THAT(reports::render(summary, reports::Format::text), HasSubstr("50.0% more time"));
}

TEST(Totals, AGainAndALossThatCancelInTheMeanAreNotTheSame) {
  const analysis::Summary summary =
      summary_from({case_from("short", Replicates(5, {4}), Replicates(5, {2})),
                    case_from("long", Replicates(5, {20}), Replicates(5, {40}))});
  EXPECT_EQ(held(summary.overall[0].speedup).verdict, stats::Verdict::inconclusive);
}

TEST(Totals, AHeadlineOfSlowerFailsTheGateThoughNoCaseDoes) {
  const Replicates noisy{{1.02}, {1.13}, {1.05}, {1.11}, {1.075}};
  const analysis::Summary summary = summary_from(
      {case_from("a", Replicates(5, {1}), noisy), case_from("b", Replicates(5, {1}), noisy)});
  ASSERT_EQ(summary.overall[0].slower, 0);
  ASSERT_EQ(held(summary.overall[0].speedup).verdict, stats::Verdict::slower);
  EXPECT_EQ(gate("regression", summary), Conclusion::gate_failed);
  EXPECT_EQ(gate("inconclusive", summary), Conclusion::gate_failed);
}

using Gating = ToyCampaign;

TEST_F(Gating, MemoryACoarserAnswerAndADeclinedCaseEachHaveAGate) {
  write("[good, odd]", "defaults: {iterations: 3, warmup: 0, calls_per_sample: 1}");
  ASSERT_EQ(run({"--fail-on=memory,coarser,declined"}).code, 0);
  for (const auto& [fault, gate] :
       {std::pair{"hoard", "memory"}, {"coarse", "coarser"}, {"decline", "declined"}}) {
    const Ran ran = run({fmt::format("--set=odd.fault={}", fault), "--fail-on", gate});
    EXPECT_EQ(ran.code, 1) << gate;
    EXPECT_THAT(ran.err, HasSubstr(fmt::format("--fail-on {}: odd on toy", gate)));
    const Ran compared = decodebench({"compare", "1", "latest", "--fail-on", gate});
    EXPECT_EQ(compared.code, 1) << gate;
    EXPECT_THAT(compared.err, HasSubstr(fmt::format("--fail-on {}: odd on toy", gate)));
  }
  EXPECT_EQ(decodebench({"compare", "2", "1", "--fail-on=memory"}).code, 0);
  EXPECT_EQ(decodebench({"compare", "1", "2", "--fail-on=memory=100000"}).code, 0);
  EXPECT_EQ(run({"--fail-on=inconclusive", "--set=iterations=1"}).code, 1);
}

TEST_F(Gating, WhatTheMatrixExcludesIsNotDeclined) {
  write("[good, odd]",
        "defaults: {iterations: 1}\ncases: [matrix: {size: [10, 20], exclude: {size: 20, variant: "
        "odd}}]");
  const Ran ran = run({"--fail-on=declined"});
  EXPECT_EQ(ran.json()["results"][3]["status"], "skipped");
  EXPECT_EQ(ran.code, 0);
}

TEST_F(Gating, InheritedSettingsAreRecordedAndKeepRunsApart) {
  write("[good, odd]", "defaults: {iterations: 1}");
  env_["MKL_API_KEY"] = "secret";
  for (const char* threads : {"1", "2"}) {
    env_["OMP_NUM_THREADS"] = threads;
    const json result = run().json()["results"][0];
    EXPECT_EQ(result["inherited_env"]["OMP_NUM_THREADS"], threads);
    EXPECT_FALSE(result["inherited_env"].contains("MKL_API_KEY"));
    EXPECT_EQ(result["threads"], 1);
  }
  EXPECT_THAT(decodebench({"compare", "1", "2"}).out, HasSubstr("OMP_NUM_THREADS: 1, then 2"));
  env_["OMP_NUM_THREADS"] = "3";
  const Ran resumed = run({"--resume"});
  EXPECT_EQ(resumed.code, 2);
  EXPECT_THAT(resumed.err, HasSubstr("OMP_NUM_THREADS: 2, then 3"));
}

}  // namespace
}  // namespace decodebench::test
