// A scale with its labels.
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

  /// Times, speedups, bytes and magnitudes are on a logarithmic scale, and a speedup's takes in 1.
  /// The rest are linear.
  Axis(Quantity quantity, std::vector<double> values, std::string caption = "");

  Scale scale;
  std::vector<Tick> ticks;
  std::string title;
};

}  // namespace decodebench::reports::plot
