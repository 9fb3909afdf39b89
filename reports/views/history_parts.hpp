// The tables and charts of a history. With `linked`, they lead to the other pages of a site.
#pragma once

#include "core/analysis/history.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

using analysis::History;
using analysis::SeriesHistory;

Cell leading_to(Cell cell, const std::string& page_name, bool linked);
Grid series_grid(std::span<const SeriesHistory> history, bool linked);
Grid changes_grid(std::span<const SeriesHistory> history, bool linked);
Grid points_grid(const SeriesHistory& one, bool linked);
Grid runs_grid(std::span<const store::RunListing> runs, bool linked);
Chart chart_of(const SeriesHistory& one, bool speedups, bool linked);
Answer lead_of(std::span<const SeriesHistory> history);
std::string where_measured(const SeriesHistory& one);

inline constexpr const char* changes_help =
    "Where a series moved to a new level and stayed. It goes by the speedup over the baseline, "
    "where there is one.";
inline constexpr const char* series_help = "Oldest on the left. A cross is a failure.";
inline constexpr const char* charts_help =
    "A bar is a run's own interval, a dashed line is a change point, and the green dot is the best "
    "run.";

}  // namespace decodebench::reports
