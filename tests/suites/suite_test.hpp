// Races benchmark suites in a git repository, with the frameworks that `./dev setup-tests`
// installs.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/base/environment.hpp"
#include "tests/revisions/repository.hpp"

namespace decodebench::test {

class SuiteTest : public InRepository {
 protected:
  void SetUp() override {
    InRepository::SetUp();
    launcher_.clear();
    env_.insert({{"TOOLS", tools_},
                 {"SAMPLES", source_file("tests/suites/samples")},
                 {"GOCACHE", build_file("tests/go-cache")},
                 {"CGO_ENABLED", "0"},
                 {"PATH", fmt::format("{}:{}/bin:{}",
                                      std::filesystem::path(torch_python()).parent_path().c_str(),
                                      tools_, environment().at("PATH"))}});
  }

  void must_run(const std::string& lines) {
    const Ran ran = shell(lines);
    if (ran.code != 0) throw std::runtime_error(ran.out + ran.err);
  }

  /// Returns the JSON summary of a race, which must exit with this code.
  nlohmann::json race(std::vector<std::string> arguments, int code = 0) {
    arguments.insert(arguments.begin(), {"race", "--format=json"});
    const Ran ran = with(arguments);
    EXPECT_EQ(ran.code, code) << ran.err;
    return ran.json();
  }

  /// Returns each case's verdict and speedup, or else its variants' statuses.
  static std::map<std::string, std::string> outcomes(const nlohmann::json& summary) {
    std::map<std::string, std::string> all;
    for (const nlohmann::json& result : summary["results"]) {
      std::string& statuses = all[result["case"]];
      statuses += (statuses.empty() ? "" : " ") + result["status"].get<std::string>();
    }
    for (const nlohmann::json& each : summary["comparisons"])
      all[each["case"]] = fmt::format("{} {:.2f}", each["verdict"].get<std::string>(),
                                      each["speedup"].get<double>());
    return all;
  }

  std::string tools_ = source_file("build/suites");
};

}  // namespace decodebench::test
