// Everything that is said of two stored runs, worked out once. A speedup is of B over A.
#pragma once

#include "core/stats/verdict.hpp"
#include "core/store/store.hpp"

namespace decodebench::analysis {

/// One variant on one case, in both runs.
struct Pairing {
  enum class Basis : std::uint8_t {
    time,
    speedup,    ///< over the baseline of its own run
    yardstick,  ///< it is that baseline, unchanged, so any change in its time is drift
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
  std::optional<stats::Speedup> speedup;  ///< none for a yardstick, or unless both sides are `ok`
  bool coarser = false;                   ///< in B
};

inline std::string name_of(Pairing::Basis basis) {
  return std::array{"time", "speedup", "yardstick"}.at(static_cast<std::size_t>(basis));
}

/// A case or a variant that one run lacks.
struct Unpaired {
  std::string case_name;
  Values parameters;
  std::string variant;  ///< empty for the whole case
  std::string note;
};

struct Comparison {
  struct Overall {
    std::string variant;
    std::size_t cases = 0;
    std::size_t slower = 0;
    std::size_t failures = 0;               ///< in B
    std::optional<stats::Speedup> speedup;  ///< the geometric mean; none after a failure
  };

  RunRecord a;  ///< this and the next: without their cases
  RunRecord b;
  std::set<std::string> device_cautions;
  std::vector<Overall> overall;
  std::vector<Pairing> pairings;
  std::vector<Unpaired> only_in_a;
  std::vector<Unpaired> only_in_b;
  /// With any of these, every verdict is inconclusive.
  std::vector<std::string> machine_differences;
  /// In threads and the maths libraries' settings, which may explain any change.
  std::vector<std::string> setting_differences;
  /// "mine on Small", for each result that A has and B's variant or workload declined.
  std::vector<std::string> newly_declined;
  std::vector<std::string> remarks;
  bool b_has_failure = false;
};

struct ComparisonRules {
  struct Threshold {
    std::string cases;  ///< a part of their names, or a glob
    double percent = 0;
  };

  /// In place of a case's own in B. Of several that fit it, the last counts.
  std::vector<Threshold> thresholds;
  /// As in stats::Estimate. Without it, each series' history or else the usual allowance gives it.
  std::optional<double> drift;
};

Comparison compare(const store::Store& store, RunRecord a, RunRecord b,
                   const ComparisonRules& rules);

}  // namespace decodebench::analysis
