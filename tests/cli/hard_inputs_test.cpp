// Plugins on the hard inputs that their workloads offer.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class HardInputs : public ProgramTest {
 protected:
  /// Races the variant with this shortcut against the reference.
  [[nodiscard]] Ran race(const std::string& shortcut,
                         const std::vector<std::string>& settings = {}) const {
    scratch_.write(
        "sum.yaml",
        fmt::format("workload: rectified_sum\ndevice: cpu\nplugins: ['{}']\nvariants: [exact, "
                    "{{name: quick, options: {{shortcut: {}}}}}]\ndefaults: {{iterations: 1}}",
                    fixture("shortcuts"), shortcut));
    std::vector<std::string> args{"run", "sum.yaml", "--format", "json"};
    for (const std::string& setting : settings) args.insert(args.end(), {"--set", setting});
    return decodebench(args);
  }
  [[nodiscard]] json result(const std::string& shortcut,
                            const std::vector<std::string>& settings = {}) const {
    return race(shortcut, settings).json()["results"][1];
  }
  [[nodiscard]] Ran in_shell(const std::string& command) {
    env_["PATH"] = build_file("bin") + ":/usr/bin:/bin";
    program_ = "/bin/sh";
    return decodebench({"-c", command});
  }
};

TEST_F(HardInputs, AShortcutIsWrongBeforeItIsTimedAndACommandRepeatsThat) {
  const Ran ran = race("assumes_positive");
  const json failure = ran.json()["results"][1];
  EXPECT_EQ(ran.code, 3);
  EXPECT_EQ(failure["status"], "wrong");
  EXPECT_EQ(failure["samples"], 0);
  EXPECT_EQ(failure["input_kind"], "mixed_signs");
  EXPECT_EQ(failure["wrong_output"], "sum");
  EXPECT_EQ(failure["first_wrong_index"], json::array({0}));
  const Ran again = in_shell(failure["debug_command"]);
  EXPECT_EQ(again.code, 3);
  EXPECT_THAT(again.err, HasSubstr("on the hard input mixed_signs"));
}

TEST_F(HardInputs, OneValueLeftOutOfALongSumIsFoundByAnOutlier) {
  EXPECT_EQ(result("drops_last", {"measure.hard_inputs=none"})["status"], "ok");
  EXPECT_EQ(result("drops_last", {"measure.hard_inputs=-mixed_signs,-large_values"})["input_kind"],
            "edge_outliers");
}

TEST_F(HardInputs, ACrashNamesItsInputAndDebugRepeatsItWithoutTheChecks) {
  const json failure = result("crashes");
  EXPECT_EQ(failure["status"], "crashed");
  EXPECT_EQ(failure["input_kind"], "mixed_signs");
  const std::string unchecked = replaced(failure["debug_command"], "--check", "");
  EXPECT_EQ(in_shell(unchecked + "; echo $?").out, "134\n");
  EXPECT_EQ(in_shell(replaced(unchecked, "mixed_signs", "zeros")).code, 0);
}

TEST_F(HardInputs, AnotherShapeMayBeDeclinedButNotAnsweredWrongly) {
  EXPECT_EQ(result("needs_a_vector")["input_kind"], "short");
  const json declined = result("declines_short");
  EXPECT_EQ(declined["status"], "ok");
  EXPECT_THAT(declined["remarks"].dump(),
              HasSubstr("declined the hard input short (it needs a whole vector)"));
}

TEST_F(HardInputs, RoundingThatASumMagnifiesIsAllowed) {
  const json honest = result("none", {"offset=-7.3", "measure.hard_inputs=all"});
  EXPECT_EQ(honest["status"], "ok") << honest["message"];
  EXPECT_EQ(honest["hard_inputs"], 16);  // all but `impossible`
}

TEST_F(HardInputs, AStatedDomainIsKept) {
  for (const char* domain : {"x=0..", "x = 0 .. 5", "x=positive", "x=fixed"})
    EXPECT_EQ(result("assumes_positive", {std::string("measure.domains=") + domain})["status"],
              "ok")
        << domain;
  EXPECT_EQ(result("assumes_positive", {"measure.domains=x=-0.5..1"})["status"], "wrong");
}

TEST_F(HardInputs, SlowCallsGetTheFirstFourAndTheQuickOnesAndTheReportSaysSo) {
  const json slow = result("slow", {"time_budget=10ms"});
  EXPECT_EQ(slow["hard_inputs"], 5);
  EXPECT_THAT(slow["remarks"].dump(), HasSubstr("skipped 12 hard inputs"));
}

TEST_F(HardInputs, AMistakeInTheSettingsIsNamed) {
  for (const auto& [setting, message] :
       {std::pair{"measure.domains=y=0..1", "no input 'y'"},
        {"measure.domains=x=1..0", "is no domain"},
        {"measure.domains=x=0,5..1", "is no domain"},
        {"measure.hard_inputs=-tie", "did you mean 'ties'"},
        {"measure.second_baseline=slow", "not among the variants"}}) {
    const Ran ran = race("none", {setting});
    EXPECT_EQ(ran.code, 2) << setting;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
}

TEST_F(HardInputs, CheckUsesThem) {
  const auto check = [&](const std::string& shortcut) {
    return decodebench(
        {"check", fixture("shortcuts"), "--variant", "quick", "--set", "shortcut=" + shortcut});
  };
  EXPECT_THAT(check("none").out, HasSubstr("hard inputs (16 inputs)"));
  EXPECT_THAT(check("assumes_positive").out, testing::ContainsRegex("FAILED +hard inputs"));
}

TEST_F(HardInputs, TheShippedWorkloadsOfferThem) {
  for (const auto& [args, count] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"resize_grad", "separable", "--set", "batch_size=1"}, "15 inputs"},
           {{"conv2d", "optimized", "--set", "height=8", "--set", "width=8"}, "3 inputs"},
           {{"vae_decode", "optimized", "--set", "model=taesd", "--set", "height=8", "--set",
             "width=8"},
            "3 inputs"}}) {
    std::vector<std::string> all{"debug",      "--check", "--set",
                                 "device=cpu", "--set",   "measure.hard_inputs=all"};
    all.insert(all.end(), args.begin(), args.end());
    EXPECT_THAT(decodebench(all).err, HasSubstr("hard inputs (" + count + ")"));
  }
}

}  // namespace
}  // namespace decodebench::test
