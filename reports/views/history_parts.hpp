// The tables and charts that a history's single page and its site share. If `linked` is true, their
// cells and points link to the site's other pages.
#pragma once

#include "core/analysis/history.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

using analysis::History;
using analysis::SeriesHistory;

Cell with_link(Cell cell, const std::string& page_name, bool linked);
Table series_table(std::span<const SeriesHistory> history, bool linked);
Table changes_table(std::span<const SeriesHistory> history, bool linked);
Table points_table(const SeriesHistory& trend, bool linked);
Table runs_table(std::span<const store::RunListing> runs, bool linked);
Chart series_chart(const SeriesHistory& trend, bool plot_speedups, bool linked);
Conclusion history_conclusion(std::span<const SeriesHistory> history);
std::string series_subtitle(const SeriesHistory& trend);

inline constexpr const char* changes_help =
    "Where a series moved to a new level and stayed. It goes by the speedup over the baseline, "
    "where there is one.";
inline constexpr const char* series_help = "Oldest on the left. A cross is a failure.";
inline constexpr const char* charts_help =
    "A bar is a run's own interval, a dashed line is a change point, and the green dot is the best "
    "run.";

}  // namespace decodebench::reports
