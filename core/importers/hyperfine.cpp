// Parses the JSON of hyperfine 1.x and 2.x. The times of failed runs count only on request.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/importers/loose_json.hpp"
#include "core/stats/descriptive.hpp"

namespace decodebench::importers {
namespace {

double seconds_in(const Json& quantity) {
  const Numbers units{
      {"second", 1}, {"millisecond", 1e-3}, {"microsecond", 1e-6}, {"nanosecond", 1e-9}};
  const auto unit = units.find(text_at(quantity, "unit"));
  return number_at(quantity, "value") * (unit == units.end() ? NAN : unit->second);
}

void update_peak_memory(ResultRecord& result, double bytes) {
  if (bytes > 0 && bytes < 0x1p62) {
    result.peak_bytes = std::max(result.peak_bytes.value_or(0), static_cast<std::int64_t>(bytes));
  }
}

/// Adds a run's time, even if it is 0: hyperfine subtracts the shell's start-up, and clamps at 0.
void add_run(ResultRecord& result, double seconds) {
  if (seconds == 0) result.samples.push_back({.round = std::ssize(result.samples)});
  add_sample(result, seconds);
}

void read_runs(Entry& entry, const Json& item) {
  ResultRecord& result = entry.result;
  Json codes = list_at(item, "exit_codes");
  for (const Json& time : list_at(item, "times")) add_run(result, number_in(time));
  for (const Json& bytes : list_at(item, "memory_usage_byte"))
    update_peak_memory(result, number_in(bytes));
  for (const Json& run : list_at(item, "measurements")) {
    add_run(result, seconds_in(member(run, "time_wall_clock")));
    update_peak_memory(result, number_at(member(run, "memory_peak_resident"), "value"));
    if (run.contains("exit_code")) codes.push_back(run["exit_code"]);
  }
  if (result.samples.empty()) {
    result.reported = reported_times(number_at(item, "median"), number_at(item, "mean"),
                                     number_at(item, "min"), number_at(item, "max"));
  }
  if (!result.samples.empty() && stats::median(stats::seconds_of(result.samples)) == 0) {
    result.message = "too quick to tell from the shell's start; hyperfine -N can";
  }
  const auto failed = [](const Json& code) { return number_in(code) != 0; };
  if (const auto first = std::find_if(codes.begin(), codes.end(), failed); first != codes.end()) {
    result.status = first->is_null() ? Status::crashed : Status::error;
    entry.failed_runs = std::count_if(codes.begin(), codes.end(), failed);
    result.message = fmt::format(
        "{} of {} failed, the first {}", entry.failed_runs, count_of(codes.size(), "run"),
        first->is_null() ? "by a signal" : "with exit code " + first->dump());
  }
  mark_ok_if_timed(result);
}

Values parameters_of(const Json& item) {
  Values values = values_at(item, "parameters");
  for (auto& [name, value] : values) {
    const Json& given = member(member(item, "parameters"), name.c_str());
    if (given.contains("value"))
      value = values_at(member(item, "parameters"), name.c_str()).at("value");
  }
  return values;
}

/// Reconstructs a scanned command's template, with "{name}" for each parameter, by comparing two
/// commands in which that parameter differs.
std::string command_template(const std::vector<Entry*>& scan) {
  std::string pattern = scan.front()->name;
  for (const auto& [name, value] : scan.front()->parameters) {
    const std::string text = to_text(value);
    const auto differing =
        std::ranges::find_if(scan, [&key = name, &own = value](const Entry* entry) {
          return entry->parameters.contains(key) && entry->parameters.at(key) != own;
        });
    if (text.empty() || differing == scan.end() || (*differing)->name == scan.front()->name)
      continue;
    const std::string other = to_text((*differing)->parameters.at(name));
    // An occurrence counts if the other command has its own value after the same two characters.
    for (std::size_t at = pattern.find(text); at != std::string::npos;
         at = pattern.find(text, at + 1)) {
      const std::size_t lead = std::min<std::size_t>(at, 2);
      const std::string before = pattern.substr(at - lead, lead);
      if ((*differing)->name.find(before + other) == std::string::npos) continue;
      pattern.replace(at, text.size(), "{" + name + "}");
      at += name.size() + 1;
    }
  }
  return pattern;
}

/// Repeats a --reference command for each set of parameters, so that each set is compared with it.
/// The reference comes first in the file, and is the only command without parameters.
void repeat_reference(std::vector<Entry>& entries) {
  const auto is_scanned = [](const Entry& entry) { return !entry.parameters.empty(); };
  if (entries.size() < 2 || is_scanned(entries.front()) ||
      !std::all_of(entries.begin() + 1, entries.end(), is_scanned))
    return;
  std::vector<Entry> expanded;
  std::set<std::string> seen;
  for (const Entry& entry : std::span(entries).subspan(1)) {
    if (seen.insert(to_text(entry.parameters)).second) {
      Entry& reference = expanded.emplace_back(entries.front());
      reference.parameters = entry.parameters;
      reference.key += to_text(entry.parameters);
    }
    expanded.push_back(entry);
  }
  entries = std::move(expanded);
}

/// Assigns the families: the nth commands of all the sets of parameters form one family.
void name_families(std::vector<Entry>& entries) {
  std::map<std::string, std::size_t> seen;
  std::vector<std::vector<Entry*>> families;
  for (Entry& entry : entries) {
    entry.instance = to_text(entry.parameters);
    const std::size_t index = seen[entry.instance]++;
    families.resize(std::max(families.size(), index + 1));
    families[index].push_back(&entry);
  }
  std::map<std::string, int> uses;
  for (const std::vector<Entry*>& family : families) {
    std::string name = command_template(family);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    for (Entry* entry : family) entry->family = name;
  }
}

}  // namespace

std::optional<ParsedFile> read_hyperfine(const Json& document) {
  const Json& items = list_at(document, "results");
  const Json& metadata = member(document, "metadata");
  const bool is_hyperfine = items.empty()
                                ? metadata.contains("hyperfine_version") ||
                                      (document.contains("results") && document.size() == 1)
                                : items[0].contains("command");
  if (!is_hyperfine) return std::nullopt;
  ParsedFile parsed{.compares_families = true,
                    .started_at = parse_timestamp(text_at(metadata, "start_time")).value_or("")};
  for (const Json& item : items) {
    if (!member(item, "command").is_string() && !member(item, "name").is_string()) continue;
    std::string name = text_at(item, text_at(item, "name").empty() ? "command" : "name");
    if (trim(name).empty()) name = "(empty)";
    Entry& entry =
        parsed.entries.emplace_back(Entry{.name = name, .parameters = parameters_of(item)});
    entry.key = name + " " + to_text(entry.parameters);
    read_runs(entry, item);
  }
  repeat_reference(parsed.entries);
  name_families(parsed.entries);
  return parsed;
}

}  // namespace decodebench::importers
