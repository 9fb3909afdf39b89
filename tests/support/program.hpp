// Runs the real program, as a user would.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/runner/process.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::test {

/// In the bundle that `./dev gpu-check` makes, one folder stands for the source and the build.
inline std::string under(const char* folder, const std::string& name) {
  const char* bundle = std::getenv("DECODEBENCH_TEST_BUNDLE");
  return std::string(bundle != nullptr ? bundle : folder) + "/" + name;
}
inline std::string source_file(const std::string& name) { return under(DECODEBENCH_SOURCE, name); }
inline std::string build_file(const std::string& name) { return under(DECODEBENCH_BUILD, name); }

/// One of tests/fixtures, built.
inline std::string fixture(const std::string& name) {
  return build_file("tests/fixtures/lib" + name + ".so");
}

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
  std::string program_ = build_file("bin/decodebench");
  // Spinning OpenMP threads make tests that share their cores a hundred times slower.
  Texts env_{{"DECODEBENCH_CACHE", build_file("tests/cache")},
             {"DECODEBENCH_PLUGIN_PATH", ""},
             {"OMP_WAIT_POLICY", "passive"}};
};

/// The item of a JSON list with these fields; it fails the test if there is none.
nlohmann::json row(const nlohmann::json& list, const nlohmann::json& fields);

}  // namespace decodebench::test
