// The speedup of each case, as a bar from 1 with its interval. A page sets the bars in a table, and
// a picture sets the same bars between labels.
#pragma once

#include "reports/document/speedups.hpp"
#include "reports/plot/axis.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports::plot {

Axis bar_axis(const SpeedupTable& table);

/// These two fill an svg element of any size. Their classes are in plot.css.
Markup draw_bar(const SpeedupTable& table, const SpeedupTable::Row& row, const Axis& axis);
Markup draw_tick_labels(const Axis& axis);

/// A whole file.
std::string speedups_svg(const std::string& title, std::span<const std::string> conclusions,
                         const SpeedupTable& table);

}  // namespace decodebench::reports::plot
