#include "core/analysis/gates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

using Outcome = GateResult::Outcome;

/// What keeps two runs from passing any gate; empty if nothing does.
std::string unfit(const Comparison& comparison) {
  if (!comparison.machine_differences.empty()) {
    return "the runs were made on different machines; " +
           join(comparison.machine_differences, "; ");
  }
  for (const RunRecord* run : {&comparison.a, &comparison.b}) {
    if (!run->is_complete()) return fmt::format("run {} is not whole", run->id);
  }
  return "";
}

/// Passing such a pair would make a gate that can never fail, and failing it would claim too much.
bool looks_slower_without_proof(const Pairing& pairing) {
  return pairing.speedup && pairing.speedup->estimate.replicates < stats::fewest_replicates &&
         -pairing.speedup->improvement_percent() >
             pairing.threshold_percent + pairing.drift_percent;
}

/// A baseline alone says nothing of the variants that it is there for.
bool compares_a_subject(const Comparison& comparison) {
  return std::ranges::any_of(comparison.pairings, [](const Pairing& pairing) {
    return pairing.speedup && !pairing.is_baseline;
  });
}

bool reaches(const Pairing& pairing, const Target& target) {
  return pairing.speedup && pairing.speedup->verdict != stats::Verdict::inconclusive &&
         pairing.speedup->improvement_interval().value().low >= target.low_percent;
}

}  // namespace

void GateResult::fail(const char* gate, const std::string& why) {
  reasons.push_back(fmt::format("--fail-on {}: {}", gate, why));
  outcome = Outcome::gate_failed;
}

Gates::Gates(const std::vector<std::string>& names, bool has_target) {
  for (const std::string& gate : names) {
    if (gate != "regression" && gate != "target") {
      throw InputError(fmt::format("--fail-on {}: choose regression or target", gate));
    }
    (gate == "target" ? target : regression) = true;
  }
  if (target && !has_target) {
    throw InputError(
        "--fail-on target: the campaign has none; add 'target: {improvement_percent: 25}'");
  }
}

GateResult Gates::judge(const Summary& summary) const {
  if (summary.run.state == RunState::interrupted) return {Outcome::interrupted};
  GateResult tally;
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      if (!regression || !result.speedup || result.speedup->verdict != stats::Verdict::slower)
        continue;
      tally.fail("regression",
                 fmt::format("{} is slower on {}", result.record.variant, item.record.name));
    }
  }
  for (const Overall& overall : summary.overall) {
    if (regression && overall.compared == 0)
      tally.fail("regression", overall.variant + " was compared on no case");
    if (target && !overall.target_met.value_or(false)) {
      tally.fail("target",
                 fmt::format("{} did not meet it: {}", overall.variant, overall.target_reason));
    }
  }
  if (summary.has_failure()) tally.outcome = Outcome::variant_failed;
  return tally;
}

GateResult Gates::judge(const Comparison& comparison) const {
  if (!any()) return {};
  GateResult tally;
  const char* either = regression ? "regression" : "target";
  const std::string obstacle = unfit(comparison);
  if (!obstacle.empty()) {
    tally.fail(either, obstacle);
  } else if (!compares_a_subject(comparison) && !comparison.b_has_failure) {
    tally.fail(either, "the runs have nothing that can be compared, baselines apart");
    return {Outcome::undecided, tally.reasons};
  }
  std::string doubt;
  for (const Pairing& pairing : comparison.pairings) {
    const std::string subject = pairing.variant + " on " + pairing.case_name;
    if (regression && doubt.empty() && looks_slower_without_proof(pairing)) {
      doubt = fmt::format("{} takes {}, but the runs have too few samples for a verdict", subject,
                          change_text(pairing.speedup->improvement_percent()));
    }
    if (regression && pairing.speedup && pairing.speedup->verdict == stats::Verdict::slower) {
      tally.fail("regression", subject + " is slower");
    }
    if (target && obstacle.empty() && !pairing.is_baseline &&
        !reaches(pairing, *comparison.b.target)) {
      tally.fail("target", fmt::format("{} is not shown to take {}% less time than in run {}",
                                       subject, comparison.b.target->low_percent, comparison.a.id));
    }
  }
  if (obstacle.empty() && !doubt.empty()) {
    tally.fail("regression", doubt);
    tally.outcome = Outcome::undecided;
  } else if (comparison.b_has_failure) {
    tally.reasons.push_back(fmt::format("A variant failed in run {}.", comparison.b.id));
    tally.outcome = Outcome::variant_failed;
  }
  return tally;
}

}  // namespace decodebench::analysis
