// Everything that a report says, worked out once from a stored run. Renderers compute no
// statistics.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/records.hpp"
#include "core/stats/verdict.hpp"

namespace decodebench::reports {

/// Of one call.
struct Times {
  Seconds median{};
  Seconds mean{};
  Seconds p95{};
  Seconds min{};
  Seconds max{};
  std::optional<Seconds> device_median;
  std::optional<double> flop_per_s;
};

struct Speedup {
  double value = 1;
  std::optional<stats::Interval> interval;
  double improvement_percent = 0;
  std::optional<stats::Interval> improvement_interval;
  stats::Verdict verdict = stats::Verdict::inconclusive;
  std::string reason;  ///< for an inconclusive verdict: why, and what would settle it
  std::int64_t replicates = 0;
};

struct ResultSummary {
  ResultRecord record;
  std::int64_t replicates = 0;
  std::int64_t throttled_samples = 0;
  std::optional<Times> times;      ///< only for a right answer
  std::optional<Speedup> speedup;  ///< only if the baseline's was right too
  Numbers cold_seconds;            ///< the median over replicates, by stage
  bool approximate = false;        ///< it differs from the exact answer by more than rounding
  bool coarser = false;            ///< and by more than the baseline does
};

struct CaseSummary {
  CaseRecord record;  ///< without its results
  std::string baseline;
  std::vector<ResultSummary> results;
};

/// One variant over all the cases.
struct Overall {
  std::string variant;
  std::string baseline;
  std::optional<Speedup> speedup;  ///< the geometric mean; none if the variant failed anywhere
  std::size_t cases = 0;           ///< that the campaign does not skip
  std::size_t compared = 0;
  std::size_t failures = 0;
  std::size_t slower = 0;
  std::size_t coarser = 0;
  /// Median times summed by `case_weight`, over the compared cases.
  Seconds weighted_time{};
  Seconds baseline_weighted_time{};
  std::optional<bool> target_met;  ///< none without a target
  std::string target_reason;       ///< why not
};

struct Summary {
  RunRecord run;  ///< without its cases
  std::vector<Overall> overall;
  std::vector<CaseSummary> cases;

  [[nodiscard]] bool has_failure() const;
};

Summary summarise(RunRecord run);

}  // namespace decodebench::reports
