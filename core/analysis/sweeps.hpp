// Finds sweeps: sets of a run's results that differ in only one numeric parameter or option.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

/// One sweep. Its points refer into the summary, which must outlive it.
struct Sweep {
  struct Point {
    double value = 0;
    const CaseSummary* item = nullptr;
    const ResultSummary* result = nullptr;
  };
  struct Curve {
    std::string name;
    std::vector<Point> points;  ///< Sorted by value.
  };

  std::string axis;  ///< The swept parameter or option, and any that vary together with it.
  std::string rest;  ///< The fixed values that distinguish this sweep from others on its axis.
  bool over_option = false;
  std::vector<Curve> curves;
};

/// Finds the sweeps that have a curve of at least three points. A sweep of a case parameter has a
/// curve for each variant, and a sweep of a variant's option has a curve for each case.
std::vector<Sweep> find_sweeps(const Summary& summary);

}  // namespace decodebench::analysis
