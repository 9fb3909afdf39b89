#include "reports/data/reason.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/views/advice.hpp"

namespace decodebench::reports {
namespace {

using stats::Estimate;
using stats::Speedup;
using stats::Verdict;

std::string why_unpaired_is_inconclusive(const Estimate& estimate, double threshold) {
  if (estimate.replicates == 0) return "a side has only a summary, and no samples for an interval";
  if (estimate.replicates == 1) return "one sample a side gives no interval";
  if (estimate.replicates < stats::min_replicates) {
    return fmt::format("a side has only {} samples; a verdict needs {}", estimate.replicates,
                       stats::min_replicates);
  }
  return fmt::format(
      "the interval, with {:.2g}% for drift, crosses the {}% threshold; one paired run would say "
      "more",
      100 * estimate.drift, threshold);
}

}  // namespace

std::string inconclusive_reason(const Speedup& speedup) {
  if (speedup.verdict != Verdict::inconclusive) return "";
  if (!speedup.criteria.same_machine) return "the runs were made on different machines";
  const Estimate& estimate = speedup.estimate;
  const double threshold = speedup.criteria.threshold_percent;
  if (estimate.drift > 0) return why_unpaired_is_inconclusive(estimate, threshold);
  if (estimate.replicates < stats::min_replicates) {
    return fmt::format("only {}; a verdict needs {}, so raise iterations or replicates",
                       count_of(static_cast<std::size_t>(estimate.replicates), "replicate"),
                       stats::min_replicates);
  }
  if (doubt_about(speedup) == Doubt::busy_machine) {
    return fmt::format(
        "the machine was busy, and waiting for a core could explain {:.2g}%; race when it is "
        "quiet, or judge the CPU time with --metric cpu",
        100 * estimate.core_wait);
  }
  if (const auto needed = stats::replicates_for_verdict(speedup)) {
    return fmt::format(
        "the interval crosses the {}% threshold; about {} replicates, not {}, should "
        "settle it (raise time_budget, or both replicates and iterations)",
        threshold, *needed, estimate.replicates);
  }
  return fmt::format("the change is too near the {}% threshold to call; change threshold_percent",
                     threshold);
}

}  // namespace decodebench::reports
