// Real plugins that misbehave, in real workers.
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "core/base/text.hpp"
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Fault {
  std::string name;
  std::string status;
  std::string message;

  friend void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }
};

class Misbehaving : public ToyCampaign, public testing::WithParamInterface<Fault> {};

TEST_P(Misbehaving, GetsItsStatusAndSpoilsNoOtherResult) {
  const Fault& fault = GetParam();
  write("[good, {name: odd, options: {only_size: 100000, fault: " + fault.name +
            "}}, {name: twin, use: good}]",
        std::string("defaults: {iterations: 5, warmup: 1, timeout: ") +
            (fault.name == "hang" ? "2s" : "1min") +
            "}\ncases: [{name: bad, size: 100000}, {name: next}]");
  const Ran ran = run();
  const json summary = ran.json();
  const json odd = row(summary["results"], {{"case", "bad"}, {"variant", "odd"}});
  EXPECT_EQ(odd["status"], fault.status);
  EXPECT_THAT(odd["message"].dump(), HasSubstr(fault.message));
  const bool ok = fault.status == "ok";
  EXPECT_EQ(odd["median_s"].is_number(), ok);
  EXPECT_EQ(summary["comparisons"].size(), ok ? 4 : 3);
  EXPECT_EQ(ran.code, ok || fault.status == "skipped" ? 0 : 3);
  for (const json& result : summary["results"]) {
    if (result == odd) continue;
    EXPECT_EQ(result["status"], "ok");
    EXPECT_EQ(result["samples"], 5);
  }
}

INSTANTIATE_TEST_SUITE_P(Variant, Misbehaving,
                         testing::ValuesIn(std::vector<Fault>{
                             {"decline", "skipped", "not my kind of case"},
                             {"throw", "error", "it went wrong"},
                             {"bad_alloc", "out_of_memory", "an allocation failed"},
                             {"crash", "crashed", "SIGSEGV (Segmentation fault) in run"},
                             {"crash_in_load", "crashed", "SIGABRT (Aborted) in load"},
                             {"child_then_crash", "crashed", "SIGSEGV"},
                             {"exit", "crashed", "exited with code 0 in run"},
                             {"hang", "timeout", "killed after 2.00 s in run"},
                             {"write_nothing", "wrong", "100000 of 100000 values were not written"},
                             {"nan", "wrong",
                              "1 of 100000 values are NaN or infinite, the first at y[7]"},
                             {"scaled", "wrong", "error 0.001, limit 0.0001"},
                             {"one_bad", "wrong", "y[99999] is off by"},
                             {"remember", "wrong", "limit 0.0001"},
                             {"secretly_coarse", "wrong", "limit 0.0001"},
                             {"resize", "wrong", "says it used size=1"},
                             {"overrun", "wrong", "wrote past the end of 'y'"},
                             {"underrun", "wrong", "wrote before the start of 'y'"},
                             {"write_input", "wrong", "wrote to its input 'x'"},
                             {"flood", "ok", "null"},
                             {"close_output", "ok", "null"},
                         }));

using Faults = ToyCampaign;

TEST_F(Faults, TheSummaryShowsACrashsLastWords) {
  write("[good, {name: odd, options: {fault: crash}}]");
  EXPECT_THAT(decodebench({"run", "toy.yaml"}).out, HasSubstr("| last words"));
}

TEST_F(Faults, NothingPassesWhenTheReferenceFails) {
  write("[odd]", "defaults: {size: 666}");
  const json result = run().json()["results"][0];
  EXPECT_EQ(result["status"], "error");
  EXPECT_THAT(result["message"].dump(), HasSubstr("the reference gave error: a cursed size"));
}

TEST_F(Faults, AnApproximationIsCheckedEvenWhereTheExactAnswerDoesNotFit) {
  write("[good, {name: twin, use: good}]", "defaults: {iterations: 2, size: 777, step: 5}");
  const json summary = run().json();
  EXPECT_EQ(summary["results"][1]["status"], "ok");
  EXPECT_THAT(summary["results"][1]["remarks"].dump(), HasSubstr("no PSNR"));
  EXPECT_EQ(summary["comparisons"][0]["coarser"], false);
}

TEST_F(Faults, WhatWasDeclinedPassesNoGate) {
  write("[good, {name: odd, options: {fault: decline}}]",
        "target: {improvement_percent: 0}\ndefaults: {iterations: 1}\ncases: [size: 14, size: 15]");
  EXPECT_EQ(run({"--fail-on", "regression"}).code, 1);
  EXPECT_EQ(run({"--set", "odd.fault="}).json()["overall"][0]["target_reason"],
            "its status on size=14 is skipped");
}

TEST_F(Faults, ACaseTooLargeForTheMachineFailsAlone) {
  write("[good]", "defaults: {iterations: 1}\ncases: [{size: 1e12}, {size: 10}]");
  const json results = run().json()["results"];
  EXPECT_EQ(results[0]["status"], "out_of_memory");
  EXPECT_EQ(results[1]["status"], "ok");
}

TEST_F(Faults, TheTimeoutIsForOneCallAndNotForASample) {
  write("[{name: odd, options: {fault: slow}}]",
        "defaults: {iterations: 1, warmup: 0, calls_per_sample: 150, timeout: 2s}");
  EXPECT_EQ(run().json()["results"][0]["status"], "ok");
}

TEST_F(Faults, LibrariesThatDoNotLoadAreListedWithTheReason) {
  const std::string text = scratch_.write("more/libtext.so", std::string(100, 'x'));
  const json listing = decodebench({"plugins", "--format=json", "--plugin-path",
                                    build_file("tests/fixtures"), "--plugin-path", "more"})
                           .json();
  const auto reason = [&](const std::string& path) {
    return row(listing["rejected"], {{"path", path}})["reason"].get<std::string>();
  };
  EXPECT_THAT(reason(fixture("future")), HasSubstr("built for plugin ABI 99"));
  EXPECT_THAT(reason(fixture("fragile")), HasSubstr("SIGABRT"));
  EXPECT_THAT(reason(text), testing::EndsWith("invalid ELF header"));
  EXPECT_EQ(row(listing["variants"], {{"name", "plain"}})["workload"], "toy");
}

class Signals : public ToyCampaign {
 protected:
  /// Starts a long run, and returns once its variant has been in three workers.
  std::unique_ptr<runner::Process> start_long_run() {
    write("[good, {name: odd, options: {fault: child, diary: diary}}]",
          "defaults: {replicates: 99999}");
    auto process = start({"run", "toy.yaml"});
    EXPECT_TRUE(eventually([&] { return processes().size() >= 6; }));
    return process;
  }

  /// The variant's workers, and the children that they left behind.
  [[nodiscard]] std::set<std::string> processes() const {
    std::set<std::string> ids;
    std::ifstream diary(scratch_ / "diary");
    for (std::string id, rest; diary >> id >> rest;) ids.insert(id);
    return ids;
  }

  [[nodiscard]] bool all_gone() const {
    return std::ranges::none_of(processes(), [](const std::string& id) {
      std::ifstream file("/proc/" + id + "/stat");
      std::string line;
      return std::getline(file, line) && line.find(") Z ") == std::string::npos;
    });
  }

  static bool eventually(const std::function<bool()>& condition) {
    for (int tick = 0; tick < 6000 && !condition(); ++tick) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
  }
};

TEST_F(Signals, AnInterruptKeepsWhatWasMeasured) {
  const auto process = start_long_run();
  process->signal(SIGINT);
  const Ran ran = wait(*process);
  EXPECT_EQ(ran.code, 130);
  EXPECT_THAT(ran.out, HasSubstr("interrupted"));
  const json summary = decodebench({"report", "--format=json"}).json();
  EXPECT_EQ(summary["run"]["state"], "interrupted");
  EXPECT_GE(summary["results"][1]["replicates"], 2);
  EXPECT_TRUE(eventually([&] { return all_gone(); }));
}

TEST_F(Signals, NoWorkerOutlivesAKilledRunner) {
  const auto process = start_long_run();
  process->signal(SIGKILL);
  EXPECT_EQ(wait(*process).code, 1000 + SIGKILL);
  EXPECT_TRUE(eventually([&] { return all_gone(); }));
  EXPECT_GE(decodebench({"report", "--format=json"}).json()["results"][1]["replicates"], 2);
}

}  // namespace
}  // namespace decodebench::test
