// Computes all that a report says about two stored runs, A and B. Speedups are those of B over A.
#pragma once

#include "core/stats/verdict.hpp"
#include "core/store/store.hpp"

namespace decodebench::analysis {

/// The comparison of one variant on one case between the two runs.
struct ResultPair {
  /// The quantity that is compared.
  enum class Basis : std::uint8_t {
    time,
    speedup,    ///< The variant's speedup over the baseline of its own run.
    yardstick,  ///< Nothing: this is the unchanged baseline, so any change is drift.
  };
  struct Side {
    Status status = Status::skipped;
    std::optional<Seconds> median;
    std::optional<double> speedup;
    std::optional<std::int64_t> peak_bytes;
  };

  std::string case_name;
  Values parameters;
  std::string variant;
  bool is_baseline = false;
  Side a;
  Side b;
  Basis basis = Basis::time;
  double threshold_percent = 1;
  double drift_percent = 0;
  /// B's speedup over A. It is absent for a yardstick, or unless both sides are `ok`.
  std::optional<stats::Speedup> speedup;
  bool coarser = false;  ///< Whether B's output is coarser than A's.
};

inline std::string name_of(ResultPair::Basis basis) {
  return std::array{"time", "speedup", "yardstick"}.at(static_cast<std::size_t>(basis));
}

/// A case or a variant that one run lacks.
struct Unpaired {
  std::string case_name;
  Values parameters;
  std::string variant;  ///< Empty if the whole case is missing.
  std::string note;
};

struct Comparison {
  struct Overall {
    std::string variant;
    std::size_t cases = 0;
    std::size_t slower = 0;
    std::size_t failures = 0;  ///< The number of cases on which the variant failed in B.
    std::optional<stats::Speedup> speedup;  ///< The geometric mean, unless the variant failed.
  };

  RunRecord a;  ///< Both runs are held without their cases.
  RunRecord b;
  std::set<std::string> device_cautions;
  std::vector<Overall> overall;
  std::vector<ResultPair> pairings;
  std::vector<Unpaired> only_in_a;
  std::vector<Unpaired> only_in_b;
  /// The differences between the machines. Any difference makes every verdict inconclusive.
  std::vector<std::string> machine_differences;
  /// The differences in thread counts and maths libraries' settings, which may explain a change.
  std::vector<std::string> setting_differences;
  /// The results that A has but B's variant or workload declined, each as "VARIANT on CASE".
  std::vector<std::string> newly_declined;
  std::vector<std::string> remarks;
  bool b_has_failure = false;
};

struct ComparisonRules {
  struct Threshold {
    std::string cases;  ///< A substring of the cases' names, or a glob.
    double percent = 0;
  };

  /// Overrides for the thresholds of B's cases. If several match a case, the last wins.
  std::vector<Threshold> thresholds;
  /// Overrides stats::Estimate::drift, which otherwise comes from a series' history or the default.
  std::optional<double> drift;
};

Comparison compare(const store::Store& store, RunRecord a, RunRecord b,
                   const ComparisonRules& rules);

}  // namespace decodebench::analysis
