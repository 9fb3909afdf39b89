// Drives Catch2 3. One process runs all the benchmarks of one test case, and gives each a sample.
#include <fmt/core.h>

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <cmath>
#include <sstream>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/suites/frameworks.hpp"
#include "core/system/temporary_folder.hpp"

namespace decodebench::suites {
namespace {

using Xml = boost::property_tree::ptree;

bool is_catch2(const Invocation& invocation) {
  return program_holds(invocation.file, R"(libCatch2[.]so|--skip-benchmark[s])");
}

/// Removes the flags that are set here, since Catch2 refuses a flag that is given twice.
Invocation without_catch2_flags(const Invocation& invocation) {
  return invocation.without({{"--benchmark-samples", "--benchmark-resamples",
                              "--benchmark-warmup-time", "--reporter", "-r", "--out", "-o"},
                             {"--benchmark-no-analysis"}});
}

std::vector<std::string> catch2_flags(std::int64_t samples, const std::filesystem::path& folder) {
  return {"--benchmark-samples",
          std::to_string(samples),
          "--benchmark-warmup-time",
          "1",
          "--benchmark-no-analysis",
          "--reporter",
          "xml",
          "--out",
          folder / "out.xml"};
}

/// Returns the document that Catch2 wrote, or an empty tree if that is missing or cut off.
Xml read_catch2_xml(const std::filesystem::path& folder) try {
  Xml document;
  std::istringstream text(read_file(folder / "out.xml"));
  boost::property_tree::read_xml(text, document);
  return document;
} catch (const std::runtime_error&) {
  return {};
}

/// Adds the benchmarks under a test case or a section, whose names are joined by slashes.
void collect_readings(const Xml& parent, const std::string& prefix,
                      std::vector<Reading>& readings) {
  for (const auto& [tag, node] : parent) {
    const std::string name = prefix + node.get("<xmlattr>.name", "");
    if (tag == "TestCase" || tag == "Section") collect_readings(node, name + "/", readings);
    if (tag != "BenchmarkResults") continue;
    Reading& reading = readings.emplace_back(
        Reading{name, {Seconds(1e-9 * node.get("mean.<xmlattr>.value", 0.0))}});
    reading.timing.metrics["iterations"] = {node.get("<xmlattr>.iterations", 1.0), ""};
    if (const auto message = node.get_optional<std::string>("failed.<xmlattr>.message"))
      reading.failure.emplace(Status::error, *message);
  }
}

std::vector<Reading> catch2_readings(const std::filesystem::path& folder) {
  const Xml none;
  std::vector<Reading> readings;
  collect_readings(read_catch2_xml(folder).get_child("Catch2TestRun", none), "", readings);
  return readings;
}

/// Escapes a test's name, which Catch2 would otherwise read as a pattern.
std::string test_spec(const std::string& name) {
  std::string spec;
  for (const char letter : name) {
    if (std::string_view("\\,[]~\"-").find(letter) != std::string::npos) spec += '\\';
    spec += letter;
  }
  return spec;
}

/// Returns the arguments that select the tests to search. Benchmarks are usually hidden by a tag,
/// and are searched unless the user has chosen tests.
std::vector<std::string> default_selection(Invocation invocation) {
  const bool has_selection = !invocation
                                  .take_operands({"--rng-seed", "--order", "--section", "-c",
                                                  "--verbosity", "-v", "--colour-mode"})
                                  .empty();
  return has_selection ? std::vector<std::string>{}
                       : std::vector<std::string>{"~[.],[!benchmark],[benchmark]"};
}

/// Catch2 cannot list benchmarks, so this runs one test case to find them.
void search_test_case(const Suite& suite, const Xml& test, Listing& listing) {
  const std::string name = test.get("Name", "");
  const std::string line = without_catch2_flags(suite.invocation).line({test_spec(name)});
  const system::TemporaryFolder folder;
  const Captured process = suite.run(with_arguments(line, catch2_flags(1, folder.path())));
  std::vector<Reading> readings = catch2_readings(folder.path());
  number_repeated_names(readings);
  // The test's benchmarks always run together, so a sample lasts as long as their average allows.
  Seconds step{};
  for (const Reading& reading : readings)
    step += reading.timing.wall * reading.timing.metric("iterations").value_or(1) /
            static_cast<double>(readings.size());
  for (const Reading& reading : readings)
    listing.benchmarks.push_back(
        {.name = reading.name, .line = line, .result_name = reading.name, .time_step = step});
  if (process.failure)
    listing.broken.push_back(
        {name, *process.failure, test.get("Tags", "").find("benchmark") != std::string::npos});
}

Listing list_catch2(const Suite& suite) {
  const system::TemporaryFolder folder;
  const Invocation invocation = without_catch2_flags(suite.invocation);
  std::ignore = suite
                    .run(with_arguments(
                        invocation.line(default_selection(invocation)),
                        {"--list-tests", "--reporter", "xml", "--out", folder.path() / "out.xml"}))
                    .printed_or_throw();
  const Xml document = read_catch2_xml(folder.path());
  const Xml none;
  std::map<std::string, const Xml*> by_name;  // newer versions list the tests in a random order
  for (const auto& [tag, test] : document.get_child("MatchingTests", none)) {
    if (tag == "TestCase") by_name[test.get("Name", "")] = &test;
  }
  Listing listing;
  for (const auto& [name, test] : by_name) search_test_case(suite, *test, listing);
  return listing;
}

std::string catch2_rehearsal(const Suite& suite) {
  const Invocation invocation = without_catch2_flags(suite.invocation);
  return with_arguments(
      invocation.line(default_selection(invocation)),
      {"--benchmark-samples", "1", "--benchmark-warmup-time", "1", "--benchmark-no-analysis"});
}

system::Launch launch_catch2(const TimedRun& run) {
  const double samples = std::ceil(run.length / std::max(run.benchmark.time_step, Seconds(1e-6)));
  return run.launch(catch2_flags(static_cast<std::int64_t>(std::min(samples, 1e6)), run.folder));
}

std::vector<Reading> read_catch2(const TimedRun& run, const Captured& process) {
  std::vector<Reading> readings = catch2_readings(run.folder);
  if (process.failure) {
    Failure failure = *process.failure;
    if (failure.status == Status::error) failure.message = "its test case failed";
    throw std::move(failure);
  }
  return readings;
}

}  // namespace

const Framework catch2{"catch2",
                       R"(benchmark name +samples +iterations)",
                       R"(Catch::Benchmark::)",
                       is_catch2,
                       list_catch2,
                       catch2_rehearsal,
                       launch_catch2,
                       read_catch2};

}  // namespace decodebench::suites
