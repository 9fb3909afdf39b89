// Runs the real program, as a user would.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/system/process.hpp"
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

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

struct Ran {
  int code = 0;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const;
};

/// The program runs in the scratch folder.
class ProgramTest : public testing::Test {
 protected:
  /// Its output goes to NAME.out and NAME.err, so programs that run together need a name each.
  [[nodiscard]] std::unique_ptr<system::Process> start(const std::vector<std::string>& words,
                                                       const std::string& name = "") const;
  [[nodiscard]] Ran wait(const system::Process& process, const std::string& name = "") const;
  /// Living processes, stopped ones included, that descend from any program that this test started.
  [[nodiscard]] std::size_t descendants() const;
  // NOLINTNEXTLINE(modernize-use-nodiscard): some tests want only what it leaves behind
  Ran decodebench(const std::vector<std::string>& words) const { return wait(*start(words)); }

  Scratch scratch_;
  std::string program_ = build_file("bin/decodebench");
  std::vector<std::string> launcher_;  ///< goes before the program
  // Spinning OpenMP threads make tests that share their cores a hundred times slower.
  Texts env_{{"DECODEBENCH_CACHE", build_file("tests/cache")},
             {"DECODEBENCH_LOCKS", scratch_.path()},
             {"DECODEBENCH_PLUGIN_PATH", ""},
             {"VK_DRIVER_FILES", "none"},      // so that `auto` means the same on every machine
             {"PYTHONDONTWRITEBYTECODE", ""},  // or every worker compiles PyTorch anew
             {"OMP_WAIT_POLICY", "passive"}};
};

/// Waits for the condition, and gives up after a minute.
bool eventually(const std::function<bool()>& condition);

/// The item of a JSON list with these fields; it fails the test if there is none.
nlohmann::json row(const nlohmann::json& list, const nlohmann::json& fields);

}  // namespace decodebench::test
