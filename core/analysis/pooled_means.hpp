// Two variants compared as rocm-ninodes compares them: by means, with all cases' samples pooled.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

struct PooledMeans {
  struct Pair {
    std::string name;
    Seconds before{};
    Seconds after{};
    double improvement_percent = 0;
  };
  /// Over the cases that both sides have, so that failing a slow case wins nothing.
  struct Side {
    std::size_t samples = 0;
    std::optional<Times> times;
    std::optional<Seconds> deviation;
  };
  std::vector<Pair> pairs;
  Side before;
  Side after;
  std::optional<double> improvement_percent;  ///< none if the variant failed anywhere
};

PooledMeans pooled_means(const Summary& summary, const std::string& baseline,
                         const std::string& variant);

}  // namespace decodebench::analysis
