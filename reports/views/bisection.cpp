// The document of a search for a slow commit: its answer, and then its races.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// The first begins with the commit or the range.
std::vector<std::string> findings_of(const operations::Bisection& found) {
  const std::string& fast = found.ends.older.name;
  const std::string& slow = found.ends.newer.name;
  const std::string whole = fmt::format("From {} to {}, {} takes {}.", fast, slow, found.case_name,
                                        change_text(-found.whole_slowdown_percent));
  if (found.outcome == revisions::Step::Kind::no_slowdown)
    return {fmt::format("No slowdown was found in {}..{}.", fast, slow),
            whole + " That is no clear slowdown. --time gives each race longer."};
  const std::string newer = revision_text(found.newer.hash);
  if (found.names_commit()) {
    return {fmt::format("{} is the commit that slowed it: {}", newer,
                        shortened(found.newer.subject, 200)),
            fmt::format("It takes {} than its parent. {}",
                        change_text(-*found.step_slowdown_percent), whole)};
  }
  return {
      fmt::format("{}..{} is the range that slowed it, and has {}.",
                  revision_text(found.older.hash), newer, count_of(found.suspect_count, "commit")),
      (found.step_slowdown_percent
           ? "No commit inside that range could be measured. "
           : "No single commit could be shown to cause it. It may have come in small steps, or "
             "the machine may be too noisy; --time gives each race longer. ") +
          whole};
}

}  // namespace

Document document_of(const operations::Bisection& found) {
  Grid grid{"llrrll", {"commit", "against", "run", "speedup", "95% interval", "subject"}};
  List obstacles;
  for (const auto& [older, newer, run, speedup, obstacle] : found.attempts) {
    if (!speedup) {
      obstacles.items.push_back(
          fmt::format("It stepped over {}: {}", revision_text(newer.hash), obstacle));
      continue;
    }
    grid.rows.push_back(
        {revision_text(newer.hash), revision_text(older.hash), count_cell(run.value_or(0)),
         obstacle.empty() ? ratio_cell(speedup->value) : Cell("timeout"),
         obstacle.empty() ? interval_text(*speedup) : "", shortened(newer.subject, 40)});
  }
  if (std::ranges::any_of(found.attempts, &operations::Bisection::Attempt::has_timed_out))
    obstacles.items.emplace_back(
        "A commit that passed the timeout is counted as if it took just that long, so it may be "
        "slower still.");
  Blocks blocks;
  for (const std::string& line : findings_of(found))
    blocks.push_back({Paragraph{line, blocks.empty()}});
  blocks.insert(
      blocks.end(),
      {{Paragraph{found.merge_note}, found.merge_note.empty() ? 0 : prose}, {grid}, {obstacles}});
  return {.blocks = std::move(blocks)};
}

}  // namespace decodebench::reports
