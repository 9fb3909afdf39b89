// Builds the document for `bisect`: its conclusion, and then the races that led to it.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/views/headline.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Whether the search's last race suggests a slowdown that it could not prove.
bool looks_slower(const operations::Bisection& bisection) {
  if (bisection.attempts.empty() || bisection.whole_slowdown_percent <= 0) return false;
  const std::optional<Speedup>& speedup = bisection.attempts.back().speedup;
  return speedup && speedup->value < 1 && !shows_no_change(*speedup);
}

/// States the conclusion. If a slowdown was found, the first line begins with its commit or range.
std::vector<std::string> conclusion_lines(const operations::Bisection& bisection) {
  const std::string& fast = bisection.ends.older.name;
  const std::string& slow = bisection.ends.newer.name;
  const std::string overall_change =
      fmt::format("From {} to {}, {} takes {}.", fast, slow, quoted_name(bisection.case_name),
                  format_time_change(-bisection.whole_slowdown_percent));
  if (bisection.outcome == revisions::Step::Kind::no_slowdown) {
    if (!looks_slower(bisection))
      return {fmt::format("No slowdown was found in {}..{}.", fast, slow),
              overall_change + " To find a small slowdown, give each race longer with --time."};
    return {fmt::format("No slowdown could be confirmed in {}..{}.", fast, slow),
            overall_change +
                " But the times vary too much to be sure; give each race longer with --time."};
  }
  const std::string newer = revision_text(bisection.newer.hash);
  if (bisection.names_commit()) {
    return {fmt::format("{} is the commit that slowed it: {}", newer,
                        shortened(bisection.newer.subject, 200)),
            fmt::format("It takes {} than its parent. {}",
                        format_time_change(-*bisection.step_slowdown_percent), overall_change)};
  }
  return {fmt::format("{}..{} is the range that slowed it, and has {}.",
                      revision_text(bisection.older.hash), newer,
                      count_of(bisection.suspect_count, "commit")),
          (bisection.step_slowdown_percent
               ? "No commit inside that range could be measured. "
               : "No single commit could be shown to cause it. It may have come in small steps, or "
                 "the machine may be too noisy; give each race longer with --time. ") +
              overall_change};
}

}  // namespace

Document document_of(const operations::Bisection& bisection) {
  Table table{"llrrll", {"commit", "against", "run", "speedup", "95% interval", "subject"}};
  List obstacles;
  for (const auto& [older, newer, run, speedup, obstacle] : bisection.attempts) {
    if (!speedup) {
      obstacles.items.push_back(
          fmt::format("It stepped over {}: {}", revision_text(newer.hash), obstacle));
      continue;
    }
    table.rows.push_back(
        {revision_text(newer.hash), revision_text(older.hash), count_cell(run.value_or(0)),
         obstacle.empty() ? ratio_cell(speedup->value) : Cell("timeout"),
         obstacle.empty() ? interval_text(*speedup) : "", shortened(newer.subject, 40)});
  }
  if (std::ranges::any_of(bisection.attempts, &operations::Bisection::Attempt::has_timed_out))
    obstacles.items.emplace_back(
        "A commit that passed the timeout is counted as if it took just that long, so it may be "
        "slower still.");
  Blocks blocks;
  for (const std::string& line : conclusion_lines(bisection))
    blocks.push_back({Paragraph{line, blocks.empty()}});
  blocks.insert(
      blocks.end(),
      {{Paragraph{bisection.merge_note}, bisection.merge_note.empty() ? nowhere : textual},
       {table, markdown | (bisection.names_commit() ? terminal_details : terminal)},
       {obstacles}});
  if (bisection.profiled) add_profiles(blocks, *bisection.profiled);
  return {.blocks = std::move(blocks)};
}

}  // namespace decodebench::reports
