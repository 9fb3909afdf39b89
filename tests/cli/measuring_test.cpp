// Verdicts on real workers whose times are known exactly: see tests/fixtures/clockwork.cpp.
#include <fmt/core.h>

#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Measuring : public ToyCampaign {
 protected:
  /// A variant for each set of options, named a, b and so on.
  void write_clockwork(const std::vector<std::string>& options, const std::string& rest) const {
    std::string variants;
    char name = 'a';
    for (const std::string& own : options) {
      variants += fmt::format(
          "\n  - {{name: {0}, use: clockwork, plugin: '{1}', env: {{LD_PRELOAD: '{3}'}}, options: "
          "{{{2}}}}}",
          name++, fixture("clockwork"), own, build_file("tests/libclock.so"));
    }
    write(variants, "seed: 1\n" + rest);
  }

  /// Whether 20 cases of identical variants raise any alarm, when each process is off by about 3%.
  bool offsets_raise_an_alarm() {
    std::string sizes;
    for (int size = 101; size <= 120; ++size) sizes += std::to_string(size) + ",";
    write_clockwork({"luck: 0.03", "luck: 0.03"},
                    "defaults: {iterations: 20, warmup: 0, matrix: {size: [" + sizes + "]}}");
    const json comparisons = run().json()["comparisons"];
    EXPECT_EQ(comparisons.size(), 20);
    EXPECT_TRUE(
        std::ranges::any_of(comparisons, [](const json& one) { return one["speedup"] > 1.01; }));
    return std::ranges::any_of(comparisons, [](const json& one) {
      return one["verdict"] == "faster" || one["verdict"] == "slower";
    });
  }
};

TEST_F(Measuring, AClockThatDriftsByATenthFavoursNeitherOrder) {
  for (const std::string drift : {"drift: 0.0005", "drift: -0.0005"}) {
    for (const std::string baseline : {"a", "b"}) {
      std::filesystem::remove(scratch_ / "world");
      write_clockwork({drift, drift},
                      "defaults: {iterations: 100, warmup: 1}\nbaseline: " + baseline);
      const json summary = run().json();
      const json& result = summary["results"][0];
      EXPECT_GT(result["max_s"].get<double>() / result["min_s"].get<double>(), 1.1);
      EXPECT_EQ(summary["comparisons"][0]["verdict"], "same");
    }
  }
}

TEST_F(Measuring, OffsetsBetweenProcessesAreNoAlarm) { EXPECT_FALSE(offsets_raise_an_alarm()); }

using FullMeasuring = Measuring;

TEST_F(FullMeasuring, OffsetsRaiseAnAlarmInAtMostOneCampaignOfTwenty) {
  int alarmed = 0;
  for (int campaign = 0; campaign < 60; ++campaign) alarmed += offsets_raise_an_alarm() ? 1 : 0;
  EXPECT_LE(alarmed, 3);
}

TEST_F(Measuring, SlowFirstCallsAreShownApartInEveryShape) {
  write_clockwork({"slow_calls: 1", "slow_calls: 5, slow_ms: 50"},
                  "defaults: {iterations: 10, time_budget: 1h}\ncases: [size: 96, size: 168]");
  const json results = run().json()["results"];
  ASSERT_EQ(results.size(), 4);
  for (const json& result : results) {
    EXPECT_EQ(result["median_s"], 0.005);
    EXPECT_EQ(result["max_s"], 0.005);
    EXPECT_EQ(result["cold_s"]["first_call"], result["variant"] == "a" ? 0.5 : 0.05);
  }
}

TEST_F(Measuring, ALeakMovesNoOtherVariantsMemoryOrVerdict) {
  write_clockwork({"", "leak_mb: 500", "ms: 4"}, "defaults: {iterations: 3, warmup: 0}");
  const json leaky = run().json();
  const json clean = run({"--set", "b.leak_mb=0"}).json();
  for (const std::size_t variant : {0, 1, 2}) {
    const auto peak = [&](const json& summary) {
      return summary["results"][variant]["peak_bytes"].get<double>();
    };
    EXPECT_NEAR(peak(leaky) - peak(clean), variant == 1 ? 500e6 : 0, 10e6);
  }
  EXPECT_EQ(leaky["comparisons"][1]["verdict"], "faster");
  for (const std::size_t variant : {0, 1}) {
    for (const char* key : {"speedup", "speedup_low", "speedup_high", "verdict"})
      EXPECT_EQ(leaky["comparisons"][variant][key], clean["comparisons"][variant][key]);
  }
}

TEST_F(Measuring, EachCaseIsGatedByItsOwnThreshold) {
  write_clockwork(
      {"ms: 5", "ms: 5.5"},
      "defaults: {iterations: 5}\n"
      "cases: [{name: strict, threshold_percent: 2}, {name: lax, threshold_percent: 15}]");
  const Ran both = run({"--fail-on", "regression"});
  EXPECT_EQ(both.code, 1);
  EXPECT_EQ(both.json()["comparisons"][0]["verdict"], "slower");
  EXPECT_EQ(both.json()["comparisons"][1]["verdict"], "same");
  EXPECT_EQ(run({"--fail-on", "regression", "--filter", "lax"}).code, 0);
}

TEST_F(Measuring, RememberingRightAnswersWinsOnlyWhereInputsRepeatOnPurpose) {
  // Calls so short that many are grouped in one sample.
  write_clockwork({"ms: 0.01", "ms: 0.01, memoise: true"}, "defaults: {iterations: 30}");
  const json fresh = run().json();
  EXPECT_EQ(fresh["comparisons"][0]["verdict"], "same");
  EXPECT_THAT(fresh["cases"][0]["remarks"].dump(),
              HasSubstr("b is quicker on an input that it has seen"));
  EXPECT_EQ(run({"--set", "calls_per_sample=50"}).json()["comparisons"][0]["verdict"], "same");
  EXPECT_EQ(run({"--set", "inputs=repeat"}).json()["comparisons"][0]["verdict"], "faster");
  EXPECT_EQ(run({"--set", "b.memoise=no"}).json()["results"][1]["calls_per_sample"], 100);
}

TEST_F(Measuring, ADeviceThatAlwaysThrottlesStopsAtTheBudgetWithItsSamplesFlagged) {
  write("[{name: queued, device: mock}]", "defaults: {time_budget: 1s, precision_percent: 0}");
  const json summary = run().json();
  EXPECT_EQ(summary["cases"][0]["stopped_by"], "time_budget");
  EXPECT_GE(summary["results"][0]["samples"], 5);
  EXPECT_EQ(summary["results"][0]["throttled_samples"], summary["results"][0]["samples"]);
  EXPECT_THAT(decodebench({"report"}).out, HasSubstr("throttl"));
}

}  // namespace
}  // namespace decodebench::test
