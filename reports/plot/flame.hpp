// Draws a differential flame graph. A box lies below its caller, and is as wide as its time. It is
// red if that time grew, and blue if it shrank.
#pragma once

#include "core/analysis/profiles.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports::plot {

Markup draw_flame_graph(const analysis::CallNode& root);

}  // namespace decodebench::reports::plot
