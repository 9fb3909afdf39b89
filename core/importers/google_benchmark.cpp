// Parses Google Benchmark's JSON. Each repetition becomes a sample.
#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/importers/loose_json.hpp"

namespace decodebench::importers {
namespace {

struct RowName {
  std::string benchmark;
  std::string aggregate;  ///< The statistic, such as "mean". It is empty for a repetition.
};

/// Splits a row's name into its benchmark and its aggregate. Old files mark an aggregate only by a
/// suffix, which a benchmark's own name could have too.
RowName name_of_row(const Json& row, const std::set<std::string>& names) {
  const std::string name = text_at(row, "name");
  const std::string type = text_at(row, "run_type");
  const std::size_t underscore = name.rfind('_');
  if (type == "iteration" || underscore == std::string::npos)
    return {name, type == "aggregate" ? "other" : ""};
  RowName parts{name.substr(0, underscore), name.substr(underscore + 1)};
  if (type == "aggregate") {
    if (row.contains("run_name")) parts.benchmark = text_at(row, "run_name");
    if (row.contains("aggregate_name")) parts.aggregate = text_at(row, "aggregate_name");
    return parts;
  }
  const bool is_standard_aggregate =
      std::set<std::string>{"mean", "median", "stddev", "cv"}.contains(parts.aggregate);
  const bool has_base =
      names.contains(parts.benchmark) || names.contains(parts.benchmark + "_stddev");
  return is_standard_aggregate && has_base ? parts : RowName{name, ""};
}

double seconds_at(const Json& row, const char* key) {
  const std::string unit = row.contains("time_unit") ? text_at(row, "time_unit") : "ns";
  return number_at(row, key) * parse_duration("1" + unit).value_or(Seconds(NAN)).count();
}

void add_repetition(ResultRecord& result, const Json& row) {
  const bool failed = member(row, "error_occurred") == true;
  if (failed || member(row, "skipped") == true) {
    if (is_failure(result.status)) return;
    result.status = failed ? Status::error : Status::skipped;
    result.message = text_at(row, failed ? "error_message" : "skip_message");
    if (result.message.empty()) result.message = "the file gives no reason";
    return;
  }
  add_sample(result, seconds_at(row, "real_time"),
             std::max<std::int64_t>(count_at(row, "iterations"), 1));
  static const std::set<std::string> standard{"family_index", "per_family_instance_index",
                                              "repetitions",  "repetition_index",
                                              "iterations",   "real_time",
                                              "cpu_time"};
  for (const auto& [name, value] : row.items()) {
    if ((value.is_number() || value.is_null()) && !standard.contains(name)) {
      result.counters[name] = number_in(value);
    }
  }
  if (row.contains("cpu_time")) result.counters["cpu_time_s"] = seconds_at(row, "cpu_time");
}

/// Parses a name such as "BM_sort/1024/threads:2" into its family and parameters (arg1, threads).
Entry parse_name(const std::string& name) {
  const std::size_t slash = name.find('/');
  Entry entry{.name = name, .family = name.substr(0, slash)};
  if (slash != std::string::npos) entry.instance = name.substr(slash + 1);
  int unnamed = 0;
  for (const std::string& part : split(entry.instance, '/')) {
    const std::size_t colon = part.find(':');
    const std::string text = part.substr(colon + 1);
    const std::optional<std::int64_t> number = parse_integer(text);
    if (colon == std::string::npos && !number) continue;
    const std::string key =
        colon == std::string::npos ? "arg" + std::to_string(++unnamed) : part.substr(0, colon);
    entry.parameters[key] = number ? Value(*number) : Value(text);
  }
  return entry;
}

/// The rows of one registered benchmark. Several benchmarks may have the same name.
struct RowGroup {
  Entry entry;
  std::int64_t family = 0;
  std::int64_t instance = 0;
  std::set<std::int64_t> repetitions;
  Numbers aggregates;
  std::int64_t count = 0;  ///< The number of repetitions that the aggregates cover.

  /// Returns whether the row begins another benchmark of the same name. Files without
  /// `family_index` show that only by repeating an aggregate or a repetition.
  [[nodiscard]] bool is_ended_by(const Json& row, const std::string& aggregate) const {
    if (!aggregate.empty()) return aggregates.contains(aggregate);
    return !aggregates.empty() || (row.contains("repetition_index") &&
                                   repetitions.contains(count_at(row, "repetition_index")));
  }
};

}  // namespace

std::optional<ParsedFile> read_google_benchmark(const Json& document) {
  const Json& rows = list_at(document, "benchmarks");
  if (!document.contains("context") && (rows.empty() || !rows[0].contains("real_time"))) {
    return std::nullopt;
  }
  const Json& context = member(document, "context");
  ParsedFile parsed{
      .started_at = parse_timestamp(text_at(context, "date")).value_or(""),
      .machine = {.host = text_at(context, "host_name"), .cores = count_at(context, "num_cpus")}};
  std::set<std::string> names;
  for (const Json& row : rows) names.insert(text_at(row, "name"));
  std::vector<RowGroup> groups;
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, std::size_t> indices;
  for (const Json& row : rows) {
    const auto [name, aggregate] = name_of_row(row, names);
    if (name.empty() || row.contains("big_o") || row.contains("rms")) continue;
    const std::int64_t family = count_at(row, "family_index");
    const std::int64_t instance = count_at(row, "per_family_instance_index");
    const auto [index, is_new] = indices.try_emplace({name, family, instance});
    if (is_new ||
        (!row.contains("family_index") && groups[index->second].is_ended_by(row, aggregate))) {
      index->second = groups.size();
      groups.push_back({parse_name(name), family, instance});
    }
    RowGroup& group = groups[index->second];
    if (aggregate.empty()) {
      add_repetition(group.entry.result, row);
      group.repetitions.insert(count_at(row, "repetition_index"));
    } else {
      group.aggregates[aggregate] = seconds_at(row, "real_time");
      group.count = count_at(row, "repetitions");
    }
  }
  // Benchmarks with the same name are paired by their order, which random interleaving shuffles.
  std::ranges::stable_sort(
      groups, {}, [](const RowGroup& group) { return std::pair(group.family, group.instance); });
  for (RowGroup& group : groups) {
    const auto figure = [&](const char* name) {
      return group.aggregates.contains(name) ? group.aggregates.at(name) : NAN;
    };
    ResultRecord& result = group.entry.result;
    if (result.samples.empty()) {
      result.reported = reported_times(figure("median"), figure("mean"), figure("min"),
                                       figure("max"), figure("stddev"), group.count);
    }
    mark_ok_if_timed(result);
    parsed.entries.push_back(std::move(group.entry));
  }
  return parsed;
}

}  // namespace decodebench::importers
