// Real plugins that misbehave, in real workers.
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Fault {
  std::string name;
  std::string status;
  std::string message;  // or remark
  std::string log;      // its end

  friend void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }
};

class Misbehaving : public ToyCampaign, public testing::WithParamInterface<Fault> {};

TEST_P(Misbehaving, GetsItsStatusAndSpoilsNoOtherResult) {
  const Fault& fault = GetParam();
  write("[good, {name: odd, options: {only_size: 100000, fault: " + fault.name +
            "}}, {name: twin, use: good}]",
        std::string("defaults: {iterations: 5, warmup: 1, timeout: ") +
            (fault.status == "timeout" ? "2s" : "1min") +
            "}\ncases: [{name: bad, size: 100000}, {name: next}]");
  const Ran ran = run();
  const json summary = ran.json();
  const json odd = row(summary["results"], {{"case", "bad"}, {"variant", "odd"}});
  EXPECT_EQ(odd["status"], fault.status);
  const bool ok = fault.status == "ok";
  EXPECT_THAT(odd[ok ? "remarks" : "message"].dump(), HasSubstr(fault.message));
  EXPECT_TRUE(!ok || odd["log"].is_null()) << "what a passing variant prints may hold secrets";
  if (!fault.log.empty()) {
    EXPECT_THAT(odd["log"].get<std::string>(), testing::EndsWith(fault.log));
    EXPECT_LE(odd["log"].get<std::string>().size(), 4096);
  }
  EXPECT_EQ(odd["median_s"].is_number(), ok);
  EXPECT_EQ(summary["comparisons"].size(), ok ? 4 : 3);
  EXPECT_EQ(ran.code, ok || fault.status == "skipped" ? 0 : 3);
  for (const json& result : summary["results"]) {
    if (result == odd) continue;
    EXPECT_EQ(result["status"], "ok");
    EXPECT_EQ(result["samples"], 5);
    EXPECT_EQ(result["remarks"], json::array());
  }
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
}

INSTANTIATE_TEST_SUITE_P(
    Variant, Misbehaving,
    testing::ValuesIn(std::vector<Fault>{
        {"decline", "skipped", "not my kind of case"},
        {"throw", "error", "it went wrong"},
        {"bad_alloc", "out_of_memory", "an allocation failed"},
        {"crash", "crashed", "SIGSEGV (Segmentation fault) in run", "last words"},
        {"crash_in_load", "crashed", "SIGABRT (Aborted) in load"},
        {"child_then_crash", "crashed", "SIGSEGV"},
        {"exit", "crashed", "exited with code 0 in run", "goodbye"},
        {"hang", "timeout", "killed after 2.00 s in run"},
        {"write_nothing", "wrong", "100000 of 100000 values were not written"},
        {"nan", "wrong", "1 of 100000 values are NaN or infinite, the first at y[7]"},
        {"scaled", "wrong", "error 0.001, limit 0.0001"},
        {"one_bad", "wrong", "y[99999] is off by"},
        {"remember", "wrong", "limit 0.0001"},
        {"secretly_coarse", "wrong", "limit 0.0001"},
        {"resize", "wrong", "says it used size=1"},
        {"overrun", "wrong", "wrote past the end of 'y'"},
        {"underrun", "wrong", "wrote before the start of 'y'"},
        {"write_input", "wrong", "wrote to its input 'x'"},
        {"flood", "ok", "[]"},
        {"flood_for_ever", "timeout", "killed after 2.00 s in run", "more"},
        {"close_output", "ok", "[]"},
        {"close_everything", "crashed", "in run"},
        {"child", "ok", "left a process behind"},
        {"busy_thread", "ok", "left a busy thread behind"},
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

TEST_F(Faults, ALibraryThatDoesNotLoadFailsOnlyItsOwnVariant) {
  scratch_.write("libtext.so", std::string(100, 'x'));
  write(
      "[good, {name: twin, use: good}, {name: text, plugin: libtext.so}, {name: future, plugin: '" +
      fixture("future") + "'}, {name: fragile, plugin: '" + fixture("fragile") + "'}]");
  const Ran ran = run();
  const json results = ran.json()["results"];
  EXPECT_EQ(ran.code, 3);
  EXPECT_EQ(ran.json()["comparisons"].size(), 1);
  EXPECT_EQ(results[2]["status"], "error");
  EXPECT_THAT(results[2]["message"].dump(), HasSubstr("invalid ELF header"));
  EXPECT_EQ(results[3]["status"], "error");
  EXPECT_THAT(results[3]["message"].dump(), HasSubstr("built for plugin ABI 99"));
  EXPECT_EQ(results[4]["status"], "crashed");
  EXPECT_THAT(results[4]["message"].dump(), HasSubstr("SIGABRT"));
  EXPECT_EQ(results[4]["log"], "no licence file");
}

TEST_F(Faults, WhenTheBaselineFailsTheOthersStillGetTheirTimes) {
  write("[{name: odd, options: {fault: crash}}, good, {name: twin, use: good}]");
  const Ran ran = run({"--fail-on", "regression"});
  const json summary = ran.json();
  EXPECT_EQ(ran.code, 3);
  EXPECT_TRUE(summary["comparisons"].empty());
  for (const std::size_t variant : {1, 2}) {
    EXPECT_EQ(summary["results"][variant]["samples"], 6);
    EXPECT_TRUE(summary["results"][variant]["median_s"].is_number());
  }
}

}  // namespace
}  // namespace decodebench::test
