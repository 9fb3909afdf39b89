#include "core/suites/frameworks.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/campaign/secrets.hpp"

namespace decodebench::suites {
namespace {

// Google Benchmark comes last, since any program's output could pass for its listing.
const std::array all_frameworks{&pytest_benchmark, &go_testing, &criterion, &catch2,
                                &google_benchmark};

ListedSuite list_with(const Framework& framework, const Suite& suite, commands::Setups& setups) {
  ListedSuite listed{&framework, suite};
  try {
    setups.activate(suite.command, suite.timeout);
    listed.listing = framework.list(suite);
  } catch (Failure& failure) {
    failure.message = "its benchmarks cannot be listed: " + failure.message;
    listed.listing.broken.push_back({"", failure});
  }
  number_repeated_names(listed.listing.benchmarks);
  for (campaign::Benchmark& benchmark : listed.listing.benchmarks)
    benchmark.framework = framework.id;
  return listed;
}

/// Returns the command's invocations. If a program is missing, the setup may build it, so that runs
/// first.
std::vector<Invocation> built_invocations(const campaign::Command& command, Seconds timeout,
                                          commands::Setups& setups) {
  std::vector<Invocation> invocations = invocations_in(command);
  const auto is_missing = [](const Invocation& one) {
    return one.file.empty() && one.program.text.find('/') != std::string::npos;
  };
  if (command.setup.empty() || std::ranges::none_of(invocations, is_missing)) return invocations;
  try {
    setups.activate(command, timeout);
  } catch (const Failure&) {
    return invocations;  // the race runs the setup again, and reports its failure
  }
  return invocations_in(command);
}

}  // namespace

const Framework& framework_named(const std::string& id) {
  return **std::ranges::find_if(all_frameworks,
                                [&](const Framework* one) { return one->id == id; });
}

void refuse_hidden_suite(std::string_view printed) {
  for (const Framework* framework : all_frameworks) {
    if (!RE2::PartialMatch({printed.data(), printed.size()},
                           RE2(framework->report_pattern, RE2::Latin1)))
      continue;
    throw Failure(
        Status::error,
        fmt::format("it prints the report of a benchmark suite ({}), which runs for a set time "
                    "however fast its code is. Give the suite's own command, or add --suite if "
                    "this one passes its arguments on. --no-suite times it anyway",
                    framework->id));
  }
}

std::optional<ListedSuite> list_suite(const campaign::Command& command,
                                      const campaign::Settings& settings,
                                      commands::Setups& setups) {
  if (settings.suite == "false") return std::nullopt;
  const bool insists = settings.suite != "auto";
  std::vector<const Framework*> allowed(all_frameworks.begin(), all_frameworks.end());
  if (insists && settings.suite != "true") allowed = {&framework_named(settings.suite)};
  const std::string shown = campaign::hide_in_command(command.text);
  // Listing may compile a program, or run each benchmark once, so it gets more than one run's time.
  const Seconds timeout = std::max<Seconds>(settings.timeout, std::chrono::minutes(10));

  for (const Invocation& invocation : built_invocations(command, timeout, setups)) {
    for (const Framework* framework : allowed) {
      if (!framework->recognises(invocation)) continue;
      ListedSuite listed = list_with(*framework, {command, invocation, timeout}, setups);
      if (listed.listing.benchmarks.empty() && listed.listing.broken.empty()) continue;
      if (invocation.is_followed && !listed.listing.benchmarks.empty()) {
        throw InputError(
            fmt::format("{} is a benchmark suite, and another command follows it in: {}. Give the "
                        "suite alone, or add --no-suite to time the whole process",
                        invocation.program.text, shown));
      }
      return listed;
    }
  }
  if (!insists) return std::nullopt;

  // The command may be a script that passes its arguments on to a suite.
  for (const Framework* framework : allowed) {
    ListedSuite listed = list_with(
        *framework, {command, {.program = {command.text, command.text}}, timeout}, setups);
    if (!listed.listing.benchmarks.empty()) return listed;
  }
  throw InputError(
      fmt::format("--suite: found no benchmarks in: {}. It must run a suite of Google Benchmark, "
                  "pytest-benchmark, Criterion.rs, Go or Catch2 3, and a script must pass its "
                  "arguments on to that",
                  shown));
}

}  // namespace decodebench::suites
