// Parses the benchmark results of rocm-ninodes: two nodes, whose test cases are paired by name.
#include "core/base/timestamps.hpp"
#include "core/importers/loose_json.hpp"

namespace decodebench::importers {
namespace {

Entry entry_of(const Json& item, const std::string& node) {
  Entry entry{
      .name = text_at(item, "name"), .variant = node, .parameters = values_at(item, "parameters")};
  entry.parameters.erase("name");
  ResultRecord& result = entry.result;
  const Json& times = list_at(item, "execution_times");
  for (const Json& time : times) add_sample(result, number_in(time));
  if (times.empty()) {
    result.reported =
        reported_times(number_at(item, "median_time"), number_at(item, "average_time"),
                       number_at(item, "min_time"), number_at(item, "max_time"));
  } else if (const std::int64_t planned = count_at(item, "iterations");
             planned > std::ssize(result.samples)) {
    result.remarks.push_back("only " + std::to_string(result.samples.size()) + " of its " +
                             std::to_string(planned) + " iterations have a time");
  }
  mark_ok_if_timed(result);
  return entry;
}

}  // namespace

std::optional<ParsedFile> read_ninodes(const Json& document) {
  if (!document.contains("original_results") && !document.contains("v2_results")) {
    return std::nullopt;
  }
  // The file says only whether the target was met. The range comes from that project's benchmark.
  ParsedFile parsed{.title = text_at(document, "phase"), .target = Target{25, 35}};
  if (const std::int64_t seconds = count_at(document, "timestamp");
      seconds > 0 && seconds < (1LL << 32)) {
    parsed.started_at = timestamp_of(std::chrono::system_clock::from_time_t(seconds));
  }
  std::string first;
  for (const std::string side : {"original", "v2"}) {
    const Json& results = member(document, (side + "_results").c_str());
    std::string node = text_at(results, "node_name");
    if (node.empty() || node == first) node = first == side ? side + " (2)" : side;
    first = node;
    for (const Json& item : list_at(results, "test_cases")) {
      if (!text_at(item, "name").empty()) parsed.entries.push_back(entry_of(item, node));
    }
  }
  return parsed;
}

}  // namespace decodebench::importers
