#include "core/analysis/summary.hpp"

#include <gmock/gmock.h>

#include "reports/render.hpp"
#include "tests/support/samples.hpp"

namespace decodebench::reports {
namespace {

using namespace analysis;
using test::held;
using test::result_of;
using testing::HasSubstr;
using testing::Not;

/// A case in which `new` takes about `share` of the time of `old`.
CaseRecord case_of(const std::string& name, double share, double spread = 0.001) {
  CaseRecord item{.name = name, .fine_tolerance = 1e-4, .stopped_by = Stop::precision};
  item.results = {result_of("old", {1, 1, 1, 1, 1}),
                  result_of("new", {share - spread, share, share + spread, share, share})};
  return item;
}

Summary summary_of(std::vector<CaseRecord> cases, Target target = {25, 35}) {
  return summarise({.name = "Run",
                    .state = RunState::complete,
                    .planned_comparisons = std::ssize(cases),
                    .target = target,
                    .cases = std::move(cases)});
}

std::string text_of(const Summary& summary) { return render(summary, Format::text); }

TEST(Summary, TheOverallSpeedupIsTheGeometricMean) {
  const Summary summary = summary_of({case_of("a", 0.5), case_of("b", 0.125, 0)});
  EXPECT_NEAR(held(summary.overall.at(0).speedup).value, 4, 1e-5);
  EXPECT_NEAR(held(summary.cases[0].results[1].speedup).improvement_percent(), 50, 1e-3);
  EXPECT_EQ(summary.overall[0].target_met, true);  // passing the upper figure is fine
  EXPECT_THAT(text_of(summary),
              HasSubstr("new is 4.00 times as fast as old, on average over 2 cases."));
}

TEST(Summary, ATargetNeedsTheLowEndOfEveryInterval) {
  const Summary summary = summary_of({case_of("a", 0.2), case_of("noisy", 0.72, 0.05)});
  EXPECT_GT(held(summary.cases[1].results[1].speedup).improvement_percent(), 25);
  EXPECT_EQ(summary.overall[0].target_met, false);
  EXPECT_THAT(summary.overall[0].target_reason, HasSubstr("on noisy the interval starts at"));
  EXPECT_THAT(text_of(summary),
              testing::ContainsRegex("on noisy it may take only [0-9.]+% less time"));
}

TEST(Summary, OneCallASideProvesNothing) {
  CaseRecord item = case_of("a", 0.5);
  item.results = {result_of("old", {1}), result_of("new", {0.709})};
  const Summary summary = summary_of({item});
  const Speedup& speedup = held(summary.cases[0].results[1].speedup);
  EXPECT_NEAR(speedup.improvement_percent(), 29.1, 1e-9);
  EXPECT_EQ(speedup.verdict, stats::Verdict::inconclusive);
  EXPECT_FALSE(speedup.interval);
  EXPECT_EQ(summary.overall[0].target_met, false);
}

TEST(Summary, AWrongAnswerAnywhereLeavesNoSpeedup) {
  CaseRecord broken = case_of("b", 0.01);
  broken.results[1].status = Status::wrong;
  const Summary summary = summary_of({case_of("a", 0.5), broken});
  EXPECT_FALSE(summary.cases[1].results[1].speedup);
  EXPECT_FALSE(summary.cases[1].results[1].times);
  EXPECT_FALSE(summary.overall[0].speedup);
  EXPECT_EQ(summary.overall[0].target_met, false);
  EXPECT_TRUE(summary.has_failure());
  EXPECT_THAT(text_of(summary), HasSubstr("new gave a wrong answer on b."));
}

TEST(Summary, ADeclinedOrUnfinishedCaseMissesTheTargetButASkippedOneDoesNot) {
  CaseRecord other = case_of("b", 0.5);
  other.stopped_by = Stop::not_yet;
  EXPECT_EQ(summary_of({case_of("a", 0.5), other}).overall[0].target_met, false);
  other.stopped_by = Stop::precision;
  other.results[1].status = Status::skipped;
  EXPECT_EQ(summary_of({case_of("a", 0.5), other}).overall[0].target_met, false);
  other.stopped_by = Stop::skipped;
  EXPECT_EQ(summary_of({case_of("a", 0.5), other}).overall[0].target_met, true);
}

TEST(Summary, ACoarserVariantMeetsNoTargetUnlessAllowed) {
  CaseRecord item = case_of("a", 0.5);
  item.results[1].accuracy = Accuracy{.exact_error = 0.05, .psnr_db = 31.25};
  EXPECT_EQ(summary_of({item}).overall[0].target_met, false);
  EXPECT_EQ(summary_of({item}, {25, 35, true}).overall[0].target_met, true);
  EXPECT_THAT(text_of(summary_of({item})),
              testing::ContainsRegex("ok, 31.2 dB +faster .*, but coarser"));
  item.results[0].accuracy = Accuracy{.exact_error = 0.0499};
  EXPECT_EQ(summary_of({item}).overall[0].target_met, true);
}

TEST(Summary, AStallShowsInTheMeanAndTheTail) {
  CaseRecord item = case_of("a", 1);
  item.results[1] = result_of("new", {1, 1, 1, 1, 11});
  const ResultSummary result = summary_of({item}).cases[0].results[1];
  const Times times = held(result.times);
  EXPECT_EQ(times.median, Seconds(1));
  EXPECT_EQ(times.mean, Seconds(3));
  EXPECT_NEAR(held(result.quantiles).p95.count(), 9, 1e-9);
}

TEST(Summary, WeightsCountInTheTotal) {
  CaseRecord heavy = case_of("b", 0.25);
  heavy.weight = 4;
  EXPECT_THAT(text_of(summary_of({case_of("a", 0.5), heavy})),
              HasSubstr("Weighted total: 1.50 s, against 5.00 s."));
}

TEST(Summary, NamesCannotDriveTheTerminal) {
  CaseRecord item = case_of("a\x1b[2J\r", 0.5);
  item.results[1].variant = item.results[1].message = "new\x1b]0;title\a";
  const std::string text = text_of(summary_of({item}));
  EXPECT_THAT(text, HasSubstr("a\\x1b[2J"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace decodebench::reports
