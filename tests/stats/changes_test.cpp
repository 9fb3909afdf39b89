#include "core/stats/changes.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace decodebench::stats {
namespace {

using testing::ElementsAre;

/// Makes a noisy series from segments, each given as its length and its level.
std::vector<double> history(const std::vector<std::pair<int, double>>& stretches, double noise,
                            unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> values;
  for (const auto& [count, level] : stretches) {
    for (int i = 0; i < count; ++i) values.push_back(level * std::exp(noise * normal(random)));
  }
  return values;
}

std::vector<std::size_t> changes_in(const std::vector<double>& values, double threshold = 1) {
  std::vector<std::size_t> starts;
  for (const Level& level : find_levels(values, threshold)) starts.push_back(level.first);
  starts.erase(starts.begin());
  return starts;
}

TEST(Changes, AStepOfTwoALaterOneOfTenPercentAndASpikeAreTwoChanges) {
  int right = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto found =
        changes_in(history({{10, 1}, {5, 2}, {1, 6}, {4, 2}, {10, 2.2}}, 0.01, seed));
    right += found == std::vector<std::size_t>{10, 20} ? 1 : 0;
  }
  EXPECT_GE(right, 190);
  EXPECT_THAT(changes_in(history({{3, 1}, {3, 2}, {1, 6}, {2, 2}, {3, 2.2}}, 0, 0)),
              ElementsAre(3, 9));
}

TEST(Changes, NoiseAloneSeldomMakesOne) {
  for (const int length : {6, 12, 40, 200}) {
    int alarms = 0;
    for (unsigned seed = 0; seed < 200; ++seed)
      alarms += changes_in(history({{length, 1}}, 0.05, seed)).empty() ? 0 : 1;
    EXPECT_LE(alarms, 10) << length;
  }
}

TEST(Changes, TheLatestRunAloneIsASpikeAndTwoAreAChange) {
  EXPECT_THAT(changes_in(history({{20, 1}, {1, 2}}, 0.01, 1)), ElementsAre());
  EXPECT_THAT(changes_in(history({{20, 1}, {2, 2}}, 0.01, 1)), ElementsAre(20));
  EXPECT_THAT(changes_in({1, 1, 2, 2}), ElementsAre(2));
  EXPECT_THAT(changes_in({1, 2}), ElementsAre());
}

TEST(Changes, AStepUnderTheThresholdIsNone) {
  const std::vector<double> values = history({{50, 1}, {50, 1.04}}, 0.001, 1);
  EXPECT_THAT(changes_in(values, 1), ElementsAre(50));
  EXPECT_THAT(changes_in(values, 5), ElementsAre());
}

TEST(Changes, AnImprecisePointWidensTheChangeAndDoesNotTakeIt) {
  const std::vector<double> values{1, 1.002, 0.999, 1.001, 0.91, 0.921, 0.919, 0.92, 0.922, 0.92};
  std::vector<double> errors(values.size(), 0.002);
  std::vector<double> sure = values;
  sure[4] = 0.92;
  EXPECT_EQ(find_levels(sure, 1, errors).at(1).first, 4);
  errors[4] = 0.127;
  const Level after = find_levels(values, 1, errors).at(1);
  EXPECT_EQ(after.earliest, 4);
  EXPECT_EQ(after.first, 5);
}

std::vector<double> rounded(std::vector<double> values) {
  for (double& value : values) value = std::round(value * 10) / 10;
  return values;
}

TEST(Changes, ACoarseClockSeldomMakesOne) {
  int alarms = 0;
  for (unsigned seed = 0; seed < 100; ++seed)
    alarms += changes_in(rounded(history({{100, 1.02}}, 0.025, seed))).empty() ? 0 : 1;
  EXPECT_LE(alarms, 5);
}

TEST(Changes, TheDriftCoversSpikesAndACoarseClock) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::vector<double> spiky = history({{200, 1}}, 0.005, seed);
    std::mt19937 random(seed);
    for (double& value : spiky) value *= random() % 10 == 0 ? 1.3 : 1;
    for (const std::vector<double>& values :
         {spiky, rounded(history({{200, 1.02}}, 0.025, seed))}) {
      int alarms = 0;
      for (std::size_t end = 2; end <= values.size(); ++end) {
        const auto recent = std::span(values).first(end).last(std::min<std::size_t>(end, 50));
        const double step = std::abs(std::log(values[end - 1] / values[end - 2]));
        alarms += step > estimate_drift(recent, 1).value_or(0.07) + 0.01 ? 1 : 0;
      }
      EXPECT_LE(alarms, 10) << seed;
    }
  }
}

TEST(Changes, TheDriftCoversNineteenStepsInTwentyAndIgnoresARealChange) {
  EXPECT_FALSE(estimate_drift(history({{9, 1}}, 0.03, 1), 1));
  int covered = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const std::vector<double> next = history({{2, 1}}, 0.03, 5000 + seed);
    const double drift = estimate_drift(history({{15, 1}, {15, 3}}, 0.03, seed), 1).value_or(0);
    EXPECT_LT(drift, 0.25);
    covered += std::abs(std::log(next[0] / next[1])) <= drift ? 1 : 0;
  }
  EXPECT_GE(covered, 930);
}

}  // namespace
}  // namespace decodebench::stats
