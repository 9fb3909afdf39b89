#include "reports/views/conclusions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/headline.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

bool has_problems(const Summary& summary) {
  return !summary.cases.empty() && summary.cases.front().record.workload == modules_workload;
}

/// Whether a variant's error is only the baseline's, as when the baseline's output keeps changing.
bool shares_baselines_error(const ResultSummary& result, const CaseSummary& item) {
  const ResultSummary* baseline = item.result_of(item.baseline);
  return baseline != nullptr && baseline != &result && result.record.status == Status::error &&
         baseline->record.status == Status::error &&
         baseline->record.message == result.record.message;
}

Matchup matchup_of(const Summary& summary, std::span<const CaseSummary> cases,
                   const std::string& variant, const std::string& baseline) {
  Matchup matchup{quoted_name(variant), quoted_name(baseline)};
  if (is_suite(summary)) matchup.noun = "benchmark";
  if (has_problems(summary) && cases.size() > 1) matchup.noun = "problem";
  for (const CaseSummary& item : cases) {
    const ResultSummary* result = item.result_of(variant);
    if (result == nullptr || item.record.stopped_by == Stop::skipped) continue;
    matchup.outcomes.push_back(
        {telling_name(item),
         shares_baselines_error(*result, item) ? Status::skipped : result->record.status,
         result->speedup});
  }
  return matchup;
}

Matchup matchup_of(const Summary& summary, std::span<const CaseSummary> cases,
                   const Overall& overall) {
  Matchup matchup = matchup_of(summary, cases, overall.variant, overall.baseline);
  // A mean that the summed times contradict must not lead.
  if (!overall.conflicting_total) matchup.mean = overall.speedup;
  matchup.cases_in_mean = overall.compared;
  return matchup;
}

bool has_failed(const Matchup& matchup) {
  return std::ranges::any_of(matchup.outcomes, is_failure, &CaseOutcome::status);
}

/// Appends a sentence, unless it is empty.
void append(std::string& text, const std::string& sentence) {
  if (!sentence.empty()) text += (text.empty() ? "" : " ") + sentence;
}

/// Leads with the share of a folder's kernels that are right and faster, as KernelBench counts.
void lead_with_share(Conclusion& conclusion, const Overall& overall, const Matchup& matchup) {
  const std::size_t raced = overall.cases - overall.declined;
  conclusion.detail = overall.compared + overall.failures > 0 ? conclusion.sentence : "";
  conclusion.sentence =
      fmt::format("{} is right on {} of {}, and right and faster than {} on {} ({:.0f}%).",
                  matchup.subject, overall.right, count_of(raced, "problem"), matchup.baseline,
                  overall.faster, 100 * overall.share_faster().value());
  if (overall.declined > 0)
    append(conclusion.sentence,
           fmt::format("{} could not be raced.", count_of(overall.declined, "other problem")));
  conclusion.speedup.reset();
  conclusion.figure = fmt::format("{} of {} right", overall.right, raced);
  if (overall.failures == 0) conclusion.css_class = "plain";
}

std::string second_baseline_text(const Overall& overall, const Summary& summary) {
  const CaseSummary& first = summary.cases.front();
  if (first.second_baseline.empty() || first.second_baseline == overall.variant) return "";
  const std::string second = quoted_name(first.second_baseline);
  if (overall.cases > 1)
    return fmt::format("It is faster than {} on {} of {}.", second, overall.faster_than_second,
                       overall.cases);
  const ResultSummary* result = first.result_of(overall.variant);
  return result->second_speedup ? verdict_sentence("It", second, *result->second_speedup) : "";
}

std::string coarser_text(const Overall& overall) {
  if (overall.coarser == 0) return "";
  return fmt::format("Its output is coarser (less exact) than the baseline's{}.",
                     overall.cases > 1 ? " on " + count_of(overall.coarser, "case") : "");
}

std::string conflict_text(const Overall& overall) {
  if (!overall.conflicting_total || !overall.speedup) return "";
  return fmt::format("The mean speedup is {}, but the cases together take {}.",
                     ratio_text(overall.speedup->value),
                     format_time_change(stats::improvement_percent(*overall.conflicting_total)));
}

std::string weighted_text(const Overall& overall, const Summary& summary) {
  if (!summary.is_weighted() || !overall.speedup) return "";
  return fmt::format("Weighted total: {}, against {}.", format_time(overall.weighted_time),
                     format_time(overall.baseline_weighted_time));
}

/// Rewords the commonest reason for a missed target, whose wording the JSON keeps as it is.
std::string in_plain_words(const std::string& reason) {
  constexpr std::string_view phrase = "the interval starts at ";
  const std::size_t start = reason.rfind(phrase);
  if (start == std::string::npos || !reason.ends_with('%')) return reason;
  const std::optional<double> percent =
      parse_real(replaced(reason.substr(start + phrase.size()), "%", ""));
  if (!percent) return reason;
  return fmt::format("{}it may take {}{}", reason.substr(0, start), *percent >= 0 ? "only " : "",
                     format_time_change(*percent));
}

std::string target_text(const Overall& overall, const RunRecord& run) {
  if (!run.target) return "";
  const std::optional<double>& high = run.target->high_percent;
  // After a failure, the headline has given the reason.
  return fmt::format("Target of {}{}% less time: {}.", run.target->low_percent,
                     high ? fmt::format(" to {}", *high) : "",
                     overall.target_met.value_or(false) ? "met"
                     : overall.failures > 0
                         ? "not met"
                         : "not met, because " + in_plain_words(overall.target_reason));
}

/// Gives the lowest PSNR of the variant's pictures, as in "120.0 dB". Empty if it has no pictures.
std::string worst_psnr_text(const Summary& summary, const std::string& variant) {
  std::optional<double> worst;
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(variant);
    if (result == nullptr || !result->record.thumbnails) continue;
    if (const auto psnr = result->record.accuracy.value_or(Accuracy{}).psnr_db)
      worst = std::min(*psnr, worst.value_or(*psnr));
  }
  return worst && std::isfinite(*worst) ? fmt::format("{:.1f} dB", *worst) : "";
}

Conclusion variant_conclusion(const Overall& overall, const Summary& summary) {
  const Matchup matchup = matchup_of(summary, summary.cases, overall);
  Conclusion conclusion = headline(matchup);
  if (has_problems(summary) && overall.cases > 1 && overall.share_faster())
    lead_with_share(conclusion, overall, matchup);
  append(conclusion.sentence, second_baseline_text(overall, summary));
  append(conclusion.sentence, coarser_text(overall));
  if (is_suite(summary)) append(conclusion.detail, other_benchmarks_text(summary, overall.variant));
  append(conclusion.detail, conflict_text(overall));
  append(conclusion.detail, weighted_text(overall, summary));
  conclusion.variant = overall.variant;
  conclusion.target = target_text(overall, summary.run);
  conclusion.target_met = overall.target_met.value_or(false);
  conclusion.quality = worst_psnr_text(summary, overall.variant);
  return conclusion;
}

/// States the time of a variant that is compared with nothing.
Conclusion time_conclusion(const Total& total, const Summary& summary) {
  const Matchup matchup = matchup_of(summary, summary.cases, total.variant, "");
  if (has_failed(matchup)) return headline(matchup);
  if (total.timed == 0)
    return {.figure = "No time",
            .css_class = "plain",
            .sentence = matchup.subject + " was timed on no " + matchup.noun + "."};
  const std::string time = format_time(total.weighted_time);
  if (!summary.run.is_measured() && total.cases > 1) {
    return {.figure = time,
            .css_class = "plain",
            .sentence = fmt::format("{} of {} were timed, and take {} in all. Nothing is compared; "
                                    "to compare, import two files, or name a --baseline.",
                                    total.timed, count_of(total.cases, "case"), time)};
  }
  const std::string sum = fmt::format(
      ", summed over {}{}", total.timed < total.cases ? fmt::format("{} of ", total.timed) : "",
      count_of(total.cases, matchup.noun));
  return {.figure = time,
          .css_class = "plain",
          .sentence = fmt::format("{} takes {}{}. There is no other variant to compare it with.",
                                  matchup.subject, time, total.cases > 1 ? sum : "")};
}

}  // namespace

std::vector<Conclusion> conclusions_of(const Summary& summary) {
  const bool compares = std::ranges::any_of(
      summary.overall, [](const Overall& overall) { return overall.compared > 0; });
  if (!summary.run.tunings().empty() && !compares) return tuning_conclusions(summary);
  std::vector<Conclusion> conclusions;
  if (summary.overall.empty()) {
    for (const Total& total : summary.totals)
      conclusions.push_back(time_conclusion(total, summary));
    return conclusions;
  }
  const std::string& baseline = summary.totals.front().variant;
  Matchup own = matchup_of(summary, summary.cases, baseline, "");
  own.subject = "The baseline, " + own.subject + ",";
  const bool baseline_failed = has_failed(own) && baseline != summary.overall.front().variant;
  if (baseline_failed) {
    Conclusion& conclusion = conclusions.emplace_back(headline(own));
    conclusion.variant = baseline;
    append(conclusion.sentence, compares ? "Nothing could be compared with it there."
                                         : "Nothing could be compared with it.");
    // The first function gives the right answers, so it can only disagree with itself.
    if (summary.cases.front().record.workload == "functions" &&
        own.outcomes.front().status == Status::wrong)
      append(conclusion.sentence, "If it draws random numbers, seed them inside the function.");
  }
  for (const Overall& overall : summary.overall) {
    const bool has_news = overall.compared > 0 || summary.run.target ||
                          has_failed(matchup_of(summary, summary.cases, overall));
    if (has_news || !baseline_failed) conclusions.push_back(variant_conclusion(overall, summary));
  }
  return conclusions;
}

std::vector<std::string> conclusions_by_machine(const Summary& summary) {
  if (summary.machines.empty()) return {};
  std::vector<std::string> lines{
      fmt::format("The cases ran on {} unlike kinds of machine, and are grouped by kind. Each "
                  "speedup is one machine's, but times cannot be compared between kinds.",
                  summary.machines.size())};
  for (const analysis::MachineGroup& group : summary.machines) {
    const auto cases = std::span(summary.cases).subspan(group.first, group.count);
    std::string line = fmt::format("{}: {}, from {}.", machine_group_title(group),
                                   count_of(group.count, "case"), cases.front().record.name);
    for (const Overall& overall : group.overall)
      append(line, headline(matchup_of(summary, cases, overall)).sentence);
    lines.push_back(line);
  }
  return lines;
}

}  // namespace decodebench::reports
