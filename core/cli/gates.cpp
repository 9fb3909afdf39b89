#include "core/cli/gates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::cli {
namespace {

using reports::Pairing;

/// Keeps the exit code, as gates fail.
struct Tally {
  void fail(const char* gate, const std::string& why) {
    announce(fmt::format("--fail-on {}: {}", gate, why));
    code = ExitCode::gate_failed;
  }

  ExitCode code = ExitCode::done;
};

/// What keeps two runs from passing any gate; empty if nothing does.
std::string unfit(const reports::Comparison& comparison) {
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
bool compares_a_subject(const reports::Comparison& comparison) {
  return std::ranges::any_of(comparison.pairings, [](const Pairing& pairing) {
    return pairing.speedup && !pairing.is_baseline;
  });
}

bool reaches(const Pairing& pairing, const Target& target) {
  return pairing.speedup && pairing.speedup->verdict != stats::Verdict::inconclusive &&
         pairing.speedup->improvement_interval().value().low >= target.low_percent;
}

}  // namespace

Gates::Gates(const Invocation& invocation, bool has_target) {
  for (const std::string& gate : invocation.values("fail-on")) {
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

ExitCode Gates::judge(const reports::Summary& summary) const {
  if (summary.run.state == RunState::interrupted) return ExitCode::interrupted;
  Tally tally;
  for (const reports::CaseSummary& item : summary.cases) {
    for (const reports::ResultSummary& result : item.results) {
      if (!regression || !result.speedup || result.speedup->verdict != stats::Verdict::slower)
        continue;
      tally.fail("regression",
                 fmt::format("{} is slower on {}", result.record.variant, item.record.name));
    }
  }
  for (const reports::Overall& overall : summary.overall) {
    if (regression && overall.compared == 0)
      tally.fail("regression", overall.variant + " was compared on no case");
    if (target && !overall.target_met.value_or(false)) {
      tally.fail("target",
                 fmt::format("{} did not meet it: {}", overall.variant, overall.target_reason));
    }
  }
  return summary.has_failure() ? ExitCode::variant_failed : tally.code;
}

ExitCode Gates::judge(const reports::Comparison& comparison) const {
  if (!any()) return ExitCode::done;
  Tally tally;
  const char* either = regression ? "regression" : "target";
  const std::string obstacle = unfit(comparison);
  if (!obstacle.empty()) {
    tally.fail(either, obstacle);
  } else if (!compares_a_subject(comparison) && !comparison.b_has_failure) {
    throw InputError(fmt::format(
        "--fail-on {}: the runs have nothing that can be compared, baselines apart", either));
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
  if (obstacle.empty() && !doubt.empty()) throw InputError("--fail-on regression: " + doubt);
  if (!comparison.b_has_failure) return tally.code;
  announce(fmt::format("A variant failed in run {}.", comparison.b.id));
  return ExitCode::variant_failed;
}

}  // namespace decodebench::cli
