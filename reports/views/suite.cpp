// Builds the headline and the terminal's table for a run of suites, whose cases are too many for a
// table each.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

using stats::Verdict;

/// Lists the first few items as "a, b, c and 5 more".
std::string first_few(std::vector<std::string> items) {
  constexpr std::size_t max_listed = 5;
  const std::size_t count = items.size();
  items.resize(std::min(count, max_listed));
  return join(items, ", ") +
         (count > max_listed ? fmt::format(" and {} more", count - max_listed) : "");
}

std::string signed_change(double speedup) {
  return fmt::format("{:+.1f}%", -stats::improvement_percent(speedup));
}

/// One variant's benchmarks, sorted by what became of them.
struct Tally {
  std::vector<std::string> slower, faster, failed, added, removed, skipped;
  std::size_t same = 0;
  std::size_t inconclusive = 0;
  double worst_bound = 1;  // the lowest speedup that an inconclusive benchmark's interval allows
  std::optional<Speedup> largest;
};

Tally tally_of(const Summary& summary, const std::string& variant) {
  Tally tally;
  for (const CaseSummary* item : worst_first(summary)) {
    const ResultSummary* result = item->result_of(variant);
    const ResultSummary* baseline = item->result_of(item->baseline);
    if (result == nullptr || baseline == nullptr || !item->record.is_finished()) continue;
    const std::string name = shortened(item->record.name, 80);
    if (!result->speedup) {
      const bool has_failed =
          is_failure(result->record.status) || is_failure(baseline->record.status);
      (has_failed                  ? tally.failed
       : baseline->record.excluded ? tally.added
       : result->record.excluded   ? tally.removed
                                   : tally.skipped)
          .push_back(name);
      continue;
    }
    const Speedup& speedup = *result->speedup;
    const std::string entry = fmt::format("{} ({})", name, signed_change(speedup.value));
    if (speedup.verdict == Verdict::slower) tally.slower.push_back(entry);
    if (speedup.verdict == Verdict::faster) tally.faster.push_back(entry);
    if (speedup.is_change() && !tally.largest) tally.largest = speedup;
    tally.same += speedup.verdict == Verdict::same ? 1 : 0;
    if (speedup.verdict != Verdict::inconclusive) continue;
    ++tally.inconclusive;
    tally.worst_bound = std::min(tally.worst_bound, speedup.interval ? speedup.interval->low : 0);
  }
  return tally;
}

std::string changes_text(const Tally& tally, const Overall& overall) {
  const std::string all = count_of(overall.compared, "benchmark");
  if (overall.compared == 0) return overall.variant + " has no benchmark that can be compared.";
  if (!tally.largest)
    return fmt::format("No change was found between {} and {} in {}.", overall.baseline,
                       overall.variant, all);
  const bool is_slower = !tally.slower.empty();
  const std::vector<std::string>& first = is_slower ? tally.slower : tally.faster;
  std::string text = fmt::format("{} is {} than {} on {} of {}: {}.", overall.variant,
                                 is_slower ? "slower" : "faster", overall.baseline, first.size(),
                                 all, first_few(first));
  if (is_slower && !tally.faster.empty())
    text += fmt::format(" It is faster on {}: {}.", tally.faster.size(), first_few(tally.faster));
  return text;
}

std::string others_text(const Tally& tally, const Overall& overall) {
  std::vector<std::string> sentences;
  for (const auto& [label, names] : {std::pair{"Failed", &tally.failed},
                                     {"Added", &tally.added},
                                     {"Removed", &tally.removed},
                                     {"Skipped", &tally.skipped}}) {
    if (!names->empty()) sentences.push_back(fmt::format("{}: {}.", label, first_few(*names)));
  }
  if (tally.same > 0)
    sentences.push_back(fmt::format("{} {} the same.", tally.same, tally.same == 1 ? "is" : "are"));
  if (tally.inconclusive > 0) {
    sentences.push_back(fmt::format(
        "{} {} inconclusive{}.", tally.inconclusive, tally.inconclusive == 1 ? "is" : "are",
        tally.worst_bound > 0 && tally.worst_bound < 1
            ? fmt::format(", and could at worst take {}",
                          format_time_change(stats::improvement_percent(tally.worst_bound)))
            : ""));
  }
  if (overall.speedup && overall.compared > 1)
    sentences.push_back(fmt::format("The mean speedup is {} {}.",
                                    ratio_text(overall.speedup->value),
                                    interval_text(*overall.speedup)));
  return join(sentences, " ");
}

}  // namespace

bool is_suite(const Summary& summary) {
  return std::ranges::any_of(summary.cases,
                             [](const CaseSummary& item) { return item.record.is_benchmark(); });
}

std::vector<const CaseSummary*> worst_first(const Summary& summary) {
  // Slowdowns come first, then gains, then the rest, and each kind has its largest change first.
  const auto key = [](const CaseSummary* item) {
    std::pair worst(3, 0.0);
    for (const ResultSummary& result : item->results) {
      if (!result.speedup) continue;
      const Verdict verdict = result.speedup->verdict;
      const double size = std::log(result.speedup->value);
      worst = std::min(worst, verdict == Verdict::faster
                                  ? std::pair(1, -size)
                                  : std::pair(verdict == Verdict::slower ? 0 : 2, size));
    }
    return worst;
  };
  std::vector<const CaseSummary*> cases;
  cases.reserve(summary.cases.size());
  for (const CaseSummary& item : summary.cases) cases.push_back(&item);
  std::ranges::stable_sort(cases, {}, key);
  return cases;
}

Conclusion suite_conclusion(const Overall& overall, const Summary& summary) {
  const Tally tally = tally_of(summary, overall.variant);
  const bool has_failed = !tally.failed.empty();
  return {overall.variant,
          tally.largest,
          has_failed             ? "Failed"
          : overall.compared > 0 ? "No change found"
                                 : "No comparison",
          verdict_class(tally.largest, has_failed),
          changes_text(tally, overall),
          others_text(tally, overall),
          target_text(overall, summary.run),
          overall.target_met.value_or(false)};
}

Blocks suite_tables(const SpeedupTable& speedups) {
  constexpr std::size_t max_unchanged = 20;
  Table table{"llrrrll",
              {"benchmark", "variant", shortened(speedups.baseline, 20),
               shortened(speedups.time_heading, 20), "speedup", "95% interval", "verdict"}};
  SpeedupTable failures = speedups;
  failures.rows.clear();
  std::size_t unchanged = 0;
  for (const SpeedupTable::Row& row : speedups.rows) {
    if (is_failure(row.status)) failures.rows.push_back(row);
    if (is_failure(row.status) || (row.is_baseline && speedups.has_speedups)) continue;
    if (row.speedup && !row.speedup->is_change() && ++unchanged > max_unchanged) continue;
    table.rows.push_back(
        {shortened(row.case_name, 60),
         row.variant == speedups.time_heading || !speedups.has_speedups ? "" : row.variant,
         speedups.has_speedups ? time_cell(row.baseline_time) : Cell(), time_cell(row.time),
         row.ratio(), row.interval(), shortened(row.verdict, 50)});
  }
  Blocks blocks{{table, terminal}};
  if (unchanged > max_unchanged)
    blocks.push_back(
        {Paragraph{fmt::format("{} more showed no change; --format html lists them all.",
                               unchanged - max_unchanged)},
         terminal});
  blocks.push_back({failures, terminal});
  return blocks;
}

}  // namespace decodebench::reports
