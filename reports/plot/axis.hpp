// A chart's axis: a scale with labelled ticks.
#pragma once

#include <string>

#include "reports/document/chart.hpp"
#include "reports/plot/scale.hpp"

namespace decodebench::reports::plot {

struct Axis {
  struct Tick {
    double position = 0;
    std::string label;
  };

  /// Makes an axis that covers `values`. Quantity's linear_time, number and count are linear, and
  /// the rest are logarithmic. A speedup axis always includes 1.
  Axis(Quantity quantity, std::vector<double> values, std::string caption = "");

  Scale scale;
  std::vector<Tick> ticks;
  std::string title;
};

}  // namespace decodebench::reports::plot
