// Compares two variants as rocm-ninodes does: by their means, with all cases' samples pooled.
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
  /// One variant's statistics. They cover only the cases that both variants have timed, so that
  /// failing a slow case gains nothing.
  struct Side {
    std::size_t samples = 0;
    std::optional<Times> times;
    std::optional<Seconds> deviation;
  };
  std::vector<Pair> pairs;
  Side before;
  Side after;
  std::optional<double> improvement_percent;  ///< Absent if the variant failed on any case.
};

PooledMeans pooled_means(const Summary& summary, const std::string& baseline,
                         const std::string& variant);

}  // namespace decodebench::analysis
