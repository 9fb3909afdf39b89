// The tables and charts that a history's single page and its site share. If `linked` is true, their
// cells and points link to the site's other pages.
#pragma once

#include "core/analysis/history.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

using analysis::History;
using analysis::SeriesHistory;

/// Returns the old level's time divided by the new one's.
inline double speedup_of(const store::Change& change) {
  return 100 / (100 - change.improvement_percent);
}

Cell with_link(Cell cell, const std::string& page_name, bool linked);
Table series_table(std::span<const SeriesHistory> history, bool linked);
Table changes_table(std::span<const SeriesHistory> history, bool linked);
Table points_table(const SeriesHistory& trend, bool linked);
Table runs_table(std::span<const store::RunListing> runs, bool linked);
Chart series_chart(const SeriesHistory& trend, bool plot_speedups, bool linked);
/// Returns the answer with which a history begins: what fails now, what got slower, and then what
/// got faster.
Block history_conclusions(std::span<const SeriesHistory> history);
std::string series_subtitle(const SeriesHistory& trend);

inline constexpr const char* changes_help =
    "Where a case moved to a new level and stayed there. If it has a baseline, the change is "
    "measured "
    "against that.";
inline constexpr const char* series_help = "Oldest on the left. A cross is a failure.";
inline constexpr const char* charts_help =
    "A bar is a run's own interval, a dashed line is a change point, and the green dot is the best "
    "run.";

}  // namespace decodebench::reports
