#include "reports/views/headline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/advice.hpp"
#include "reports/views/phrases.hpp"

namespace decodebench::reports {
namespace {

using stats::Verdict;
using Outcomes = std::vector<const CaseOutcome*>;

template <class Predicate>
Outcomes select(const Matchup& matchup, const Predicate& predicate) {
  Outcomes selected;
  for (const CaseOutcome& outcome : matchup.outcomes) {
    if (predicate(outcome)) selected.push_back(&outcome);
  }
  return selected;
}

/// Returns the outcomes with this verdict, the largest change first.
Outcomes with_verdict(const Matchup& matchup, Verdict verdict) {
  Outcomes selected = select(matchup, [&](const CaseOutcome& outcome) {
    return outcome.speedup && outcome.speedup->verdict == verdict;
  });
  std::ranges::stable_sort(selected, std::greater(), [](const CaseOutcome* outcome) {
    return std::abs(std::log(outcome->speedup.value().value));
  });
  return selected;
}

std::string on_case(const CaseOutcome& outcome) {
  return outcome.name.empty() ? "" : " on " + shortened(outcome.name, 80);
}

std::string all_of(std::size_t count, const std::string& noun) {
  return count == 2 ? "both " + noun + "s" : "all " + count_of(count, noun);
}

/// Lists the first few cases, each with the size of its change if it has a speedup.
std::string listed(const Outcomes& outcomes) {
  std::vector<std::string> entries;
  for (const CaseOutcome* outcome : outcomes) {
    entries.push_back(shortened(outcome->name, 80) +
                      (outcome->speedup ? " (" + change_text(outcome->speedup->value) + ")" : ""));
  }
  return first_few(entries);
}

/// Gives a clause for each way in which the subject failed.
std::string failure_sentence(const Matchup& matchup, const Outcomes& failed) {
  std::map<Status, Outcomes> by_status;
  for (const CaseOutcome* outcome : failed) by_status[outcome->status].push_back(outcome);
  std::vector<std::string> clauses;
  for (const auto& [status, outcomes] : by_status) {
    const std::string all = count_of(matchup.outcomes.size(), matchup.noun);
    clauses.push_back(failure_verb(status) + (outcomes.size() == 1 ? on_case(*outcomes.front())
                                              : outcomes.size() == matchup.outcomes.size()
                                                  ? " on " + all_of(outcomes.size(), matchup.noun)
                                                  : fmt::format(" on {} of {}: {}", outcomes.size(),
                                                                all, listed(outcomes))));
  }
  return matchup.subject + " " + join(clauses, ", and ") + ".";
}

/// Names the cases that got slower, and then those that got faster.
std::string changed_cases_sentence(const Matchup& matchup, const std::string& subject,
                                   std::size_t total) {
  const Outcomes slower = with_verdict(matchup, Verdict::slower);
  const Outcomes faster = with_verdict(matchup, Verdict::faster);
  const Outcomes& first = slower.empty() ? faster : slower;
  std::string text = fmt::format("{} is {} than {} on {} of {}: {}.", subject,
                                 slower.empty() ? "faster" : "slower", matchup.baseline,
                                 first.size(), count_of(total, matchup.noun), listed(first));
  if (!slower.empty() && !faster.empty())
    text += fmt::format(" It is faster on {}: {}.", faster.size(), listed(faster));
  return text;
}

/// Returns the case that looks most changed, among those whose change is large or has no interval
/// to speak against it. Returns null if there is none.
const CaseOutcome* most_suspect(const Matchup& matchup) {
  for (const CaseOutcome* outcome : with_verdict(matchup, Verdict::inconclusive)) {
    const Speedup& speedup = outcome->speedup.value();
    if (is_large(speedup.value) || doubt_about(speedup) == Doubt::few_samples) return outcome;
  }
  return nullptr;
}

/// States the result of the cases that have a speedup, and picks the speedup that the card shows.
std::pair<std::string, std::optional<Speedup>> speed_result(const Matchup& matchup,
                                                            const std::string& subject,
                                                            const Outcomes& compared,
                                                            std::size_t failures) {
  if (compared.size() == 1) {
    const CaseOutcome& only = *compared.front();
    const bool is_alone = matchup.outcomes.size() == 1 && matchup.noun == "case";
    return {verdict_sentence(subject, matchup.baseline, only.speedup.value(),
                             is_alone ? "" : on_case(only)),
            only.speedup};
  }
  const std::optional<Speedup>& mean = matchup.mean;
  if (with_verdict(matchup, Verdict::same).size() == compared.size())
    return {fmt::format("{} is as fast as {} on {}{}.", subject, matchup.baseline,
                        all_of(compared.size(), matchup.noun),
                        compared.size() < matchup.outcomes.size() ? " that were compared" : ""),
            mean};
  Outcomes changed = with_verdict(matchup, Verdict::slower);
  if (changed.empty()) changed = with_verdict(matchup, Verdict::faster);
  const bool mean_leads =
      mean && matchup.cases_in_mean > 1 &&
      (changed.empty() ? !shows_no_change(*mean)
                       : with_verdict(matchup, mean->verdict).size() == compared.size());
  if (mean_leads) {
    const std::string where = fmt::format(", on average over {}{}",
                                          matchup.cases_in_mean < matchup.outcomes.size()
                                              ? fmt::format("{} of ", matchup.cases_in_mean)
                                              : "",
                                          count_of(matchup.outcomes.size(), matchup.noun));
    return {verdict_sentence(subject, matchup.baseline, *mean, where), mean};
  }
  if (const CaseOutcome* suspect = changed.empty() ? most_suspect(matchup) : nullptr)
    return {
        verdict_sentence(subject, matchup.baseline, suspect->speedup.value(), on_case(*suspect)),
        suspect->speedup};
  if (changed.empty())
    return {fmt::format("{} shows no clear change from {} on {}.", subject, matchup.baseline,
                        count_of(compared.size(), matchup.noun)),
            std::nullopt};
  return {changed_cases_sentence(matchup, subject, compared.size() + failures),
          changed.front()->speedup};
}

/// Says what an interval that includes 1 allows, as in "between 2.1% less and 3.4% more time".
std::string range_text(const Speedup& speedup) {
  const stats::Interval improvement = speedup.improvement_interval().value();
  return fmt::format("between {:.1f}% less and {:.1f}% more time", improvement.high,
                     -improvement.low);
}

}  // namespace

Conclusion headline(const Matchup& matchup) {
  const Outcomes failed =
      select(matchup, [](const CaseOutcome& outcome) { return is_failure(outcome.status); });
  const Outcomes compared =
      select(matchup, [](const CaseOutcome& outcome) { return outcome.speedup.has_value(); });
  if (failed.empty() && compared.empty()) {
    return {.figure = "No comparison",
            .css_class = "plain",
            .sentence = fmt::format("{} and {} have no {} on which both were timed.",
                                    matchup.subject, matchup.baseline, matchup.noun)};
  }
  if (failed.empty()) {
    const auto [sentence, speedup] = speed_result(matchup, matchup.subject, compared, 0);
    return {.speedup = speedup,
            .figure = "No clear change",
            .css_class = verdict_class(speedup, false),
            .sentence = sentence};
  }
  const Status status = failed.front()->status;
  const bool is_uniform = std::ranges::all_of(
      failed, [&](const CaseOutcome* outcome) { return outcome->status == status; });
  Conclusion conclusion{.figure = is_uniform ? failure_title(status) : "Failed",
                        .css_class = "failed",
                        .sentence = failure_sentence(matchup, failed)};
  if (failed.size() < matchup.outcomes.size()) {
    conclusion.figure = fmt::format("{} of {} {}", failed.size(), matchup.outcomes.size(),
                                    is_uniform && status == Status::wrong ? "wrong" : "failed");
  }
  if (!compared.empty())
    conclusion.sentence += " " + speed_result(matchup, "It", compared, failed.size()).first;
  return conclusion;
}

bool shows_no_change(const Speedup& speedup) {
  return speedup.verdict == Verdict::same ||
         (speedup.interval && speedup.estimate.replicates >= stats::min_replicates &&
          speedup.interval->low < 1 && speedup.interval->high > 1 && !is_large(speedup.value));
}

std::string verdict_sentence(const std::string& subject, const std::string& baseline,
                             const Speedup& speedup, const std::string& where) {
  const std::string other = baseline + where;
  const std::string change = change_text(speedup.value);
  if (speedup.verdict == Verdict::same)
    return fmt::format("{} is as fast as {}, to within {}%.", subject, other,
                       speedup.criteria.threshold_percent);
  if (speedup.is_change()) {
    return is_large(speedup.value) ? fmt::format("{} is {} as {}.", subject, change, other)
                                   : fmt::format("{} is {} than {}: it takes {}.", subject,
                                                 name_of(speedup.verdict), other, change);
  }
  if (shows_no_change(speedup))
    return fmt::format("{} shows no clear change from {}: it takes {}.", subject, other,
                       range_text(speedup));
  return is_large(speedup.value) ? fmt::format("{} looks {} as {}, but {}.", subject, change, other,
                                               doubt_text(speedup))
                                 : fmt::format("{} seems to take {} than {}, but {}.", subject,
                                               change, other, doubt_text(speedup));
}

std::string failure_verb(Status status) {
  switch (status) {
    case Status::wrong: return "gave a wrong answer";
    case Status::crashed: return "crashed";
    case Status::timeout: return "timed out";
    case Status::out_of_memory: return "ran out of memory";
    default: return "failed";
  }
}

std::string failure_title(Status status) {
  switch (status) {
    case Status::wrong: return "Wrong answer";
    case Status::crashed: return "Crashed";
    case Status::timeout: return "Timed out";
    case Status::out_of_memory: return "Out of memory";
    default: return "Failed";
  }
}

}  // namespace decodebench::reports
