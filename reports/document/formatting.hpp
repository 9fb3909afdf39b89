// Formats speedups, times and sizes as text and as table cells.
#pragma once

#include <optional>
#include <string>

#include "core/stats/verdict.hpp"

namespace decodebench::reports {

using stats::Speedup;

/// Explains that some calls stalled, so that the speedup compares total times instead of medians.
/// Empty for an ordinary speedup.
std::string stall_note(const Speedup& speedup, bool with_median = true);
/// Whether a change reads better as a factor than as a percentage.
bool is_large(double speedup);
/// Gives the size of a change, as "3.57 times as slow" if it is large, or else "8.0% more time".
std::string change_text(double speedup);
/// Formats a ratio as "1.54x", with a third decimal near 1.
std::string ratio_text(double value);
/// Formats the interval as "[1.46, 1.63]". Empty if the speedup has no interval.
std::string interval_text(const Speedup& speedup);
/// Formats a speedup with its interval, as "1.54x [1.46, 1.63]".
std::string speedup_text(const Speedup& speedup);
/// Formats a verdict as "faster (35.2% less time)". A paired result gets the percentage only if it
/// is faster or slower. An unpaired one always does, since its data may never give a verdict.
std::string verdict_text(const Speedup& speedup, bool paired);
/// Gives the verdict on a metric's ratio to the baseline: "more", "less", "same" or "inconclusive".
std::string metric_verdict(const Speedup& ratio);

struct Cell {
  // NOLINTBEGIN(google-explicit-constructor): a row reads as a list of texts.
  Cell(std::string content, std::optional<double> key = {})
      : text(std::move(content)), sort_key(key) {}
  Cell(const char* content = "") : text(content) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  std::optional<double> sort_key;  ///< lets HTML sort text that has a unit
  /// The file name of another page. It must be one that we generated, never a user's text.
  std::string link;
};

/// These return an empty cell for an unknown value.
Cell time_cell(const std::optional<Seconds>& time);
Cell bytes_cell(const std::optional<std::int64_t>& bytes);
Cell count_cell(std::int64_t count);
Cell ratio_cell(const std::optional<double>& ratio);

}  // namespace decodebench::reports
