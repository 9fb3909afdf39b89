// Speedups and other figures, put into words and into a table's cells.
#pragma once

#include <optional>
#include <string>

#include "core/stats/verdict.hpp"

namespace decodebench::reports {

using stats::Speedup;

/// For an inconclusive verdict: why, and what would settle it. Otherwise empty.
std::string inconclusive_reason(const Speedup& speedup);
/// Empty unless the speedup goes by total times, and not by medians.
std::string stall_note(const Speedup& speedup);
/// The same as a sentence, after a space.
std::string stall_sentence(const Speedup& speedup);
/// "1.54x", with a third decimal near 1.
std::string ratio_text(double value);
/// "[1.46, 1.63]", or nothing.
std::string interval_text(const Speedup& speedup);
/// "faster (35.2% less time)". Without a verdict of change the figure is left out, unless it is all
/// that the data will ever give.
std::string verdict_text(const Speedup& speedup, bool paired);
/// For a metric over the baseline's: "more", "less", "same" or "inconclusive".
std::string metric_verdict(const Speedup& ratio);

struct Cell {
  // NOLINTBEGIN(google-explicit-constructor): a row reads as a list of texts.
  Cell(std::string content, std::optional<double> key = {})
      : text(std::move(content)), sort_key(key) {}
  Cell(const char* content = "") : text(content) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  std::optional<double> sort_key;  ///< for a page to sort by, where the text has a unit
  std::string link;                ///< another page, by a name that we made
};

/// These are empty for what is unknown.
Cell time_cell(const std::optional<Seconds>& time);
Cell bytes_cell(const std::optional<std::int64_t>& bytes);
Cell count_cell(std::int64_t count);
Cell ratio_cell(const std::optional<double>& ratio);

}  // namespace decodebench::reports
