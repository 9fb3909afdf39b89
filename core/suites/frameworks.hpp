// The table of frameworks, and the recognition of a command as a suite of one.
#pragma once

#include "core/commands/setups.hpp"
#include "core/suites/framework.hpp"

namespace decodebench::suites {

extern const Framework catch2;
extern const Framework criterion;
extern const Framework go_testing;
extern const Framework google_benchmark;
extern const Framework pytest_benchmark;

const Framework& framework_named(const std::string& id);

/// Throws a Failure if a command's output is a suite's report. The command then hides a suite, as a
/// script may, and its process runs for a set time however fast the code is.
void refuse_hidden_suite(std::string_view printed);

struct ListedSuite {
  const Framework* framework = nullptr;
  Suite suite;
  Listing listing;  ///< its benchmarks have distinct names
};

/// Recognises the command as a suite, and lists its benchmarks. Returns nullopt if it is none, or
/// has no benchmarks. Unless the settings insist on a suite, an unknown program is never run.
/// Throws an InputError if the settings insist in vain, or if the command does more after its
/// suite.
std::optional<ListedSuite> list_suite(const campaign::Command& command,
                                      const campaign::Settings& settings, commands::Setups& setups);

}  // namespace decodebench::suites
