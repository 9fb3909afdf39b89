// The estimate of a run's remaining time, on a made-up clock.
#include "core/operations/time_left.hpp"

#include <gmock/gmock.h>

namespace decodebench::operations {
namespace {

using namespace std::chrono_literals;
using Basis = CaseEstimate::Basis;

const CaseEstimate new_command{.basis = Basis::nothing, .with_budget = 10s};

CaseEstimate repeated_case(Seconds last_run) {
  return {.basis = Basis::last_run, .least = 1s, .with_budget = 30s, .last_run = last_run};
}

CaseEstimate guessed_case(Seconds round) {
  return {.basis = Basis::work,
          .least = 10 * round,
          .guessed_round = round,
          .guessed_calls = 10 * round};
}

CaseRecord measured_case(Seconds call, Stop stop = Stop::precision) {
  return {.stopped_by = stop, .results = {{.samples = {{.timing = {.wall = call}}}}}};
}

TimeLeft in_first_case(std::vector<CaseEstimate> estimates) {
  TimeLeft left(std::move(estimates), 0s);
  left.begin_case(0, 0s);
  return left;
}

TEST(TimeLeft, ABudgetIsOnlyAGuessUntilAReplicateHasEnded) {
  TimeLeft left = in_first_case({new_command});
  EXPECT_EQ(left.text(1s), "probably under 9 s left");
  left.end_replicate({1, 5, 1s, 10s}, 1s);
  left.end_replicate({2, 5, 2s, 10s}, 2s);
  EXPECT_EQ(left.text(4.5s), "at most about 6 s left");
}

TEST(TimeLeft, ATimeThatHasBeenOverrunIsNotPromisedAnyMore) {
  EXPECT_EQ(in_first_case({new_command}).text(12s), "taking longer than expected (12 s so far)");
  EXPECT_EQ(in_first_case({new_command, repeated_case(20s)}).text(5min),
            "taking longer than expected (5 min so far), then about 20 s more");
}

TEST(TimeLeft, WithoutABudgetOrAnyTimeItSaysThatItDoesNotKnow) {
  TimeLeft left = in_first_case({{.basis = Basis::nothing}});
  EXPECT_EQ(left.text(40s), "the time left is not known yet (40 s so far)");
  left.end_replicate({1, 5, 40s}, 40s);
  left.end_replicate({2, 5, 60s}, 60s);
  EXPECT_EQ(left.text(60s), "about 60 s left");
}

TEST(TimeLeft, TheReplicatesThatMustRunCountThoughTheBudgetIsSpent) {
  TimeLeft left = in_first_case({new_command});
  left.end_replicate({1, 5, 2min, 10s}, 2min);
  EXPECT_EQ(left.text(2min), "at most about 8 min left");
  left.end_replicate({2, 5, 3min, 10s}, 3min);
  EXPECT_EQ(left.text(3min), "at most about 3 min left");
}

TEST(TimeLeft, AStalledReplicateDoesNotUseUpTheTimeOfThoseAfterIt) {
  TimeLeft left = in_first_case({new_command});
  left.end_replicate({1, 5, 20s, 10s}, 20s);
  left.end_replicate({2, 5, 40s, 10s}, 40s);
  EXPECT_EQ(left.text(63s), "at most about 40 s left");
  EXPECT_EQ(left.at(70s), std::nullopt);
}

TEST(TimeLeft, ReferenceAnswersCountOnlyIfTheyRecur) {
  TimeLeft left = in_first_case({new_command});
  left.end_replicate({1, 5, 1s, 10s}, 60s);
  left.end_replicate({2, 5, 2s, 10s}, 61s);
  EXPECT_NEAR(left.at(61s).value().time.count(), 8, 1);
  left.end_replicate({3, 5, 3s, 10s}, 68s);
  EXPECT_NEAR(left.at(68s).value().time.count(), 28, 3);
}

TEST(TimeLeft, ARestartedRaceHasItsWholeBudgetAgain) {
  TimeLeft left = in_first_case({repeated_case(30s)});
  for (const int done : {1, 2, 3, 4, 5, 6})
    left.end_replicate({done, 5, done * 4s, 30s}, done * 4s);
  left.end_replicate({1, 5, 2s, 30s}, 28s);
  EXPECT_EQ(left.text(28s), "at most about 29 s left");
}

TEST(TimeLeft, EachPairThatIsYetToRaceCounts) {
  TimeLeft left = in_first_case({new_command});
  left.end_replicate({1, 5, 4s, 10s, 2}, 4s);
  left.end_replicate({2, 5, 8s, 10s, 2}, 8s);
  EXPECT_EQ(left.text(8s), "at most about 52 s left");
}

TEST(TimeLeft, TheLastRunIsTheGuessUntilItIsOverrunAndThenTheBudgetIs) {
  TimeLeft left = in_first_case({repeated_case(8s)});
  EXPECT_EQ(left.text(0s), "about 8 s left");
  for (const int done : {1, 2, 3}) left.end_replicate({done, 5, done * 2s, 30s}, done * 2s);
  EXPECT_EQ(left.text(6s), "about 4 s left");
  for (const int done : {4, 5}) left.end_replicate({done, 5, done * 2s, 30s}, done * 2s);
  EXPECT_EQ(left.text(10s), "at most about 21 s left");
}

TEST(TimeLeft, ASmallCaseShowsHowWrongTheGuessOfALargeOneIs) {
  TimeLeft left = in_first_case({guessed_case(10ms), guessed_case(3s)});
  left.end_case(measured_case(30ms), 300ms);
  EXPECT_EQ(left.text(300ms), "perhaps 90 s left");
}

TEST(TimeLeft, CasesThatEndEarlyShortenTheRestOnceThereAreEnoughOfThem) {
  TimeLeft left(std::vector(13, new_command), 0s);
  std::vector<RoughTime> shown;
  for (const int index : {0, 1, 2}) {
    left.begin_case(index, index * 2s);
    left.end_case(measured_case(1ms), (index + 1) * 2s);
    shown.push_back(left.at((index + 1) * 2s).value());
  }
  EXPECT_EQ(shown[0].text(), "probably under 2 min");
  EXPECT_FALSE(shown[2].is_limit || shown[2].is_guess);
  EXPECT_NEAR(shown[2].time.count(), 20, 3);
}

TEST(TimeLeft, SlowCasesLengthenTheRestButFailedOnesSayNothing) {
  for (const auto& [stop, seconds] : {std::pair(Stop::precision, 36), {Stop::failure, 10}}) {
    TimeLeft left = in_first_case(std::vector(11, repeated_case(1s)));
    left.end_case(measured_case(1ms, stop), 5s);
    EXPECT_NEAR(left.at(5s).value().time.count(), seconds, 1);
  }
}

TEST(TimeLeft, ASuiteCountsTheReplicatesThatItOwesAndItsExtension) {
  TimeLeft left({new_command}, 0s);
  left.begin_suite_replicate({10, 40, 20s, 10s, false}, 20s);
  EXPECT_EQ(left.text(20s), "about 80 s left");
  left.begin_suite_replicate({10, 40, 20s, 10s, true}, 20s);
  EXPECT_EQ(left.text(20s), "at most about 3 min left");
  EXPECT_EQ(left.at(4min), std::nullopt);
}

}  // namespace
}  // namespace decodebench::operations
