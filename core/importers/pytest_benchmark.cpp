// Parses the JSON of pytest-benchmark, which has samples only if the tool was asked to save them.
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/importers/loose_json.hpp"

namespace decodebench::importers {
namespace {

Entry entry_of(const Json& item) {
  const std::string name = text_at(item, "name");
  const std::size_t bracket = name.find('[');
  Entry entry{.name = name,
              .key = text_at(item, "fullname"),
              .family = name.substr(0, bracket),
              .instance = bracket == std::string::npos ? "" : name.substr(bracket),
              .parameters = values_at(item, "params")};
  // An object is saved as its repr, whose address is new in every run.
  static const RE2 address(" at 0x[0-9a-fA-F]+");
  for (auto& [key, value] : entry.parameters) {
    if (auto* text = std::get_if<std::string>(&value)) RE2::GlobalReplace(text, address, "");
  }
  ResultRecord& result = entry.result;
  const Json& stats = member(item, "stats");
  const Json& data = list_at(stats, "data");
  if (!data.empty() && std::cmp_equal(data.size(), count_at(stats, "rounds"))) {
    const std::int64_t calls = std::max<std::int64_t>(count_at(stats, "iterations"), 1);
    for (const Json& time : data) add_sample(result, number_in(time), calls);
  } else {
    result.reported = reported_times(number_at(stats, "median"), number_at(stats, "mean"),
                                     number_at(stats, "min"), number_at(stats, "max"),
                                     number_at(stats, "stddev"), count_at(stats, "rounds"));
  }
  result.counters["rounds"] = number_at(stats, "rounds");
  mark_ok_if_timed(result);
  return entry;
}

}  // namespace

std::optional<ParsedFile> read_pytest_benchmark(const Json& document) {
  const Json& items = list_at(document, "benchmarks");
  if (!document.contains("machine_info") && (items.empty() || !items[0].contains("stats"))) {
    return std::nullopt;
  }
  const Json& machine = member(document, "machine_info");
  const Json& cpu = member(machine, "cpu");
  const Json& commit = member(document, "commit_info");
  ParsedFile parsed{
      .key_is_identity = true,
      .title = text_at(commit, "project"),
      .started_at = parse_timestamp(text_at(document, "datetime")).value_or(""),
      .revision = text_at(commit, "id"),
      .machine = {.host = text_at(machine, "node"),
                  .cpu = text_at(cpu, cpu.contains("brand_raw") ? "brand_raw" : "brand"),
                  .cores = count_at(cpu, "count"),
                  .system = std::string(
                      trim(text_at(machine, "system") + " " + text_at(machine, "release")))}};
  if (parsed.revision == "unversioned" || parsed.revision == "unknown") parsed.revision.clear();
  if (!parsed.revision.empty() && member(commit, "dirty") == true) parsed.revision += "-dirty";
  for (const Json& item : items) {
    if (!text_at(item, "name").empty()) parsed.entries.push_back(entry_of(item));
  }
  return parsed;
}

}  // namespace decodebench::importers
