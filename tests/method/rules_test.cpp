#include "core/method/rules.hpp"

#include <gtest/gtest.h>

#include <map>

namespace decodebench::method {
namespace {

campaign::Settings defaults() { return campaign::read_settings({}, {}); }

TEST(RoundOrder, EveryVariantTakesEveryPlaceAndFollowsEveryOtherEquallyOften) {
  for (std::size_t count = 1; count <= 7; ++count) {
    RoundOrder order(count);
    Random random(count);
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> places;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> successions;
    for (std::size_t round = 0; round < order.period(); ++round) {
      const std::vector<std::size_t> dealt = order.next(random);
      for (std::size_t place = 0; place < count; ++place) {
        ++places[{dealt[place], place}];
        if (place > 0) ++successions[{dealt[place - 1], dealt[place]}];
      }
    }
    EXPECT_EQ(places.size(), count * count);
    EXPECT_EQ(successions.size(), count * (count - 1));
    for (const auto& counts : {places, successions}) {
      for (const auto& [pair, times] : counts) EXPECT_EQ(times, order.period() / count);
    }
  }
}

TEST(Stopping, TheLeastReplicatesRunEvenPastTheBudget) {
  EXPECT_EQ(reason_to_stop(defaults(), 4, Seconds(999), {0.01}), std::nullopt);
  EXPECT_EQ(reason_to_stop(defaults(), 5, Seconds(999), {9}), Stop::time_budget);
}

TEST(Stopping, ANarrowIntervalStopsEarlyAndAWideOneDoesNot) {
  EXPECT_EQ(reason_to_stop(defaults(), 5, Seconds(1), {0.4}), Stop::precision);
  EXPECT_EQ(reason_to_stop(defaults(), 5, Seconds(1), {0.6}), std::nullopt);
}

TEST(Stopping, OnlySlowCommandsMayStopAfterThreeReplicates) {
  const Findings commands{5, Gap::measured, true};
  EXPECT_EQ(reason_to_stop(defaults(), 2, Seconds(20), commands), std::nullopt);
  EXPECT_EQ(reason_to_stop(defaults(), 3, Seconds(20), commands), Stop::precision);
  EXPECT_EQ(reason_to_stop(defaults(), 3, Seconds(1), commands), std::nullopt);
  EXPECT_EQ(reason_to_stop(defaults(), 5, Seconds(1), commands), Stop::precision);
  EXPECT_EQ(reason_to_stop(defaults(), 4, Seconds(20), {5, Gap::measured}), std::nullopt);
}

TEST(Stopping, IterationsAreSharedOutExactly) {
  campaign::Settings settings = defaults();
  for (const std::int64_t iterations : {1, 3, 5, 23, 1000}) {
    settings.iterations = iterations;
    std::int64_t total = 0;
    std::int64_t done = 0;
    for (; !reason_to_stop(settings, done, Seconds(1e6), {0.0}); ++done) {
      total += rounds_in_replicate(settings, done, Seconds(1), Seconds(1), 2);
    }
    EXPECT_EQ(total, iterations);
    EXPECT_EQ(done, std::min<std::int64_t>(iterations, 5));
  }
}

TEST(Lengths, ShortCallsAreGroupedUnlessEachMustStandAlone) {
  campaign::Settings settings = defaults();
  EXPECT_EQ(calls_per_sample(settings, Seconds(0x1p-20)), 1049);
  EXPECT_EQ(calls_per_sample(settings, Seconds(2e-3)), 1);
  settings.cold_cache = true;
  EXPECT_EQ(calls_per_sample(settings, Seconds(1e-6)), 1);
  settings.calls_per_sample = 10;
  EXPECT_EQ(calls_per_sample(settings, Seconds(1)), 10);
}

TEST(Lengths, RoundsFillWholePeriodsOfTheOrder) {
  EXPECT_EQ(rounds_in_replicate(defaults(), 0, Seconds(0), Seconds(0.2), 6), 12);
  EXPECT_EQ(rounds_in_replicate(defaults(), 0, Seconds(60), Seconds(10), 6), 1);
}

TEST(Warmup, GoesOnWhileTimesAreFalling) {
  std::vector<Seconds> times;
  times.reserve(16);
  for (int call = 0; call < 12; ++call) times.emplace_back(1 - 0.05 * call);
  EXPECT_FALSE(warmed_up(times, std::nullopt, Seconds(0), Seconds(100)));
  EXPECT_TRUE(warmed_up(times, std::nullopt, Seconds(100), Seconds(100)));
  EXPECT_TRUE(warmed_up(times, times.back(), Seconds(0), Seconds(100)));
  times.insert(times.end(), 4, times.back());
  EXPECT_TRUE(warmed_up(times, std::nullopt, Seconds(0), Seconds(100)));
}

}  // namespace
}  // namespace decodebench::method
