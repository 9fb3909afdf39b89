// What decodebench must know about a benchmark framework in order to drive its suites. To add one,
// define a Framework in a file of its own, and add it to the table in frameworks.cpp.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/suites/capture.hpp"
#include "core/suites/invocation.hpp"

namespace decodebench::suites {

/// A user's command that runs a suite.
struct Suite {
  campaign::Command command;
  Invocation invocation;
  Seconds timeout{};

  [[nodiscard]] Captured run(const std::string& line) const {
    return capture(suite_launch(command, line, timeout));
  }
};

/// A part of a suite that could not be listed, such as a test that crashed or a module that does
/// not import.
struct BrokenPart {
  std::string name;  ///< the name with which its benchmarks' names begin; empty for the whole suite
  Failure failure;
  bool is_reported = true;  ///< false if nothing suggests that it holds a benchmark
};

struct Listing {
  std::vector<campaign::Benchmark> benchmarks;  ///< their names need not be distinct yet
  std::vector<BrokenPart> broken = {};
  /// For each package in the suite's own folder that it has imported, the folder that it came from.
  Texts imported_from = {};
};

/// One benchmark's result in one run, by the framework's own clock.
struct Reading {
  std::string name;
  Timing timing;                        ///< for one iteration
  std::optional<Failure> failure = {};  ///< set if the benchmark failed, or skipped itself
  /// The time of all the iterations, from a framework whose runs count untimed work towards their
  /// length.
  std::optional<Seconds> timed_total = {};
};

/// A request to run one benchmark for a while.
struct TimedRun {
  const campaign::Command& command;
  const campaign::Benchmark& benchmark;
  Seconds length;
  Seconds timeout;
  std::filesystem::path folder;  ///< an empty folder for the framework's result files

  /// Returns how to launch the benchmark's line with more arguments.
  [[nodiscard]] system::Launch launch(const std::vector<std::string>& arguments) const {
    return suite_launch(command, with_arguments(benchmark.line, arguments), timeout);
  }
};

/// A process that stays alive, and times one benchmark after another. Members throw a Failure if
/// the benchmark fails.
class ResidentProcess {
 public:
  virtual ~ResidentProcess() = default;
  /// Runs the benchmark's set-up, and warms it up.
  virtual void open(const campaign::Benchmark& benchmark, Seconds length) = 0;
  virtual Timing sample(Seconds length) = 0;
  /// Whether the open benchmark may not be sampled again in this process.
  [[nodiscard]] virtual bool is_used_up() const = 0;
  /// Runs the rest of the open benchmark, such as its assertions.
  virtual void close() = 0;
  [[nodiscard]] virtual bool is_alive() const = 0;
};

struct Framework {
  const char* id;              ///< as the setting `measure.suite` spells it
  const char* report_pattern;  ///< a regular expression that matches the report which it prints
  const char*
      runner_pattern;  ///< one that matches the functions through which it calls a benchmark
                       /// Whether the invocation starts a suite of this framework. It runs nothing.
  bool (*recognises)(const Invocation& invocation);
  /// Lists the benchmarks that the user's command would run. Throws a Failure if it cannot.
  Listing (*list)(const Suite& suite);
  /// Returns a shell line that runs every benchmark as briefly as possible.
  std::string (*rehearsal)(const Suite& suite);
  /// Returns how to run one benchmark in a process of its own.
  system::Launch (*launch)(const TimedRun& run);
  /// Reads the results of that process. Throws a Failure if there are none.
  std::vector<Reading> (*read)(const TimedRun& run, const Captured& process);
  /// For a framework that starts too slowly for one process a sample, this replaces `read`.
  std::unique_ptr<ResidentProcess> (*start_resident)(const TimedRun& run) = nullptr;
};

/// Whether the file is a compiled program that holds a match for the regular expression. The
/// pattern should not match its own text, or decodebench itself would pass for a suite.
bool program_holds(const std::filesystem::path& file, const std::string& pattern);

/// Escapes text for the regular expressions of POSIX, Go and Rust alike.
std::string escape_regex(const std::string& text);

/// Appends " (2)", " (3)" and so on to each name that repeats an earlier one.
template <class Items>
void number_repeated_names(Items& items) {
  std::map<std::string, int> counts;
  for (auto& item : items) {
    if (const int count = ++counts[item.name]; count > 1)
      item.name += " (" + std::to_string(count) + ")";
  }
}

/// Throws the process's failure, or else one that says that it reported no time.
[[noreturn]] void throw_without_results(const Captured& process);

}  // namespace decodebench::suites
