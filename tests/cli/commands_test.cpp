// The commands, from a campaign to a verdict.
#include <set>

#include "core/base/text.hpp"
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Commands = ToyCampaign;

constexpr const char* slow = "{name: slow, use: odd, options: {fault: slow}}";

TEST_F(Commands, TheJsonSummaryHasEveryPromisedField) {
  write("[good, odd]",
        "name: Mine\ntarget: {improvement_percent: [25, 35]}\ndefaults: {iterations: 6}");
  const Ran ran = run();
  const json summary = ran.json();
  EXPECT_EQ(ran.code, 0);
  EXPECT_EQ(summary["schema"], 1);
  EXPECT_EQ(summary["run"]["name"], "Mine");
  const auto has = [](const json& item, const std::string& fields) {
    for (const std::string& field : split(fields, ' '))
      EXPECT_FALSE(item.at(field).is_null()) << field;
  };
  has(summary["run"], "id uuid name");
  has(summary["overall"][0], "variant speedup speedup_low speedup_high target_met");
  has(summary["results"][1],
      "case parameters variant device status samples median_s mean_s peak_bytes working_bytes "
      "flop");
  has(summary["comparisons"][0],
      "case baseline variant speedup speedup_low speedup_high improvement_percent verdict");
  EXPECT_EQ(summary["results"][1]["flop"], 2000);
  EXPECT_TRUE(summary["results"][1].at("message").is_null());
  EXPECT_TRUE(summary["results"][1]["counters"].at("not_a_number").is_null());
}

TEST_F(Commands, AStoredRunReportsJustAsItDidLive) {
  write("[good, odd]");
  const Ran first = decodebench({"run", "toy.yaml", "--label", "it's first"});
  const Ran second = run();
  EXPECT_THAT(first.err, HasSubstr("[1/1] toy: done in"));
  EXPECT_EQ(decodebench({"report", "it's first"}).out, first.out);
  EXPECT_EQ(decodebench({"report", "-o", "out.json"}).out, "");
  EXPECT_EQ(read_file(scratch_ / "out.json"), second.out);
  const json runs = decodebench({"runs", "--format", "json"}).json()["runs"];
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[1]["command"], "decodebench run toy.yaml --label 'it'\\''s first'");
  EXPECT_THAT(decodebench({"runs"}).out, HasSubstr("it's first"));
}

TEST_F(Commands, GatesSetTheExitCode) {
  // One side sleeps for thousands of times as long as the other works: no noise can swap them.
  write(std::string("[good, ") + slow + "]",
        "target: {improvement_percent: 25}\ndefaults: {iterations: 10, warmup: 1}");
  EXPECT_EQ(run().code, 0);
  EXPECT_EQ(run({"--fail-on", "regression"}).code, 1);
  EXPECT_EQ(run({"--fail-on", "target"}).code, 1);
  EXPECT_EQ(run({"--fail-on", "target", "--fail-on", "regression", "--set", "baseline=slow"}).code,
            0);
  EXPECT_EQ(run({"--fail-on", "regression", "--set", "iterations=2"}).code, 0);
  EXPECT_EQ(run({"--fail-on", "target", "--set", "baseline=slow", "--set", "iterations=2"}).code,
            1);
  EXPECT_EQ(run({"--fail-on", "target", "--set", "slow.fault=nan"}).code, 3);
}

TEST_F(Commands, ADryRunListsTheWorkAndLeavesNoStore) {
  write(std::string("[good, ") + slow + "]",
        "defaults: {iterations: 5, warmup: 0}\ncases: [matrix: {size: [10, 20]}]");
  const std::vector<std::string> longer{"--dry-run", "--set=iterations=1000",
                                        "--set=calls_per_sample=1"};
  const json guessed = run(longer).json();
  EXPECT_EQ(guessed["cases"][1]["name"], "size=20");
  EXPECT_THAT(decodebench({"run", "toy.yaml", "--dry-run"}).out,
              HasSubstr("5 samples in 5 replicates"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "decodebench.db"));
  run();
  // Two cases, each with ten calls that sleep for 20 ms, and then with a thousand.
  EXPECT_GT(run({"--dry-run"}).json()["estimated_s"].get<double>(), 0.4);
  EXPECT_GT(run(longer).json()["estimated_s"].get<double>(),
            guessed["estimated_s"].get<double>() + 30);
}

TEST_F(Commands, TheSecondRaceOfTwoCommandsIsEstimatedFromTheFirst) {
  std::vector<std::string> race{"race", "true", "true; true", "--runs=5"};
  EXPECT_THAT(decodebench(race).err, HasSubstr("on cpu; an unknown time\n"));
  EXPECT_THAT(decodebench(race).err, HasSubstr("on cpu; about "));
  race.back() = "--time=200ms";
  EXPECT_THAT(decodebench(race).err, testing::ContainsRegex("on cpu; (at most )?about "));
}

TEST_F(Commands, TheProgressLineOwnsUpDuringACallThatOverrunsItsBudget) {
  env_["TERM"] = "xterm";
  launcher_ = {"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])"};
  const auto process = start(
      {"race", "--time=100ms", "--no-compare", "until [ -e go ]; do sleep 0.1; done", "true"});
  EXPECT_TRUE(eventually([&] {
    return read_file(scratch_ / ".out").find("taking longer than expected") != std::string::npos;
  }));
  scratch_.write("go", "");
  EXPECT_THAT(wait(*process).out, HasSubstr("\x1b[K[1/1] command: done in"));
}

TEST_F(Commands, ThePluginsListingStartsWithTheNamesThatACampaignNeeds) {
  const std::string listing = decodebench({"plugins"}).out;
  EXPECT_THAT(listing, testing::StartsWith(
                           "Workloads, and their variants\n  calibration: stencil, reference\n"));
  EXPECT_LT(listing.find("\nDevices\n"), listing.find("\nLibraries\n"));
}

TEST_F(Commands, ABadCampaignIsRefusedBeforeAnythingRuns) {
  write("[{name: odd, options: {diary: diary}}]", "cases:\n  - size: 10\n  - size: 13");
  const Ran ran = run();
  EXPECT_EQ(ran.code, 2);
  EXPECT_EQ(ran.err, "decodebench: toy.yaml:7:5: size must not be 13\n");
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "diary"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "decodebench.db"));
}

TEST_F(Commands, BadUsageExitsWithTwoAndSaysWhat) {
  write("[good]");
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "Usage:"},
      {"rn", "did you mean 'run'?"},
      {"run", "CAMPAIGN is missing"},
      {"run nowhere.yaml", "cannot read nowhere.yaml"},
      {"run toy.yaml extra", "unexpected 'extra'"},
      {"run toy.yaml --dryrun", "did you mean '--dry-run'?"},
      {"run toy.yaml --format xml", "choose text, json, markdown"},
      {"run toy.yaml --fail-on target", "the campaign has none"},
      {"run toy.yaml --fail-on regression", "nothing would be compared"},
      {"run toy.yaml -o no/folder.txt", "cannot write no/folder.txt"},
      {"run toy.yaml -o toy.yaml", "would overwrite"},
      {"run toy.yaml -o decodebench.db", "would overwrite the store"},
      {"run toy.yaml --db toy.yaml", "not a decodebench store"},
      {"run toy.yaml --set size", "write it as KEY=VALUE"},
      {"report", "there is no store"},
  };
  for (const auto& [words, message] : faults) {
    const Ran ran = decodebench(split(words, ' '));
    EXPECT_EQ(ran.code, 2) << words;
    EXPECT_THAT(ran.err, HasSubstr(message)) << words;
  }
}

TEST_F(Commands, AnEmptyStoreNameIsBadUsage) {
  EXPECT_EQ(decodebench({"runs", "--db", ""}).err, "decodebench: --db is empty; give it a value\n");
}

TEST_F(Commands, ARunOutlivesTheReaderOfItsOutput) {
  write("[good, odd]");
  launcher_ = {"bash", "-o", "pipefail", "-c", "\"$@\" 2>&1 | true", "-"};
  EXPECT_EQ(run().code, 0);
  launcher_.clear();
  EXPECT_EQ(decodebench({"report", "--format=json"}).json()["run"]["state"], "complete");
}

TEST_F(Commands, AFullDiskExitsWithFour) {
  EXPECT_EQ(decodebench({"plugins", "-o", "/dev/full"}).code, 4);
}

TEST_F(Commands, EveryCommandHasHelpWithExamples) {
  const std::string overview = decodebench({"--help"}).out;
  for (const std::string command : {"run", "report", "runs", "plugins", "exec", "doctor"}) {
    EXPECT_THAT(overview, HasSubstr("\n  " + command + " "));
    EXPECT_THAT(decodebench({command, "--help"}).out,
                HasSubstr("Examples:\n  decodebench " + command));
  }
}

TEST_F(Commands, PluginsAreNeverTakenFromTheCurrentFolderUnlessItIsNamed) {
  std::filesystem::copy(fixture("toy"), scratch_.path());
  env_["DECODEBENCH_PLUGIN_PATH"] = "::";
  EXPECT_EQ(decodebench({"exec", "toy", "good"}).code, 2);
  env_["DECODEBENCH_PLUGIN_PATH"] = ".";
  EXPECT_EQ(decodebench({"exec", "toy", "good"}).code, 0);
  EXPECT_EQ(decodebench({"exec", "toy", "odd", "--set", "fault=nan"}).code, 3);
}

TEST_F(Commands, PathsStartFromTheCampaignOrFromHome) {
  for (const char* folder : {"дом", "campaigns"})
    std::filesystem::create_directory(scratch_ / folder);
  std::filesystem::copy(fixture("toy"), scratch_ / "дом");
  std::filesystem::copy(fixture("plain"), scratch_ / "campaigns");
  scratch_.write("campaigns/c.yaml",
                 "workload: toy\ndevice: cpu\nplugins: [~/libtoy.so, libplain.so]\n"
                 "variants: [good, {name: 新しい, use: plain}]\ndefaults: {iterations: 1}");
  env_["HOME"] = scratch_ / "дом";
  EXPECT_EQ(
      decodebench({"run", "campaigns/c.yaml", "--format=json"}).json()["comparisons"][0]["variant"],
      "新しい");
}

TEST_F(Commands, APluginInPlainCRacesOneInCpp) {
  write("[good, {name: plain, plugin: '" + fixture("plain") + "'}]");
  EXPECT_EQ(run().json()["comparisons"][0]["variant"], "plain");
}

TEST_F(Commands, AVariantsEnvironmentIsItsOwn) {
  write("[odd, {name: other, use: odd, env: {TOY: 'a $b'}}]");
  const json results = run().json()["results"];
  EXPECT_EQ(results[0]["remarks"], json::array());
  EXPECT_EQ(results[1]["remarks"][0], "TOY is a $b");
}

TEST_F(Commands, EveryCallMayUseEveryCore) {
  write("[odd, {name: twin, use: odd}]", "defaults: {iterations: 6}\ncases: [size: 10, size: 20]");
  const json summary = run().json();
  ASSERT_EQ(summary["results"].size(), 4);
  for (const json& result : summary["results"]) {
    EXPECT_EQ(result["counters"]["fewest_cores"], summary["cases"][0]["machine"]["cores"]);
  }
}

TEST_F(Commands, EachWorkerIsNewAndNeverSeesAnInputTwice) {
  write("[good, {name: odd, options: {diary: diary}}]",
        "defaults: {iterations: 20, warmup: 1, calls_per_sample: 3}");
  run();
  const std::vector<std::string> calls = split(read_file(scratch_ / "diary"), '\n');
  std::set<std::string> workers;
  for (const std::string& call : calls) workers.insert(split(call, ' ')[0]);
  EXPECT_EQ(workers.size(), 5);
  EXPECT_EQ(calls.size(), 5 * 2 + 20 * 3 + 3);
  // But for the first worker's last, untimed sample, whose three calls share the two check inputs.
  EXPECT_EQ(std::set(calls.begin(), calls.end()).size(), calls.size() - 2);
}

TEST_F(Commands, RepeatedInputsAreTheSameAndTheReportSaysSo) {
  write("[{name: odd, options: {diary: diary}}]", "defaults: {iterations: 10, inputs: repeat}");
  EXPECT_THAT(decodebench({"run", "toy.yaml"}).out, HasSubstr("Every call had the same input"));
  std::set<std::string> inputs;
  for (const std::string& call : split(read_file(scratch_ / "diary"), '\n'))
    inputs.insert(split(call, ' ')[1]);
  EXPECT_EQ(inputs.size(), 2);  // and the second check input, once
  EXPECT_EQ(run({"--set", "odd.fault=remember"}).json()["results"][0]["status"], "wrong");
}

TEST_F(Commands, AUsersInputIsPerturbedSoThatRememberingStillFails) {
  ASSERT_EQ(
      decodebench({"exec", "toy", "good", "--plugin-path", fixture("toy"), "-o", "x.safetensors"})
          .code,
      0);
  write("[good, {name: odd, options: {fault: remember}}]",
        "defaults: {iterations: 5, input: x.safetensors}");
  const json results = run().json()["results"];
  EXPECT_EQ(results[0]["status"], "ok");
  EXPECT_EQ(results[1]["status"], "wrong");
  EXPECT_THAT(run({"--set", "size=5"}).err, HasSubstr("has shape 1000, but the case needs 5"));
}

TEST_F(Commands, AnAdmittedApproximationIsRightButCoarser) {
  write(
      "[good, {name: coarse, use: odd, options: {fault: coarse}}, {name: half, use: odd, options: "
      "{fault: half}}]");
  const json summary = run().json();
  EXPECT_EQ(summary["results"][1]["used"]["step"], 5);
  // Rounding to 0.05 leaves a root mean square of 0.05 / sqrt(12), in a range of 4.
  EXPECT_NEAR(summary["results"][1]["psnr_db"].get<double>(), 48.85, 0.5);
  EXPECT_EQ(summary["results"][2]["tolerance"], 1e-2);
  EXPECT_EQ(summary["comparisons"][0]["coarser"], true);
  EXPECT_EQ(summary["comparisons"][1]["coarser"], true);
  EXPECT_EQ(run({"--set", "tolerance=1e-4"}).json()["results"][2]["status"], "wrong");
}

TEST_F(Commands, MemoryIsChargedToTheVariantThatTookIt) {
  if (sanitized) GTEST_SKIP() << "the sanitizer's own memory would count";
  write("[good, {name: odd, options: {fault: hoard}}]",
        "defaults: {iterations: 2, warmup: 1, size: 4000000}");
  const json results = run().json()["results"];
  const auto more = [&](const char* field) {
    return (results[1][field].get<double>() - results[0][field].get<double>()) / (1U << 20U);
  };
  // 64 MiB taken in load; 32 MiB and a copy of the answer (15.3 MiB) taken in run.
  EXPECT_NEAR(more("peak_bytes"), 111.3, 8);
  EXPECT_NEAR(more("working_bytes"), 47.3, 8);
  EXPECT_LT(results[0]["working_bytes"], 8U << 20U);  // the shared buffers are not counted
}

TEST_F(Commands, TheClockStopsOnlyWhenTheDeviceIsIdle) {
  write("[good, {name: queued, device: mock}]", "defaults: {iterations: 3, warmup: 0}");
  const json queued = run().json()["results"][1];
  EXPECT_EQ(queued["status"], "ok");
  EXPECT_GE(queued["min_s"], 0.05);
  EXPECT_EQ(queued["device_median_s"], 0.007);
  EXPECT_EQ(queued["throttled_samples"], 3);
  EXPECT_EQ(queued["sample_metrics"]["energy_j"],
            json({{"median", 2.5}, {"mean", 2.5}, {"unit", "J"}}));
  EXPECT_EQ(
      decodebench({"query", "SELECT sum(value), unit FROM sample_metrics WHERE name = 'energy_j'",
                   "--format=csv"})
          .out,
      "sum(value),unit\n7.5,J\n");
  EXPECT_TRUE(queued["peak_bytes"].is_null());
}

TEST_F(Commands, AnotherStageOrAColdCacheCanBeMeasured) {
  write(std::string("[") + slow + "]",
        "defaults: {iterations: 3, warmup: 0}\ncases: [{stage: plan}, {cache: cold}]");
  const json results = run().json()["results"];
  EXPECT_LT(results[0]["min_s"], 0.02);  // it sleeps in run, and has no plan at all
  EXPECT_GE(results[1]["min_s"], 0.02);
  EXPECT_EQ(results[1]["calls_per_sample"], 1);
}

TEST_F(Commands, AnInstalledPrefixWorksWhereverItIsMoved) {
  program_ = DECODEBENCH_CMAKE;
  ASSERT_EQ(decodebench({"--install", DECODEBENCH_BUILD, "--prefix", scratch_ / "first"}).code, 0);
  std::filesystem::rename(scratch_ / "first", scratch_ / "moved here");
  std::filesystem::create_symlink(scratch_ / "moved here/bin/decodebench", scratch_ / "link");
  program_ = scratch_ / "link";
  const bool decoders = std::filesystem::exists(build_file("lib/decodebench/plugins/libvae.so"));
  const json summary = decodebench({"run",
                                    std::string("moved here/share/decodebench/configs/") +
                                        (decoders ? "demo.yaml" : "calibration.yaml"),
                                    "--format=json", "--filter", decoders ? "128x128" : "*",
                                    "--set=iterations=1", "--set=device=cpu"})
                           .json();
  EXPECT_EQ(summary["comparisons"].size(), decoders ? 1 : 3);
  for (const json& plugin : summary["plugins"]) {
    EXPECT_THAT(plugin["path"].get<std::string>(), testing::StartsWith(scratch_ / "moved here"));
  }
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "moved here/include/decodebench/plugin.h"));
}

}  // namespace
}  // namespace decodebench::test
