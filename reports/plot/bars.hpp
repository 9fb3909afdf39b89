// The speedup of each case, as a bar from 1 with its interval. A page sets the bars in a table, and
// a picture sets the same bars between labels.
#pragma once

#include "reports/document/speedups.hpp"
#include "reports/plot/axis.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports::plot {

Axis axis_of(const Speedups& plot);

/// These two fill an svg element of any size. Their classes are in plot.css.
Markup bar_of(const Speedups& plot, const Speedups::Row& row, const Axis& axis);
Markup tick_labels(const Axis& axis);

/// A whole file.
std::string svg_of(const std::string& title, std::span<const std::string> answers,
                   const Speedups& plot);

}  // namespace decodebench::reports::plot
