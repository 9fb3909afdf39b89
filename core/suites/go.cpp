// Drives Go's benchmarks, in a program from `go test -c` or through `go test -bench`. Each sample
// is one process.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/suites/frameworks.hpp"
#include "core/system/temporary_folder.hpp"

namespace decodebench::suites {
namespace {

bool is_go_test_command(const Invocation& invocation) {
  return std::filesystem::path(invocation.program.text).filename() == "go" &&
         !invocation.arguments.empty() && invocation.arguments.front().text == "test";
}

std::optional<std::string> bench_pattern(const Invocation& invocation) {
  return invocation.value_of({"-bench", "--bench", "-test.bench", "--test.bench"});
}

bool is_go_suite(const Invocation& invocation) {
  return is_go_test_command(invocation) ? bench_pattern(invocation).has_value()
                                        : program_holds(invocation.file, "_testmain[.]go");
}

/// Returns the pattern that matches one benchmark. Go matches each level of the name separately.
std::string exact_pattern(const std::string& name) {
  return "^" + replaced(escape_regex(name), "/", "$/^") + "$";
}

/// Returns how a run failed or was skipped, in the benchmark's own words if it gave any.
std::optional<Failure> go_failure(const Captured& process) {
  static const RE2 reason(R"((?m)(?:^|\s)(panic: .*|\S+\.go:\d+: .*)$)", RE2::Latin1);
  std::optional<Failure> failure = process.failure;
  if (!failure && process.printed.find("--- SKIP") != std::string::npos)
    failure.emplace(Status::skipped, "it is skipped");
  if (failure)
    RE2::PartialMatch(process.failure ? process.failure->log : process.printed, reason,
                      &failure->message);
  return failure;
}

/// Returns the position of the first `separator` outside brackets, or the pattern's size.
std::size_t find_outside_brackets(const std::string& pattern, char separator) {
  int depth = 0;
  for (std::size_t i = 0; i < pattern.size(); i += pattern[i] == '\\' ? 2 : 1) {
    if (depth == 0 && pattern[i] == separator) return i;
    depth += pattern[i] == '(' || pattern[i] == '['   ? 1
             : pattern[i] == ')' || pattern[i] == ']' ? -1
                                                      : 0;
  }
  return pattern.size();
}

/// Lists the benchmarks that one alternative of a pattern selects. Sub-benchmarks show only when
/// their parent runs, so each parent runs for one iteration.
void list_alternative(const Suite& suite, const std::string& line, const std::string& pattern,
                      const std::string& prefix, Listing& listing) {
  static const RE2 announced(R"(Benchmark\S*)", RE2::Latin1);
  const std::size_t slash = find_outside_brackets(pattern, '/');
  const std::string base = line + " '-test.run=^$' -test.count=1";
  for (const std::string& parent :
       split(suite.run(with_arguments(base, {"-test.list=" + pattern.substr(0, slash)}))
                 .printed_or_throw(),
             '\n')) {
    if (!RE2::FullMatch(parent, announced)) continue;
    const Captured process =
        suite.run(with_arguments(base, {"-test.v", "-test.benchtime=1x",
                                        "-test.bench=^" + parent + "$" + pattern.substr(slash)}));
    std::vector<std::string> names = split(process.printed, '\n');
    std::erase_if(names, [&](const std::string& name) {
      return !RE2::FullMatch(name, announced) || !name.starts_with(parent);
    });
    for (std::size_t i = 0; i < names.size(); ++i) {
      const bool has_children = i + 1 < names.size() && names[i + 1].starts_with(names[i] + "/");
      // A parent is announced even if its children are filtered out, or it fails before it has any.
      if (has_children || (names[i] == parent && (slash < pattern.size() || process.failure)))
        continue;
      if (find_named(listing.benchmarks, prefix + names[i]) != nullptr) continue;
      listing.benchmarks.push_back(
          {.name = prefix + names[i],
           .line = with_arguments(base, {"-test.bench=" + exact_pattern(names[i])})});
    }
    if (process.failure) listing.broken.push_back({prefix + parent, go_failure(process).value()});
  }
}

void list_go_program(const Suite& suite, const std::string& line, const std::string& pattern,
                     const std::string& prefix, Listing& listing) {
  const std::size_t bar = find_outside_brackets(pattern, '|');
  list_alternative(suite, line, pattern.substr(0, bar), prefix, listing);
  if (bar < pattern.size()) list_go_program(suite, line, pattern.substr(bar + 1), prefix, listing);
}

/// Compiles each package that a `go test` command names, and lists its benchmarks.
Listing list_go_packages(const Suite& suite) {
  Invocation build = suite.invocation.without(
      {{"-bench", "--bench", "-benchtime", "-count", "-cpu", "-run", "-timeout"},
       {"-benchmem", "-json", "-short", "-v"}});
  build.arguments.erase(build.arguments.begin());
  const std::vector<Word> packages = build.take_operands(
      {"-asmflags", "-gcflags", "-ldflags", "-mod", "-modfile", "-p", "-pgo", "-tags"});
  const auto go = [&](const std::string& verb, const std::vector<std::string>& more) {
    Invocation command = build;
    command.arguments.insert(command.arguments.begin(), Word{verb, verb});
    return command.line(more);
  };
  std::string query =
      go("list", {"-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Dir}}{{end}}"});
  bool is_qualified = packages.size() > 1;
  for (const Word& package : packages) {
    query += " " + package.typed;
    is_qualified = is_qualified || package.text.find("...") != std::string::npos;
  }
  std::vector<std::string> run_flags;
  if (const auto cpu = suite.invocation.value_of({"-cpu"}))
    run_flags.push_back("-test.cpu=" + *cpu);
  if (std::ranges::count(suite.invocation.arguments, "-short", &Word::text) > 0)
    run_flags.emplace_back("-test.short");

  Listing listing;
  for (const std::string& package : split(suite.run(query).printed_or_throw(), '\n')) {
    const std::string import_path = package.substr(0, package.find(' '));
    const auto folder = std::make_shared<system::TemporaryFolder>();
    const std::string program = folder->path() / "suite.test";
    const std::size_t first = listing.benchmarks.size();
    try {
      std::ignore = suite.run(go("test", {"-c", "-o", program, import_path})).printed_or_throw();
      const std::string line = build.before + "cd " +
                               shell_quote(package.substr(package.find(' ') + 1)) + " && " +
                               build.wrappers + shell_quote(program);
      list_go_program(suite, with_arguments(line, run_flags),
                      bench_pattern(suite.invocation).value_or("."),
                      is_qualified ? import_path + "/" : "", listing);
    } catch (const Failure& failure) {
      listing.broken.push_back({is_qualified ? import_path : "", failure});
    }
    for (std::size_t i = first; i < listing.benchmarks.size(); ++i)
      listing.benchmarks[i].program = folder;
  }
  return listing;
}

Listing list_go(const Suite& suite) {
  if (suite.invocation.value_of({"-cpu", "-test.cpu"}).value_or("").find(',') != std::string::npos)
    throw Failure(Status::error,
                  "-cpu has several values; give it one, or a placeholder that -L fills in");
  if (is_go_test_command(suite.invocation)) return list_go_packages(suite);
  Listing listing;
  const Invocation program =
      suite.invocation.without({{"-test.bench", "-test.benchtime", "-test.count", "-test.run"}});
  list_go_program(suite, program.line(), bench_pattern(suite.invocation).value_or("."), "",
                  listing);
  return listing;
}

std::string go_rehearsal(const Suite& suite) {
  return suite.invocation.line({"-test.run=^$", "-test.count=1", "-test.benchtime=1x",
                                "-test.bench=" + bench_pattern(suite.invocation).value_or(".")});
}

system::Launch launch_go(const TimedRun& run) {
  // With -test.v, a result has a line to itself, whatever the benchmark prints.
  return run.launch({"-test.v", fmt::format("-test.benchtime={:.6f}s", run.length.count())});
}

std::vector<Reading> read_go(const TimedRun& /*run*/, const Captured& process) {
  static const RE2 result(R"((?m)Benchmark\S*\s+\d+\s+([\d.e+-]+) ns/op)", RE2::Latin1);
  double nanoseconds = 0;
  if (!process.failure && RE2::PartialMatch(process.printed, result, &nanoseconds))
    return {{"", {Seconds(1e-9 * nanoseconds)}}};
  if (std::optional<Failure> failure = go_failure(process)) throw std::move(*failure);
  throw_without_results(process);
}

}  // namespace

const Framework go_testing{"go",
                           R"(Benchmark\S*\s+\d+\s+[\d.]+ ns/op)",
                           R"(testing\.\(\*B\))",
                           is_go_suite,
                           list_go,
                           go_rehearsal,
                           launch_go,
                           read_go};

}  // namespace decodebench::suites
