// The small charts of a page, as svg elements that take the width that they are given.
#pragma once

#include <span>

#include "reports/plot/axis.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports::plot {

/// Empty without a dot.
Markup draw(const Chart& chart);

/// One row for each, on one axis.
Markup draw(std::span<const Distribution> results);

}  // namespace decodebench::reports::plot
