#include "core/analysis/gates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

using Conclusion = GateResult::Conclusion;
using stats::Verdict;

/// Returns why two runs cannot pass any gate, or an empty string if they can.
std::string why_incomparable(const Comparison& comparison) {
  if (!comparison.machine_differences.empty()) {
    return "the runs were made on different machines; " +
           join(comparison.machine_differences, "; ");
  }
  for (const RunRecord* run : {&comparison.a, &comparison.b}) {
    if (!run->is_complete()) return fmt::format("run {} is not whole", run->id);
  }
  return "";
}

/// Returns whether B looks slower but has too few replicates for a verdict. Passing it would make a
/// gate that can never fail, and failing it would claim too much.
bool looks_slower_without_proof(const ResultPair& pairing) {
  return pairing.speedup && pairing.speedup->estimate.replicates < stats::min_replicates &&
         -pairing.speedup->improvement_percent() >
             pairing.threshold_percent + pairing.drift_percent;
}

/// Returns whether any variant besides the baseline was compared, since a baseline proves nothing.
bool compares_any_variant(const Comparison& comparison) {
  return std::ranges::any_of(comparison.pairings, [](const ResultPair& pairing) {
    return pairing.speedup && !pairing.is_baseline;
  });
}

bool meets_target(const ResultPair& pairing, const Target& target) {
  return pairing.speedup && pairing.speedup->verdict != stats::Verdict::inconclusive &&
         pairing.speedup->improvement_interval().value().low >= target.low_percent;
}

/// Collects failures, and ignores those whose gate is not enabled.
class GateChecker {
 public:
  GateChecker(const std::set<std::string>& enabled, double memory_percent)
      : enabled_(enabled), memory_percent_(memory_percent) {}

  void fail(const std::string& gate, const std::string& reason) {
    if (!enabled_.contains(gate)) return;
    result.reasons.push_back(fmt::format("--fail-on {}: {}", gate, reason));
    result.conclusion = Conclusion::gate_failed;
  }

  void check_regression(const std::string& subject, const std::optional<stats::Speedup>& speedup) {
    if (speedup && speedup->verdict == Verdict::slower) fail("regression", subject);
  }

  void check_memory(const std::string& subject, std::optional<std::int64_t> before,
                    std::optional<std::int64_t> after) {
    if (!before || !after) return;
    saw_memory_ = true;
    // A small process's peak moves by this much with the layout of its libraries.
    constexpr std::int64_t noise_bytes = 2 << 20;
    const std::int64_t growth = *after - *before;
    if (growth > noise_bytes &&
        static_cast<double>(growth) > memory_percent_ / 100 * static_cast<double>(*before)) {
      fail("memory", fmt::format("{} peaks at {}, against {}", subject, format_bytes(*after),
                                 format_bytes(*before)));
    }
  }

  void require_memory() {
    if (!saw_memory_) fail("memory", "no peak memory is known on both sides");
  }

  GateResult result;

 private:
  const std::set<std::string>& enabled_;
  double memory_percent_;
  bool saw_memory_ = false;
};

void check_case(GateChecker& checker, const CaseSummary& item) {
  if (item.record.stopped_by == Stop::skipped) return;
  const ResultSummary* baseline = item.result_of(item.baseline);
  for (const ResultSummary& result : item.results) {
    const ResultRecord& record = result.record;
    const std::string subject = record.variant + " on " + item.record.name;
    if (record.status == Status::skipped && !record.excluded)
      checker.fail("declined", subject + " was declined: " + record.message);
    if (!result.speedup) continue;
    checker.check_regression(record.variant + " is slower on " + item.record.name, result.speedup);
    if (result.speedup->verdict == Verdict::inconclusive)
      checker.fail("inconclusive", subject + " has no verdict");
    if (result.coarser) checker.fail("coarser", subject + " is coarser than " + item.baseline);
    checker.check_memory(subject, baseline->record.peak_bytes, record.peak_bytes);
  }
}

}  // namespace

Gates::Gates(const std::vector<std::string>& names, bool has_target) {
  const std::vector<std::string> known{"regression", "target",   "memory",
                                       "coarser",    "declined", "inconclusive"};
  for (const std::string& list : names) {
    for (std::string gate : list.empty() ? std::vector{list} : split(list, ',')) {
      if (gate.starts_with("memory=")) {
        std::erase(gate, '%');
        memory_percent_ = parse_real(gate.substr(gate.find('=') + 1)).value_or(-1);
        if (memory_percent_ < 0)
          throw InputError("--fail-on " + list + ": give a percentage, as in memory=25");
        gate = "memory";
      }
      if (std::ranges::count(known, gate) == 0)
        throw InputError(fmt::format("--fail-on {}: choose from {}", gate, join(known, ", ")));
      enabled_.insert(gate);
    }
  }
  if (enabled_.contains("target") && !has_target) {
    throw InputError(
        "--fail-on target: the campaign has none; add 'target: {improvement_percent: 25}' to its "
        "file. A race without a campaign file has no target, so use --fail-on regression there");
  }
}

GateResult Gates::judge(const Summary& summary) const {
  if (summary.run.state == RunState::interrupted) return {Conclusion::interrupted};
  GateChecker checker(enabled_, memory_percent_);
  for (const CaseSummary& item : summary.cases) check_case(checker, item);
  checker.require_memory();
  for (const MachineGroup& group : summary.machines) {
    for (const Overall& overall : group.overall) {
      if (overall.slower == 0)
        checker.check_regression(overall.variant + " is slower on " + group.kind, overall.speedup);
    }
  }
  for (const Overall& overall : summary.overall) {
    if (overall.slower == 0)
      checker.check_regression(overall.variant + " is slower over all the cases", overall.speedup);
    for (const char* gate : {"regression", "coarser", "inconclusive"}) {
      if (overall.compared == 0) checker.fail(gate, overall.variant + " was compared on no case");
    }
    if (!overall.target_met.value_or(false)) {
      checker.fail("target",
                   fmt::format("{} did not meet it: {}", overall.variant, overall.target_reason));
    }
  }
  if (summary.has_failure()) checker.result.conclusion = Conclusion::variant_failed;
  return checker.result;
}

GateResult Gates::judge(const Comparison& comparison) const {
  if (!any()) return {};
  GateChecker checker(enabled_, memory_percent_);
  const bool regression = enabled_.contains("regression");
  const std::string reported_gate = regression ? "regression" : *enabled_.begin();
  const std::string obstacle = why_incomparable(comparison);
  const bool has_gated_decline =
      enabled_.contains("declined") && !comparison.newly_declined.empty();
  if (!obstacle.empty()) {
    checker.fail(reported_gate, obstacle);
  } else if (!compares_any_variant(comparison) && !comparison.b_has_failure && !has_gated_decline) {
    checker.fail(reported_gate, "the runs have nothing that can be compared, baselines apart");
    return {Conclusion::undecided, checker.result.reasons};
  }
  std::string undecided_reason;
  for (const ResultPair& pairing : comparison.pairings) {
    const std::string subject = pairing.variant + " on " + pairing.case_name;
    if (regression && undecided_reason.empty() && looks_slower_without_proof(pairing)) {
      undecided_reason =
          fmt::format("{} takes {}, but the runs have too few samples for a verdict", subject,
                      format_time_change(pairing.speedup->improvement_percent()));
    }
    checker.check_regression(subject + " is slower", pairing.speedup);
    if (pairing.speedup && pairing.speedup->verdict == Verdict::inconclusive)
      checker.fail("inconclusive", subject + " has no verdict");
    if (pairing.coarser) checker.fail("coarser", subject + " is coarser than it was");
    checker.check_memory(subject, pairing.a.peak_bytes, pairing.b.peak_bytes);
    if (comparison.b.target && obstacle.empty() && !pairing.is_baseline &&
        !meets_target(pairing, *comparison.b.target)) {
      checker.fail("target",
                   fmt::format("{} is not shown to take {}% less time than in run {}", subject,
                               comparison.b.target->low_percent, comparison.a.id));
    }
  }
  checker.require_memory();
  for (const std::string& subject : comparison.newly_declined)
    checker.fail("declined", subject + " is now declined");
  for (const Comparison::Overall& overall : comparison.overall) {
    if (overall.slower == 0)
      checker.check_regression(overall.variant + " is slower over all the cases", overall.speedup);
  }
  if (obstacle.empty() && !undecided_reason.empty()) {
    checker.fail("regression", undecided_reason);
    checker.result.conclusion = Conclusion::undecided;
  } else if (comparison.b_has_failure) {
    checker.result.reasons.push_back(fmt::format("A variant failed in run {}.", comparison.b.id));
    checker.result.conclusion = Conclusion::variant_failed;
  }
  return checker.result;
}

}  // namespace decodebench::analysis
