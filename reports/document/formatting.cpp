#include "reports/document/formatting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace decodebench::reports {
namespace {

/// Formats `value`, which is `ratio` or an end of its interval. Near 1 it gets a third decimal,
/// since two would hide whether the interval clears a 1% threshold.
std::string ratio_digits(double value, double ratio) {
  if (value >= 1e4) return fmt::format("{:.1e}", value);
  if (value < 0.01) return fmt::format("{:.2g}", value);
  const bool needs_third_decimal = std::abs(ratio - 1) < 0.05 || ratio < 0.1;
  return fmt::format("{:.{}f}", value, needs_third_decimal ? 3 : 2);
}

}  // namespace

std::string stall_note(const Speedup& speedup, bool with_median) {
  if (!speedup.estimate.overruled_median) return "";
  return "some calls stall, so the speedup goes by the total time" +
         (with_median ? "; the median alone would say " +
                            ratio_text(std::exp(*speedup.estimate.overruled_median))
                      : "");
}

bool is_large(double speedup) { return std::max(speedup, 1 / speedup) >= 1.5; }

std::string change_text(double speedup) {
  if (!is_large(speedup)) return format_time_change(stats::improvement_percent(speedup));
  const double factor = std::max(speedup, 1 / speedup);
  return fmt::format("{:.{}f} times as {}", factor,
                     factor < 10    ? 2
                     : factor < 100 ? 1
                                    : 0,
                     speedup > 1 ? "fast" : "slow");
}

std::string ratio_text(double value) { return ratio_digits(value, value) + "x"; }

std::string interval_text(const Speedup& speedup) {
  if (!speedup.interval) return "";
  return fmt::format("[{}, {}]", ratio_digits(speedup.interval->low, speedup.value),
                     ratio_digits(speedup.interval->high, speedup.value));
}

std::string speedup_text(const Speedup& speedup) {
  return ratio_text(speedup.value) + (speedup.interval ? " " + interval_text(speedup) : "");
}

std::string verdict_text(const Speedup& speedup, bool paired) {
  std::string verdict(name_of(speedup.verdict));
  if (paired && !speedup.is_change()) return verdict;
  // A gain's factor stands in the column beside it, but that of a slowdown is hard to read from
  // 0.28x.
  return fmt::format("{} ({})", verdict,
                     speedup.value < 1 ? change_text(speedup.value)
                                       : format_time_change(speedup.improvement_percent()));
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
