// Drives Criterion.rs, in a built program or through `cargo bench`. Each sample is one process.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/importers/loose_json.hpp"
#include "core/suites/frameworks.hpp"
#include "core/system/temporary_folder.hpp"

namespace decodebench::suites {
namespace {

bool is_cargo_bench(const Invocation& invocation) {
  const std::vector<Word>& arguments = invocation.arguments;
  const std::size_t verb = !arguments.empty() && arguments.front().text.starts_with('+') ? 1 : 0;
  return std::filesystem::path(invocation.program.text).filename() == "cargo" &&
         verb < arguments.size() && arguments[verb].text == "bench";
}

bool is_criterion_program(const std::filesystem::path& file) {
  return program_holds(file, "CRITERION_DEBU[G]");
}

bool is_criterion(const Invocation& invocation) {
  return is_cargo_bench(invocation) || is_criterion_program(invocation.file);
}

/// Lists the benchmarks that `program` would run with its arguments. Only the listing gets those,
/// since Criterion takes a single filter.
void list_criterion_program(const Suite& suite, const Invocation& program, Listing& listing) {
  static const RE2 listed("(.+): bench(?:mark)?", RE2::Latin1);
  const system::TemporaryFolder home;
  const auto run = [&](const std::string& line) {
    system::Launch launch = suite_launch(suite.command, line, suite.timeout);
    launch.env["CRITERION_HOME"] = home.path();
    return capture(launch);
  };
  Invocation bare = program;
  bare.arguments.clear();
  // Before version 0.4, the times on its command line are whole seconds.
  const bool takes_fractions =
      !run(bare.line({"--bench", "--list", "--warm-up-time", "0.001", "^$"})).failure;
  const std::string names =
      run(program.without({{}, {"--bench", "--noplot"}}).line({"--bench", "--list"}))
          .printed_or_throw();
  for (const std::string& line : split(names, '\n')) {
    std::string name;
    if (!RE2::FullMatch(line, listed, &name)) continue;
    // The listing cuts a long name short.
    const bool is_cut = name.size() >= 100 && name.ends_with("...");
    const std::string filter =
        "^" + (is_cut ? escape_regex(name.substr(0, name.size() - 3)) : escape_regex(name) + "$");
    listing.benchmarks.push_back({.name = name,
                                  .line = bare.line({"--bench", filter}),
                                  .time_step = Seconds(takes_fractions ? 0.001 : 1)});
  }
}

/// Has cargo build the benchmark programs, and lists those that use Criterion.
Listing list_cargo_benches(const Suite& suite) {
  Invocation cargo = suite.invocation;
  const auto dashes = std::ranges::find(cargo.arguments, "--", &Word::text);
  std::vector<Word> passed_on(dashes == cargo.arguments.end() ? dashes : dashes + 1,
                              cargo.arguments.end());
  cargo.arguments.erase(dashes, cargo.arguments.end());
  const std::vector<Word> operands = Invocation(cargo).take_operands(
      {"--bench", "--bin", "--color", "--config", "--example", "--exclude", "--features", "--jobs",
       "--manifest-path", "--package", "--profile", "--target", "--target-dir", "--test", "-F",
       "-Z", "-j", "-p"});
  if (operands.back().text != "bench") passed_on.push_back(operands.back());

  // These are sorted by target and package, since cargo reports them in any order.
  std::map<std::pair<std::string, std::string>, Invocation> programs;
  for (const std::string& line : split(
           suite.run(cargo.line({"--no-run", "--message-format=json"})).printed_or_throw(), '\n')) {
    const auto message = importers::Json::parse(line, nullptr, false);
    const std::string file = importers::text_at(message, "executable");
    if (!is_criterion_program(file)) continue;
    const std::string package = shell_quote(
        std::filesystem::path(importers::text_at(message, "manifest_path")).parent_path().string());
    programs[{importers::text_at(importers::member(message, "target"), "name"), package}] = {
        fmt::format("{}cd {} && CARGO_MANIFEST_DIR={} ", cargo.before, package, package),
        cargo.wrappers,
        {shell_quote(file), file},
        passed_on};
  }
  Listing listing;
  std::vector<std::string> targets;
  for (const auto& [key, program] : programs) {
    list_criterion_program(suite, program, listing);
    targets.resize(listing.benchmarks.size(), key.first);
  }
  // Benchmarks of one name in different targets must not be matched by their order.
  const std::vector<std::string> names = names_of(listing.benchmarks);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(names, names[i]) > 1)
      listing.benchmarks[i].name = targets[i] + "/" + names[i];
  }
  return listing;
}

Listing list_criterion(const Suite& suite) {
  if (is_cargo_bench(suite.invocation)) return list_cargo_benches(suite);
  Listing listing;
  list_criterion_program(suite, suite.invocation, listing);
  return listing;
}

std::string criterion_rehearsal(const Suite& suite) {
  const Invocation& invocation = suite.invocation;
  if (!is_cargo_bench(invocation))
    return invocation.without({{}, {"--bench"}}).line({"--bench", "--test"});
  const bool has_dashes = std::ranges::count(invocation.arguments, "--", &Word::text) > 0;
  return invocation.line() + (has_dashes ? " --test" : " -- --test");
}

system::Launch launch_criterion(const TimedRun& run) {
  const auto in_steps = [&](Seconds time) {
    return fmt::format("{:g}",
                       std::ceil(time / run.benchmark.time_step) * run.benchmark.time_step.count());
  };
  system::Launch launch =
      run.launch({"--warm-up-time",
                  in_steps(std::min<Seconds>(run.length / 2, std::chrono::milliseconds(100))),
                  "--measurement-time", in_steps(run.length), "--sample-size", "10", "--nresamples",
                  "10", "--noplot"});
  launch.env["CRITERION_HOME"] = run.folder;
  return launch;
}

std::vector<Reading> read_criterion(const TimedRun& run, const Captured& process) {
  std::vector<Reading> readings;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(run.folder)) {
    if (entry.path().filename() != "sample.json" || entry.path().parent_path().filename() != "new")
      continue;
    const auto sample = importers::Json::parse(read_file(entry), nullptr, false);
    const auto total = [&](const char* key) {
      double sum = 0;
      for (const importers::Json& value : importers::list_at(sample, key))
        sum += importers::number_in(value);
      return sum;
    };
    readings.push_back({"",
                        {Seconds(1e-9 * total("times") / total("iters"))},
                        {},
                        Seconds(1e-9 * total("times"))});
  }
  if (process.failure || readings.empty()) throw_without_results(process);
  if (readings.size() > 1)
    throw Failure(Status::error, "another benchmark's name starts with the same 100 characters");
  return readings;
}

}  // namespace

const Framework criterion{"criterion",      R"(time: +\[[\d.]+ \S*s [\d.]+ \S*s )",
                          R"(criterion::)", is_criterion,
                          list_criterion,   criterion_rehearsal,
                          launch_criterion, read_criterion};

}  // namespace decodebench::suites
