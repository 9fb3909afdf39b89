// Finds the results of a run that differ only in one number.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

/// It points into the summary.
struct Sweep {
  struct Point {
    double value = 0;
    const CaseSummary* item = nullptr;
    const ResultSummary* result = nullptr;
  };
  struct Curve {
    std::string name;
    std::vector<Point> points;  ///< by value
  };

  std::string axis;  ///< the parameter or option, and those that move with it
  std::string rest;  ///< what tells it from the other sweeps along that axis
  bool over_option = false;
  std::vector<Curve> curves;
};

/// Each has a curve of at least three points. Sweeps of the cases' parameters have a curve for each
/// variant, and those of the variants' options have one for each case.
std::vector<Sweep> find_sweeps(const Summary& summary);

}  // namespace decodebench::analysis
