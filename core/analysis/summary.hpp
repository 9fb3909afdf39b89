// Everything that a report says, worked out once from a stored run. Reports compute no
// statistics of their own.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/stats/verdict.hpp"

namespace decodebench::analysis {

/// Of one call's time in the samples.
struct Quantiles {
  Seconds p25{};
  Seconds p75{};
  Seconds p95{};
};

struct ResultSummary {
  ResultRecord record;
  std::int64_t replicates = 0;
  std::int64_t throttled_samples = 0;
  std::int64_t sliced_samples = 0;
  std::optional<Times> times;          ///< only for a right answer
  std::optional<Quantiles> quantiles;  ///< likewise, and only from samples
  std::optional<Seconds> deviation;
  std::optional<Seconds> device_median;
  Metrics metrics;  ///< the median of each
  Numbers metric_means;
  /// Over the baseline's, so that the verdict `faster` stands for more, and `slower` for less.
  std::map<std::string, stats::Speedup> metric_ratios;
  std::optional<double> flop_per_s;
  std::optional<double> bytes_per_s;
  std::optional<double> share_of_peak;    ///< of those bytes
  Numbers per_second;                     ///< the case's amounts
  std::optional<stats::Speedup> speedup;  ///< only if the baseline's was right too
  Numbers cold_seconds;                   ///< the median over replicates, by stage
  bool approximate = false;             ///< it differs from the exact answer by more than rounding
  bool coarser = false;                 ///< and by more than the baseline does
  std::optional<double> total_speedup;  ///< of the sums of the paired times

  /// `load`, `plan` and `prepare` together.
  [[nodiscard]] std::optional<Seconds> set_up() const;
  [[nodiscard]] std::optional<Seconds> cold(const std::string& stage) const;
};

struct CaseSummary {
  CaseRecord record;  ///< without its results
  std::string baseline;
  std::vector<ResultSummary> results;

  /// Null if the case has no such variant.
  [[nodiscard]] const ResultSummary* result_of(const std::string& variant) const;
  /// The baseline's, where a tuning did not believe this result; otherwise itself.
  [[nodiscard]] const ResultSummary* in_use(const ResultSummary* result) const;
};

/// One variant over all the cases.
struct Overall {
  std::string variant;
  std::string baseline;
  std::optional<stats::Speedup>
      speedup;            ///< the geometric mean; none if the variant failed anywhere
  std::size_t cases = 0;  ///< that the campaign does not skip
  std::size_t compared = 0;
  std::size_t failures = 0;
  std::size_t slower = 0;
  std::size_t coarser = 0;
  /// The speedup of the summed times, where it contradicts the mean, which then has no verdict.
  std::optional<double> contrary_total;
  /// Median times summed by `case_weight`, over the compared cases.
  Seconds weighted_time{};
  Seconds baseline_weighted_time{};
  std::optional<bool> target_met;  ///< none without a target
  std::string target_reason;       ///< why not
};

/// One variant's median times, summed by `case_weight` over the cases on which it has one.
struct Total {
  std::string variant;
  std::size_t cases = 0;
  std::size_t timed = 0;
  Seconds weighted_time{};
  std::optional<double> flop_per_s;
  std::int64_t trials = 0;  ///< this and the next: of its tuning
  std::int64_t terminated = 0;
};

/// The cases that were measured on machines of one kind.
struct MachineGroup {
  std::string kind;
  std::set<std::string> hosts;
  std::size_t first = 0;  ///< this and the next: in Summary::cases
  std::size_t count = 0;
  std::vector<Overall> overall;
};

struct Summary {
  RunRecord run;  ///< without its cases
  std::set<std::string> device_cautions;
  std::vector<Overall> overall;
  std::vector<Total> totals;  ///< for every variant, the baseline first
  std::vector<CaseSummary> cases;
  std::vector<MachineGroup>
      machines;  ///< empty unless they are unlike. The cases are then in their order

  [[nodiscard]] bool is_weighted() const;
  [[nodiscard]] bool has_failure() const;
};

/// Whether an answer is further from the exact one than `other` is, by more than rounding.
bool is_coarser(const ResultRecord& result, const ResultRecord& other, double fine_tolerance);

/// Rather than loading, planning or preparing.
bool times_run_stage(const CaseRecord& item);

Summary summarise(RunRecord run);

}  // namespace decodebench::analysis
