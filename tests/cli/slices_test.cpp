// Calls that take turns in slices, on real workers.
#include "core/workers/sliced_calls.hpp"
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST(SlicedTime, IsThePartOfTheCallThatLiesWithinItsOwnTurns) {
  const std::vector<workers::Worker::Slice> turns{{Seconds(1), Seconds(2)},
                                                  {Seconds(3), Seconds(5)},
                                                  {Seconds(7), Seconds(8)},
                                                  {Seconds(9), Seconds(10)}};
  EXPECT_EQ(workers::time_within({.wall = Seconds(5.75), .began = Seconds(1.5)}, turns).count(),
            2.75);
}

using Slices = ToyCampaign;

TEST_F(Slices, EveryAnswerIsStillCheckedAndEveryCallHasItsMetrics) {
  write(
      "[good, {name: twin, use: good}, {name: once, use: odd, options: {fault: zero_once, once: "
      "3}}]",
      "defaults: {size: 2000000, iterations: 6, replicates: 2, warmup: 0, calls_per_sample: 1, "
      "measure: {pairing: sliced, slice_time: 1ms}}");
  const Ran ran = run();
  EXPECT_EQ(ran.code, 3) << ran.err;
  const json summary = ran.json();
  EXPECT_EQ(summary["results"][2]["status"], "wrong");
  const json& twin = summary["results"][1];
  EXPECT_EQ(twin["status"], "ok");
  EXPECT_EQ(twin["sliced_samples"], 6);
  EXPECT_GT(twin["sample_metrics"]["cpu_s"]["mean"], 0);
  EXPECT_TRUE(twin["sample_metrics"].contains("page_faults"));
  EXPECT_GT(summary["comparisons"][0]["metrics"]["cpu_s"]["ratio"], 0);
  EXPECT_THAT(decodebench({"report", "--details"}).out, HasSubstr("slices"));
  EXPECT_EQ(descendants(), 0);
}

TEST_F(Slices, AVariantThatSleepsIsTimedWhole) {
  write(
      "[{name: a, use: odd, options: {fault: slow}}, {name: b, use: odd, options: {fault: slow}}]",
      "defaults: {iterations: 3, replicates: 3, warmup: 0, measure: {slice_time: 2ms}}");
  const json summary = run().json();
  EXPECT_THAT(summary["cases"][0]["remarks"].dump(), HasSubstr("Whole calls were paired"));
  for (const json& result : summary["results"]) {
    EXPECT_EQ(result["sliced_samples"], 0);
    EXPECT_GE(result["min_s"], 0.02);
  }
}

}  // namespace
}  // namespace decodebench::test
