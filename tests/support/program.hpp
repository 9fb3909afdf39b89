// Runs the real program, as a user would.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/runner/process.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::test {

struct Ran {
  int code = 0;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const;
};

/// The program runs in the scratch folder.
class ProgramTest : public testing::Test {
 protected:
  [[nodiscard]] std::unique_ptr<runner::Process> start(const std::vector<std::string>& words) const;
  [[nodiscard]] Ran wait(const runner::Process& process) const;
  // NOLINTNEXTLINE(modernize-use-nodiscard): some tests want only what it leaves behind
  Ran decodebench(const std::vector<std::string>& words) const { return wait(*start(words)); }

  Scratch scratch_;
  std::string program_ = DECODEBENCH_PROGRAM;
  // Spinning OpenMP threads make tests that share their cores a hundred times slower.
  Texts env_{{"DECODEBENCH_CACHE", DECODEBENCH_TEST_CACHE},
             {"DECODEBENCH_PLUGIN_PATH", ""},
             {"OMP_WAIT_POLICY", "passive"}};
};

/// The item of a JSON list with these fields; it fails the test if there is none.
nlohmann::json row(const nlohmann::json& list, const nlohmann::json& fields);

/// One of tests/fixtures, built.
inline std::string fixture(const std::string& name) {
  return std::string(DECODEBENCH_FIXTURES) + "/lib" + name + ".so";
}

inline std::string source_file(const std::string& name) {
  return std::string(DECODEBENCH_SOURCE) + "/" + name;
}

}  // namespace decodebench::test
