// Parses the task tables of TVM's MetaSchedule. The table is printed again after each update, so
// the last is the result and the earlier tables give the tuning curve. Mail may have wrapped a row
// at any space, so the parser does not work line by line.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/importers/formats.hpp"

namespace decodebench::importers {
namespace {

struct Task : TaskRecord {
  std::string name;
  double flop = 0;
  double weight = 0;
  double seconds = 0;  ///< 0 where the table says N/A.
};

struct Search {
  std::vector<Task> tasks;
  Tuning tuning;
};

/// Consumes the line of dashes that ends a table. Returns false if something else comes first.
bool consume_rule(re2::StringPiece& rest) {
  static const RE2 rule(R"(\s*-{4,}(?:\s+-+$|\s+-{4,})*)", RE2::Latin1);
  return RE2::Consume(&rest, rule);
}

std::vector<Task> consume_tasks(re2::StringPiece& rest) {
  // The last cell is complete only if a Y or a line break follows its bar.
  static const RE2 row(
      R"(\s*(\d+)\s*\|\s*([^|]*?)\s*\|\s*([^|\s]+)\s*\|\s*([^|\s]+)\s*\|\s*[^|\s]+\s*\|)"
      R"(\s*([^|\s]+)\s*\|\s*[^|\s]+\s*\|\s*(\d+)\s*\|(\s*Y\b|[ \t]*\n))",
      RE2::Latin1);
  std::vector<Task> tasks;
  Task task;
  std::string flop;
  std::string weight;
  std::string latency;
  std::string mark;
  while (RE2::Consume(&rest, row, &task.number, &task.name, &flop, &weight, &latency, &task.trials,
                      &mark)) {
    task.flop = parse_real(flop).value_or(0);
    task.weight = std::clamp(parse_real(weight).value_or(1), 0.0, 1e12);
    task.seconds = parse_real(latency).value_or(0) / 1e6;
    task.trials = std::min<std::int64_t>(task.trials, INT32_MAX);
    task.terminated = mark.ends_with('Y');
    tasks.push_back(task);
  }
  return tasks;
}

void consume_profile(re2::StringPiece& rest, Tuning& tuning) {
  static const RE2 row(R"(\s*(\d*)\s*\|\s*([^|]*?)\s*\|\s*([\d.]+)\s*\|\s*[\d.]+)", RE2::Latin1);
  tuning.profile.clear();
  for (std::string id, name, minutes; RE2::Consume(&rest, row, &id, &name, &minutes);) {
    const Seconds time(60 * parse_real(minutes).value_or(0));
    if (id.empty()) {
      tuning.length = time;
    } else {
      tuning.profile.push_back({name, time});
    }
  }
}

/// Returns whether the table, which may lack its last rows, is a later state of the search.
bool continues(const Search& search, const std::vector<Task>& table, bool complete) {
  if (search.tuning.length || table.size() > search.tasks.size()) return false;
  if (complete && table.size() != search.tasks.size()) return false;
  return std::equal(table.begin(), table.end(), search.tasks.begin(),
                    [](const Task& current, const Task& previous) {
                      return current.name == previous.name && current.flop == previous.flop &&
                             current.trials >= previous.trials;
                    });
}

/// Adds the current totals to the tuning curve. The curve starts once every task has had a trial,
/// because until then the total grows as tasks join it.
void extend_curve(Search& search) {
  Tuning::Step step;
  for (const Task& task : search.tasks) {
    if (task.trials == 0) return;
    step.trials += task.trials;
    if (is_time(task.seconds)) step.weighted_time += Seconds(task.weight * task.seconds);
  }
  std::vector<Tuning::Step>& curve = search.tuning.curve;
  if (!curve.empty() && curve.back().trials == step.trials) curve.pop_back();
  if (step.weighted_time.count() > 0) curve.push_back(step);
}

Entry entry_of(const Task& task, const std::string& variant) {
  Entry entry{.name = task.name.empty() ? fmt::format("task {}", task.number) : task.name,
              .key = fmt::format("{} {}", task.name, task.flop),
              .variant = variant,
              .weight = task.weight};
  if (task.flop > 0) entry.flop = task.flop;
  ResultRecord& result = entry.result;
  result.task = task;
  add_sample(result, task.seconds);
  if (result.samples.empty()) result.message = "N/A: the tuner has no time for it";
  mark_ok_if_timed(result);
  return entry;
}

}  // namespace

std::optional<ParsedFile> read_tvm(const std::string& log) {
  static const RE2 heading(
      R"((Initializing\s+Task\s+#0\b)|ID\s*\|\s*Name\s*\|\s*(?:(Time\s+\(min\))\s*\|\s*Percentage|)"
      R"(FLOP\s*\|\s*Weight\s*\|[^|]*\|[^|]*\|[^|]*\|\s*Trials\s*\|\s*(?:Terminated|Done)))",
      RE2::Latin1);
  std::vector<Search> searches;
  bool recognised = false;
  bool restarted = false;
  bool truncated = false;
  re2::StringPiece rest(log);
  for (std::string start, profile; RE2::FindAndConsume(&rest, heading, &start, &profile);) {
    if (!start.empty()) {
      restarted = true;
      continue;
    }
    recognised = true;
    consume_rule(rest);
    if (!profile.empty()) {
      if (searches.empty()) continue;
      consume_profile(rest, searches.back().tuning);
      truncated = !consume_rule(rest) || truncated;
      continue;
    }
    const std::vector<Task> table = consume_tasks(rest);
    const bool complete = consume_rule(rest);
    truncated = truncated || !complete;
    if (table.empty()) continue;
    if (std::exchange(restarted, false) || searches.empty() ||
        !continues(searches.back(), table, complete)) {
      searches.push_back({table});
    }
    std::ranges::copy(table, searches.back().tasks.begin());
    if (complete) extend_curve(searches.back());
  }
  if (!recognised) return std::nullopt;

  ParsedFile parsed;
  if (truncated)
    parsed.warnings.emplace_back(
        "has a table that is cut off; its whole rows are kept, and totals may fall short");
  for (Search& search : searches) {
    if (searches.size() > 1)
      search.tuning.variant = fmt::format("tuning {}", parsed.tunings.size() + 1);
    for (const Task& task : search.tasks)
      parsed.entries.push_back(entry_of(task, search.tuning.variant));
    parsed.tunings.push_back(std::move(search.tuning));
  }
  return parsed;
}

}  // namespace decodebench::importers
