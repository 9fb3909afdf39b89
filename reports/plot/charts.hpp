// Draws the small charts of an HTML report, as svg elements that scale to the available width.
#pragma once

#include <span>

#include "reports/plot/axis.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports::plot {

/// Returns empty markup if the chart has no points.
Markup draw(const Chart& chart);

/// Draws one row for each distribution, on a shared time axis.
Markup draw(std::span<const Distribution> results);

}  // namespace decodebench::reports::plot
