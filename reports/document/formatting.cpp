#include "reports/document/formatting.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.hpp"

namespace decodebench::reports {
namespace {

using stats::Estimate;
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

/// Formats `value`, which is `ratio` or an end of its interval. Near 1 it gets a third decimal,
/// since two would hide whether the interval clears a 1% threshold.
std::string ratio_digits(double value, double ratio) {
  if (value >= 1e4) return fmt::format("{:.1e}", value);
  if (value < 0.01) return fmt::format("{:.2g}", value);
  const bool needs_third_decimal = std::abs(ratio - 1) < 0.05 || ratio < 0.1;
  return fmt::format("{:.{}f}", value, needs_third_decimal ? 3 : 2);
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
  if (estimate.core_wait > 2 * estimate.standard_error &&
      100 * estimate.core_wait > threshold / 2) {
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

std::string stall_note(const Speedup& speedup) {
  if (!speedup.estimate.overruled_median) return "";
  return fmt::format(
      "this goes by the total time, since some calls stall; the median alone would say {}",
      ratio_text(std::exp(*speedup.estimate.overruled_median)));
}

std::string stall_sentence(const Speedup& speedup) {
  const std::string text = stall_note(speedup);
  return text.empty() ? "" : " T" + text.substr(1) + ".";
}

std::string ratio_text(double value) { return ratio_digits(value, value) + "x"; }

std::string interval_text(const Speedup& speedup) {
  if (!speedup.interval) return "";
  return fmt::format("[{}, {}]", ratio_digits(speedup.interval->low, speedup.value),
                     ratio_digits(speedup.interval->high, speedup.value));
}

std::string verdict_text(const Speedup& speedup, bool paired) {
  std::string verdict(name_of(speedup.verdict));
  if (paired && !speedup.is_change()) return verdict;
  return verdict + " (" + format_time_change(speedup.improvement_percent()) + ")";
}

std::string metric_verdict(const Speedup& ratio) {
  if (!ratio.is_change()) return std::string(name_of(ratio.verdict));
  return ratio.value > 1 ? "more" : "less";
}

Cell time_cell(const std::optional<Seconds>& time) {
  return time ? Cell(format_time(*time), time->count()) : "";
}

Cell bytes_cell(const std::optional<std::int64_t>& bytes) {
  return bytes ? Cell(format_bytes(*bytes), static_cast<double>(*bytes)) : "";
}

Cell count_cell(std::int64_t count) { return {std::to_string(count), static_cast<double>(count)}; }

Cell ratio_cell(const std::optional<double>& ratio) {
  return ratio ? Cell(ratio_text(*ratio), ratio) : "";
}

}  // namespace decodebench::reports
