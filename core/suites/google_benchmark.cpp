// Drives Google Benchmark, from version 1.7 on. Each sample is one process.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/importers/formats.hpp"
#include "core/importers/loose_json.hpp"
#include "core/stats/descriptive.hpp"
#include "core/suites/frameworks.hpp"

namespace decodebench::suites {
namespace {

bool is_google_benchmark(const Invocation& invocation) {
  return program_holds(invocation.file,
                       R"(libbenchmark(_main)?[.]so|Failed to match any benchmark[s] against)");
}

// A later flag overrides an earlier one, so the user's own flags can stay in the line.

std::vector<std::string> lines_listed(const Suite& suite, std::vector<std::string> flags) {
  flags.insert(flags.end(), {"--benchmark_list_tests=true", "--benchmark_format=console"});
  return split(suite.run(suite.invocation.line(flags)).printed_or_throw(), '\n');
}

Listing list_google_benchmarks(const Suite& suite) {
  // What the program prints when no name matches is its own text, and so is an echo of our flags.
  const std::vector<std::string> others = lines_listed(suite, {"--benchmark_filter=^$"});
  Listing listing;
  for (const std::string& name : lines_listed(suite, {})) {
    if (std::ranges::count(others, name) > 0 ||
        name.find("--benchmark_list_tests") != std::string::npos)
      continue;
    listing.benchmarks.push_back(
        {.name = name,
         .line = suite.invocation.line({"--benchmark_filter=^" + escape_regex(name) + "$"})});
  }
  number_repeated_names(listing.benchmarks);
  for (campaign::Benchmark& benchmark : listing.benchmarks) benchmark.result_name = benchmark.name;
  return listing;
}

std::string google_benchmark_rehearsal(const Suite& suite) {
  return suite.invocation.line(
      {"--benchmark_min_time=0.000001", "--benchmark_repetitions=1", "--benchmark_out="});
}

system::Launch launch_google_benchmark(const TimedRun& run) {
  // Version 1.7 takes no suffix on the time, and later ones only warn that it is missing.
  return run.launch({fmt::format("--benchmark_min_time={:.6f}", run.length.count()),
                     "--benchmark_repetitions=1", "--benchmark_report_aggregates_only=false",
                     "--benchmark_out_format=json",
                     "--benchmark_out=" + (run.folder / "out.json").string()});
}

std::vector<Reading> read_google_benchmark(const TimedRun& run, const Captured& process) {
  const std::filesystem::path file = run.folder / "out.json";
  std::vector<importers::LooseJson> documents;
  if (!process.failure && std::filesystem::exists(file))
    documents = importers::find_json(read_file(file));
  const std::optional<importers::ParsedFile> parsed =
      documents.empty() ? std::nullopt
                        : importers::read_google_benchmark(documents.front().document);
  if (!parsed) throw_without_results(process);
  std::vector<Reading> readings;
  for (const importers::Entry& entry : parsed->entries) {
    const ResultRecord& result = entry.result;
    Reading& reading = readings.emplace_back(Reading{entry.name});
    if (const std::optional<Times> times = stats::times_of(result)) {
      reading.timing.wall = times->median;
      if (result.counters.contains("cpu_time_s"))
        reading.timing.metrics["cpu_s"] = {result.counters.at("cpu_time_s"), "s"};
    } else {
      reading.failure.emplace(result.status, result.message);
    }
  }
  return readings;
}

}  // namespace

const Framework google_benchmark{"google-benchmark",
                                 R"(Benchmark +Time +CPU +Iterations|"real_time": \d)",
                                 R"(benchmark::|libbenchmark)",
                                 is_google_benchmark,
                                 list_google_benchmarks,
                                 google_benchmark_rehearsal,
                                 launch_google_benchmark,
                                 read_google_benchmark};

}  // namespace decodebench::suites
