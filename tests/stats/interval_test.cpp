#include "core/stats/interval.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "core/stats/verdict.hpp"
#include "tests/support/samples.hpp"

namespace decodebench::stats {
namespace {

using test::held;
using test::samples_of;

// The expected figures in the first two tests come from scipy.stats.
Verdict verdict_of(const Estimate& estimate, std::int64_t comparisons, double threshold) {
  return judge(estimate, {comparisons, threshold}).verdict;
}

TEST(Interval, IsATIntervalOverEachReplicatesMedianLogRatio) {
  const Estimate estimate = held(estimate_speedup(
      samples_of({{10, 11, 30}, {12, 12.5}, {9, 9.5, 9.1, 9.9}, {10.4}, {11, 10}}),
      samples_of({{5, 5.6, 5.1}, {6.3, 6.1}, {4.4, 4.9, 4.5, 4.8}, {5.1}, {5.7, 4.9}})));
  EXPECT_NEAR(std::exp(estimate.log_value), 2.006479677311613, 1e-12);
  EXPECT_NEAR(held(interval_of(estimate, 1)).low, 1.9712114595039123, 1e-9);
  EXPECT_NEAR(held(interval_of(estimate, 1)).high, 2.042378901590657, 1e-9);
  EXPECT_NEAR(held(interval_of(estimate, 5)).low, 1.9483344870219104, 1e-9);
}

TEST(Interval, OverCasesIsWelchs) {
  const std::array parts{
      held(estimate_time(samples_of({{1.5}, {1.6}, {1.55}, {1.4}}))),
      held(estimate_time(samples_of({{1.1}, {1.12}, {1.09}, {1.3}, {1.0}, {1.2}})))};
  const Estimate whole = geometric_mean(parts);
  EXPECT_NEAR(whole.degrees_of_freedom, 7.999659318762259, 1e-9);
  EXPECT_NEAR(held(interval_of(whole, 1)).low, 1.239017371568884, 1e-9);
  EXPECT_NEAR(held(interval_of(whole, 1)).high, 1.3791684569756257, 1e-9);
}

TEST(Interval, OnlySamplesOfTheSameRoundArePaired) {
  const Estimate estimate =
      held(estimate_speedup(samples_of({{2, 99}, {99}, {4}}), samples_of({{1}, {}, {2, 77}})));
  EXPECT_EQ(estimate.replicates, 2);
  EXPECT_NEAR(std::exp(estimate.log_value), 2, 1e-12);
  EXPECT_FALSE(estimate_speedup(samples_of({{1}, {}}), samples_of({{}, {1}})));
}

TEST(Interval, CoversTheTruthNineteenTimesInTwentyAndMirrorsWhenSidesSwap) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> factor(0, 0.03);
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::vector<double>> old_times(5);
    std::vector<std::vector<double>> new_times(5);
    for (std::size_t replicate = 0; replicate < 5; ++replicate) {
      const double offset = factor(random);
      for (int round = 0; round < 4; ++round) {
        old_times[replicate].push_back(1.2 * offset * factor(random));
        new_times[replicate].push_back(factor(random));
      }
    }
    const auto old_samples = samples_of(old_times);
    const auto new_samples = samples_of(new_times);
    const Interval forward = held(interval_of(held(estimate_speedup(old_samples, new_samples)), 1));
    const Interval back = held(interval_of(held(estimate_speedup(new_samples, old_samples)), 1));
    ASSERT_NEAR(forward.low * back.high, 1, 1e-12);
    covered += forward.low <= 1.2 && 1.2 <= forward.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 1900, 30);
}

/// Makes two to nine replicates of one to six rounds, with the same shape on both sides.
std::array<std::vector<Sample>, 2> random_race(std::mt19937_64& random) {
  std::lognormal_distribution<double> time(-5, 0.2);
  std::vector<std::vector<double>> shape(2 + random() % 8);
  for (auto& rounds : shape) rounds.resize(1 + random() % 6);
  std::array sides{samples_of(shape), samples_of(shape)};
  for (auto& side : sides) {
    for (Sample& sample : side) sample.timing.wall = Seconds(time(random));
  }
  return sides;
}

TEST(Interval, IgnoresWhateverSlowsBothSidesOfARoundAndScalesWithOneSide) {
  std::mt19937_64 random(2);
  std::lognormal_distribution<double> factor(0, 1);
  for (int trial = 0; trial < 500; ++trial) {
    auto [old_side, new_side] = random_race(random);
    const Interval before = held(interval_of(held(estimate_speedup(old_side, new_side)), 1));
    const double gain = factor(random);
    for (std::size_t i = 0; i < old_side.size(); ++i) {
      const double weather = factor(random);
      old_side[i].timing.wall *= weather;
      new_side[i].timing.wall *= weather / gain;
    }
    const Interval after = held(interval_of(held(estimate_speedup(old_side, new_side)), 1));
    ASSERT_NEAR(after.low / before.low / gain, 1, 1e-9);
    ASSERT_NEAR(after.high / before.high / gain, 1, 1e-9);
  }
}

TEST(Interval, HoldsItsEstimateAndWidensWithEachComparison) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 500; ++trial) {
    const auto [old_side, new_side] = random_race(random);
    const Estimate estimate = held(estimate_speedup(old_side, new_side));
    Interval inner{std::exp(estimate.log_value), std::exp(estimate.log_value)};
    for (const std::int64_t comparisons : {1, 2, 20}) {
      const Interval outer = held(interval_of(estimate, comparisons));
      ASSERT_LT(outer.low, inner.low);
      ASSERT_GT(outer.high, inner.high);
      inner = outer;
    }
  }
}

TEST(Interval, OneStallInAReplicateMovesNothing) {
  const Estimate estimate = held(estimate_speedup(samples_of({{2, 2, 900}, {2, 2, 2}, {2, 2, 2}}),
                                                  samples_of({{1, 1, 1}, {700, 1, 1}, {1, 1, 1}})));
  EXPECT_NEAR(held(interval_of(estimate, 1)).low, 2, 1e-9);
}

TEST(Verdict, TheSmallestChangeIsFoundNineTimesInTen) {
  constexpr double spread = 0.01;
  const double change = smallest_change_percent({0, spread / std::sqrt(10), 9, 10}, 1);
  std::mt19937_64 random(4);
  std::lognormal_distribution<double> time(std::log(1 + change / 100), spread);
  int found = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::vector<double>> times(10);
    for (auto& rounds : times) rounds = {time(random)};
    found += verdict_of(held(estimate_time(samples_of(times))), 1, 1) == Verdict::faster ? 1 : 0;
  }
  EXPECT_NEAR(found, 1800, 40);
}

Estimate estimate_of(double speedup, double error, std::int64_t replicates = 10) {
  return {std::log(speedup), error, static_cast<double>(replicates - 1), replicates};
}

TEST(Verdict, TheWholeIntervalMustClearTheThresholdOrLieInsideIt) {
  EXPECT_EQ(verdict_of(estimate_of(1.02, 0.001), 1, 1), Verdict::faster);
  EXPECT_EQ(verdict_of(estimate_of(0.98, 0.001), 1, 1), Verdict::slower);
  EXPECT_EQ(verdict_of(estimate_of(1.005, 0.001), 1, 1), Verdict::same);
  EXPECT_EQ(verdict_of(estimate_of(1.02, 0.001), 1, 5), Verdict::same);
  EXPECT_EQ(verdict_of(estimate_of(1.011, 0.001), 1, 1), Verdict::inconclusive);
  EXPECT_EQ(verdict_of(estimate_of(1.0, 0.01), 1, 1), Verdict::inconclusive);
}

TEST(Verdict, MoreComparisonsAskForMoreEvidence) {
  EXPECT_EQ(verdict_of(estimate_of(1.013, 0.001), 1, 1), Verdict::faster);
  EXPECT_EQ(verdict_of(estimate_of(1.013, 0.001), 20, 1), Verdict::inconclusive);
}

TEST(Verdict, TwoReplicatesAreNeverEnough) {
  EXPECT_EQ(verdict_of(estimate_of(9, 1e-9, 2), 1, 1), Verdict::inconclusive);
  EXPECT_EQ(verdict_of(estimate_of(9, 1e-9, 3), 1, 1), Verdict::faster);
}

TEST(Verdict, SaysHowManyReplicatesWouldSettleIt) {
  // The spread is 0.0316, and t * 0.0316 / sqrt(n) must fall under log(1.02 / 1.01): n is 43.
  EXPECT_NEAR(static_cast<double>(held(replicates_for_verdict(judge(estimate_of(1.02, 0.01), {})))),
              43, 5);
  EXPECT_FALSE(replicates_for_verdict(judge(estimate_of(1.01, 0.01), {})));
}

TEST(Speedup, WaitingForACoreExplainsNoVerdict) {
  const auto samples = [](double wall, double wait) {
    std::vector<Sample> all;
    all.reserve(5);
    for (std::int64_t replicate = 0; replicate < 5; ++replicate)
      all.push_back({.replicate = replicate,
                     .timing = {Seconds(wall), {}, {{core_wait_metric, {wait, "s"}}}}});
    return all;
  };
  const auto verdict = [&](double wall, double wait) {
    return judge(test::held(paired_speedup(samples(1, 0), samples(wall, wait), {})), {}).verdict;
  };
  EXPECT_EQ(verdict(1.19, 0), Verdict::slower);
  EXPECT_EQ(verdict(1.19, 0.19), Verdict::inconclusive);
  EXPECT_EQ(verdict(1, 0.2), Verdict::inconclusive);
  EXPECT_EQ(verdict(3, 0.3), Verdict::slower);
}

}  // namespace
}  // namespace decodebench::stats
