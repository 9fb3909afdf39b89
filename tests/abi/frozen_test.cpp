// A plugin built on the first released headers runs for ever.
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;

class FrozenAbi : public ProgramTest {
 protected:
  [[nodiscard]] Ran race(const std::string& campaign) const {
    scratch_.write("c.yaml", campaign);
    return decodebench({"run", "c.yaml", "--plugin-path", fixture("frozen"), "--set",
                        "iterations=2", "--format", "json"});
  }
};

TEST_F(FrozenAbi, ItsDeviceWorkloadAndVariantSayAllThatTheyCan) {
  const std::string start = "workload: halve\nvariants: [{name: half, device: card}]\n";
  const json results = race(start + "cases: [{size: 5}, {size: 14}, {size: 15}]").json()["results"];
  const json ok = row(results, {{"status", "ok"},
                                {"flop", 77},
                                {"precision", "fp16"},
                                {"tolerance", 0.125},
                                {"peak_bytes", 700},
                                {"used", {{"step", 0}}},
                                {"counters", {{"hits", 3}}},
                                {"remarks", {"a remark"}},
                                {"device_identity", {{"name", "Frozen card"}}},
                                {"throttled_samples", 2}});
  EXPECT_GT(ok["spans_s"]["halving"], 0);
  EXPECT_DOUBLE_EQ(ok["device_median_s"].get<double>() * ok["calls_per_sample"].get<double>(),
                   0.25);
  row(results, {{"status", "skipped"}, {"message", "not 14"}});
  row(results, {{"status", "out_of_memory"}, {"message", "not 15"}});
  EXPECT_THAT(race(start + "cases: [{size: 13}]").err, testing::HasSubstr("c.yaml:3:10: not 13"));
  EXPECT_THAT(race(start + "cases: [{size: 100}]").err, testing::HasSubstr("from 1 to 99"));
  EXPECT_THAT(race(start).err, testing::HasSubstr("size is missing"));
}

TEST_F(FrozenAbi, ItsLayersRunInTheDecoderAndItPassesTheCheck) {
  if (!std::filesystem::exists(build_file("lib/decodebench/plugins/libvae.so")))
    GTEST_SKIP() << "built without the decoders";
  const json results =
      race("workload: vae_decode\nvariants: [sum]\ndefaults: {model: taesd, height: 16, width: 24}")
          .json()["results"];
  EXPECT_EQ(row(results, {{"status", "ok"}})["counters"]["replaced_layers"], 10);
  const Ran checked = decodebench({"check", fixture("frozen"), "--variant", "half"});
  EXPECT_EQ(checked.code, 0) << checked.out << checked.err;
}

TEST_F(FrozenAbi, ItsTasksAreTunedWithinTheirConstraints) {
  scratch_.write("c.yaml", "workload: whole\nvariants: [copy]\ndefaults: {iterations: 5}");
  const Ran ran = decodebench({"tune", "c.yaml", "--plugin-path", fixture("frozen_tuning"),
                               "--trial-time=10ms", "--details"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(ran.out, testing::ContainsRegex("small +1 +3 "));
  EXPECT_EQ(decodebench({"query", "--format=json",
                         "SELECT DISTINCT setting ->> 'step' AS step FROM trials "
                         "WHERE workload = 'part' AND status = 'ok' AND step ORDER BY 1"})
                .json()["rows"],
            json::parse(R"([{"step": 1}, {"step": 2}])"));
}

TEST_F(FrozenAbi, WhatTheSecondReleaseAddedStillWorks) {
  scratch_.write("c.yaml", R"(
workload: partition
device: imitation
variants:
  - arrange
  - {name: reversed, use: arrange, options: {way: reversed}}
  - {name: lazy, use: arrange, options: {way: not}}
defaults: {iterations: 2})");
  const json results =
      decodebench({"run", "c.yaml", "--plugin-path", fixture("frozen_additions"), "--format=json"})
          .json()["results"];
  const json reversed = row(results, {{"variant", "reversed"}, {"status", "ok"}});
  EXPECT_EQ(reversed["layers"][0]["name"], "only layer");
  EXPECT_EQ(reversed["device_identity"]["software"], "yes");
  EXPECT_THAT(row(results, {{"variant", "lazy"}, {"status", "wrong"}})["message"].dump(),
              testing::HasSubstr("an odd number comes first"));
  EXPECT_EQ(decodebench({"query", "--format=json",
                         "SELECT DISTINCT value FROM sample_metrics WHERE name = 'heat_celsius'"})
                .json()["rows"],
            json::parse(R"([{"value": 40}])"));
}

}  // namespace
}  // namespace decodebench::test
