// Draws each speedup as a bar that starts at 1, with a whisker for its interval. HTML puts the bars
// in a table, and an SVG image puts the same bars between labels.
#pragma once

#include "reports/document/speedups.hpp"
#include "reports/plot/axis.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports::plot {

Axis bar_axis(const SpeedupTable& table);

/// These two use percentages, so they fill an svg element of any size. plot.css has their classes.
Markup draw_bar(const SpeedupTable& table, const SpeedupTable::Row& row, const Axis& axis);
Markup draw_tick_labels(const Axis& axis);

/// Draws the whole table as a standalone SVG file, below the title and the conclusions.
std::string speedups_svg(const std::string& title, std::span<const std::string> conclusions,
                         const SpeedupTable& table);

}  // namespace decodebench::reports::plot
