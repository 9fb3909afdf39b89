// `check` and `debug`, on plugins that misbehave to order.
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Checking : public ProgramTest {
 protected:
  [[nodiscard]] Ran check(const std::string& fault, const std::string& format = "json",
                          const std::string& size = "0") const {
    return decodebench({"check", fixture("toy"), "--variant", "odd", "--set", "fault=" + fault,
                        "--set", "only_size=" + size, "--format", format});
  }
};

TEST_F(Checking, ASoundPluginPassesEveryTest) {
  if (sanitized) GTEST_SKIP() << "the sanitizer holds on to freed memory";
  const Ran ran = check("none");
  EXPECT_EQ(ran.code, 0) << ran.out;
  const json findings = ran.json()["findings"];
  EXPECT_EQ(findings.size(), 11);
  for (const json& finding : findings) EXPECT_EQ(finding["outcome"], "passed") << finding;
}

struct Defect {
  const char* name;
  const char* test;
  const char* detail;
};
void PrintTo(const Defect& defect, std::ostream* out) { *out << defect.name; }

class Faulty : public Checking, public testing::WithParamInterface<Defect> {};

TEST_P(Faulty, FailsTheTestThatExplainsIt) {
  if (sanitized && std::string_view(GetParam().name).starts_with("leak"))
    GTEST_SKIP() << "the sanitizer holds on to freed memory";
  const Ran ran = check(GetParam().name);
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(
      row(ran.json()["findings"], {{"outcome", "failed"}, {"test", GetParam().test}})["detail"],
      HasSubstr(GetParam().detail));
}

INSTANTIATE_TEST_SUITE_P(
    Check, Faulty,
    testing::Values(Defect{"crash_in_load", "lifecycle", "SIGABRT"},
                    Defect{"open_once", "lifecycle", "opened again"},
                    Defect{"close_needs_run", "lifecycle", "closed straight after open"},
                    Defect{"scaled", "right answers", "error 0.001"},
                    Defect{"write_nothing", "right answers", "not written"},
                    Defect{"decline", "right answers", "declined every case"},
                    Defect{"overrun", "guard zones", "past the end"},
                    Defect{"write_input", "inputs intact", "its input"},
                    Defect{"remember", "changed inputs", "same address"},
                    Defect{"keep_address", "changed inputs", "other addresses"},
                    Defect{"leak", "memory growth", "each call"},
                    Defect{"leak_in_open", "memory growth", "each open and close"}));

TEST_F(Checking, AnAwkwardShapeIsNamedWithTheCommandThatRepeatsIt) {
  const std::string text = check("throw", "text", "67").out;
  EXPECT_THAT(text, testing::ContainsRegex("FAILED +awkward shapes"));
  EXPECT_THAT(text, testing::StartsWith("The plugin fails the test 'awkward shapes' of variant"));
  const std::size_t start = text.find("decodebench debug ");
  ASSERT_NE(start, std::string::npos) << text;
  const std::string command = text.substr(start, text.find('\n', start) - start);
  EXPECT_THAT(command, HasSubstr("size=67"));
  env_["PATH"] = build_file("bin:") + std::getenv("PATH");
  program_ = "sh";
  const Ran ran = decodebench({"-c", command});
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.err, HasSubstr("it went wrong"));
}

TEST_F(Checking, ALibraryThatCannotLoadOrLacksItsWorkloadSaysWhy) {
  const auto failure = [&](const std::string& library) {
    const Ran ran = decodebench({"check", library, "--format", "json"});
    EXPECT_EQ(ran.code, 3);
    const json found = row(ran.json()["findings"], {{"outcome", "failed"}});
    return found["test"].get<std::string>() + ": " + found["detail"].get<std::string>();
  };
  EXPECT_THAT(failure(fixture("future")), HasSubstr("version: it was built for plugin ABI 99"));
  EXPECT_THAT(failure(fixture("fragile")), HasSubstr("version: SIGABRT"));
  EXPECT_THAT(
      failure(fixture("plain")),
      HasSubstr("descriptors: variant plain of toy on cpu: no library offers that workload"));
  EXPECT_EQ(decodebench({"check", "missing.so"}).code, 2);
}

TEST_F(Checking, DebugRunsTheVariantInTheProcessThatTheToolStarts) {
  scratch_.write("tool", "echo $$ >pid; exec \"$@\"");
  const Ran ran = decodebench({"debug", "toy", "odd", "--plugin-path", fixture("toy"), "--set",
                               "diary=diary", "--calls", "3", "--under", "sh tool"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  std::string process = read_file(scratch_ / "pid");
  process.pop_back();
  EXPECT_THAT(read_file(scratch_ / "diary"),
              testing::MatchesRegex("(" + process + " [^\n]*\n){3}"));
  EXPECT_EQ(decodebench(
                {"debug", "toy", "queued", "--plugin-path", fixture("toy"), "--set", "device=mock"})
                .code,
            0);
}

TEST_F(Checking, UnderASanitizerDebugFindsTheLineThatOverruns) {
  if (!sanitized) GTEST_SKIP() << "this takes ./dev sanitize";
  const Ran ran = decodebench(
      {"debug", "toy", "odd", "--plugin-path", fixture("toy"), "--set", "fault=overrun"});
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("heap-buffer-overflow"), HasSubstr("toy.cpp")));
}

}  // namespace
}  // namespace decodebench::test
