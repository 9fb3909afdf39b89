// No secret reaches the store, or anything that is made from it.
#include "tests/cli/command_races.hpp"

namespace decodebench::test {
namespace {

using testing::HasSubstr;

class Secrets : public CommandRaces {
 protected:
  void expect_nowhere(const std::vector<std::string>& secrets) {
    std::string kept = letters("decodebench.db");
    for (const char* format : {"--format=json", "--format=html"})
      kept += decodebench({"report", format}).out;
    ASSERT_THAT(kept, HasSubstr("hidden:"));
    for (const std::string& secret : secrets)
      EXPECT_EQ(kept.find(secret), std::string::npos) << secret;
  }
};

TEST_F(Secrets, ThoseInTheEnvironmentOrOnTheCommandLineAreHidden) {
  env_["TORCH_INDEX_URL"] = "https://me:marzipan@example.invalid/whl";
  env_["OMP_NUM_THREADS"] = "2";
  env_["API_TOKEN"] = "liquorice";
  const nlohmann::json all =
      results({"echo sherbet $API_TOKEN | tr e E >&2", "set -x; : $API_TOKEN; false",
               ": --header 'Authorization: Bearer nougat' Zx81Qw7PlmN45vB2"});
  EXPECT_EQ(all[0]["inherited_env"]["OMP_NUM_THREADS"], "2");
  EXPECT_THAT(all[1]["log"], HasSubstr("+ false"));
  expect_nowhere({"marzipan", "liquorice", "shErbEt", "nougat", "Zx81Qw7PlmN45vB2"});
}

TEST_F(Secrets, AVariableOfAnyNameIsHiddenInALogAndSoAreOtherFormsInACommand) {
  env_["LOGIN"] = "peppermint";
  EXPECT_EQ(race({": mysql -uroot -pfudge 'x://h/f?sig=praline' x://me:cara/mel@h",
                  "echo $LOGIN >&2; false abCDefGHijKLm/K7MDENG/bPxRfiCYoPQrstUVwx"})
                .code,
            3);
  expect_nowhere({"peppermint", "fudge", "praline", "/mel", "K7MDENG"});
}

TEST_F(Secrets, ThoseInACampaignAreHiddenAndAnEditOfOneStillShows) {
  const auto write = [&](const std::string& value) {
    scratch_.write("c.yaml", R"(# the password is toffee
x-spare: &spare {UNUSED: praline}
workload: calibration
variants:
  - {name: stencil, env: {SERVICE: )" +
                                 value + R"(, LEVEL: 3}}
defaults: {iterations: 1})");
  };
  write("caramel");
  const Ran ran = decodebench({"run", "c.yaml", "--format=json"});
  EXPECT_EQ(ran.json()["results"][0]["env"]["LEVEL"], "3");
  EXPECT_EQ(decodebench({"reveal", "c.yaml", ran.json()["results"][0]["env"]["SERVICE"]}).out,
            "caramel\n");
  expect_nowhere({"toffee", "praline", "caramel"});
  EXPECT_EQ(decodebench({"run", "c.yaml", "--resume"}).code, 0);
  write("fudge");
  EXPECT_THAT(decodebench({"run", "c.yaml", "--resume"}).err,
              HasSubstr("the campaign has changed"));
}

}  // namespace
}  // namespace decodebench::test
