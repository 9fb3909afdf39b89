// Builds what is special to a run of suites, which has too many cases to show each in full.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {

using stats::Verdict;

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

std::string other_benchmarks_text(const Summary& summary, const std::string& variant) {
  std::map<std::string, std::vector<std::string>> uncompared;
  std::size_t same = 0;
  std::size_t inconclusive = 0;
  double worst_bound = 1;  // the lowest speedup that an inconclusive benchmark's interval allows
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(variant);
    const ResultSummary* baseline = item.result_of(item.baseline);
    if (result == nullptr || baseline == nullptr || !item.record.is_finished() ||
        is_failure(result->record.status) || is_failure(baseline->record.status))
      continue;
    if (!result->speedup) {
      uncompared[baseline->record.excluded ? "Added"
                 : result->record.excluded ? "Removed"
                                           : "Skipped"]
          .push_back(shortened(item.record.name, 80));
      continue;
    }
    const Speedup& speedup = *result->speedup;
    same += speedup.verdict == Verdict::same ? 1 : 0;
    if (speedup.verdict != Verdict::inconclusive) continue;
    ++inconclusive;
    worst_bound = std::min(worst_bound, speedup.interval ? speedup.interval->low : 0);
  }
  std::vector<std::string> sentences;
  sentences.reserve(uncompared.size() + 2);
  for (const auto& [label, names] : uncompared)
    sentences.push_back(fmt::format("{}: {}.", label, first_few(names)));
  if (same > 0) sentences.push_back(fmt::format("{} {} the same.", same, same == 1 ? "is" : "are"));
  if (inconclusive > 0) {
    sentences.push_back(
        fmt::format("{} {} inconclusive{}.", inconclusive, inconclusive == 1 ? "is" : "are",
                    worst_bound > 0 && worst_bound < 1
                        ? ", and could at worst take " +
                              format_time_change(stats::improvement_percent(worst_bound))
                        : ""));
  }
  return join(sentences, " ");
}

Blocks suite_table(const SpeedupTable& speedups) {
  constexpr std::size_t max_unchanged = 10;
  Table table{"llrrrll",
              {"benchmark", "variant", shortened(speedups.baseline, 20),
               shortened(speedups.time_heading, 20), "speedup", "95% interval", "verdict"}};
  Table rest = table;
  std::size_t unchanged = 0;
  for (const SpeedupTable::Row& row : speedups.rows) {
    if (row.is_baseline && speedups.has_speedups) continue;
    const bool is_left_out =
        row.speedup && !row.speedup->is_change() && ++unchanged > max_unchanged;
    (is_left_out ? rest : table)
        .rows.push_back(
            {shortened(row.case_name, 60),
             row.variant == speedups.time_heading || !speedups.has_speedups ? "" : row.variant,
             speedups.has_speedups ? time_cell(row.baseline_time) : Cell(), time_cell(row.time),
             row.ratio(), row.interval(),
             is_failure(row.status) ? row.output : shortened(row.verdict, 50)});
  }
  return {{table, terminal},
          {Paragraph{fmt::format("{} more showed no clear change.", rest.rows.size())},
           rest.rows.empty() ? nowhere : terminal},
          {rest, terminal_details}};
}

}  // namespace decodebench::reports
