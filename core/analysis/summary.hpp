// Computes everything that a report says about one run. Reports compute no statistics of their own.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/stats/verdict.hpp"

namespace decodebench::analysis {

/// Quantiles of the samples' times per call.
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
  std::optional<Times> times;          ///< Set only for an `ok` result.
  std::optional<Quantiles> quantiles;  ///< Set only for an `ok` result with samples.
  std::optional<Seconds> deviation;
  std::optional<Seconds> device_median;
  Metrics metrics;  ///< The median of each metric over the samples.
  Numbers metric_means;
  /// Each metric divided by the baseline's, so `faster` means more and `slower` means less.
  std::map<std::string, stats::Speedup> metric_ratios;
  std::optional<double> flop_per_s;
  std::optional<double> bytes_per_s;
  std::optional<double> share_of_peak;    ///< `bytes_per_s` as a fraction of the device's peak.
  Numbers per_second;                     ///< The case's amounts divided by the median time.
  std::optional<stats::Speedup> speedup;  ///< Set only if the baseline is `ok` too.
  /// The speedup over the case's second baseline. It is set only if that is `ok` too.
  std::optional<stats::Speedup> second_speedup;
  Numbers cold_seconds;  ///< Each stage's median time over the replicates.
  /// Whether the output differs from the exact answer by more than rounding.
  bool approximate = false;
  /// Whether the output is further from the exact answer than the baseline's.
  bool coarser = false;
  std::optional<double> total_speedup;  ///< The ratio of the sums of the paired times.

  /// Returns the sum of the median times of `load`, `plan` and `prepare`.
  [[nodiscard]] std::optional<Seconds> set_up() const;
  [[nodiscard]] std::optional<Seconds> cold(const std::string& stage) const;
};

struct CaseSummary {
  CaseRecord record;  ///< The case without its results.
  std::string baseline;
  std::string second_baseline;  ///< Empty unless the case names one.
  std::vector<ResultSummary> results;

  /// Returns a variant's result, or null if the case has no such variant.
  [[nodiscard]] const ResultSummary* result_of(const std::string& variant) const;
  /// Returns `result`, or the baseline's result if a tuning rejected the setting that `result` has.
  [[nodiscard]] const ResultSummary* effective_result(const ResultSummary* result) const;
};

/// The summary of one variant over all the cases.
struct Overall {
  std::string variant;
  std::string baseline;
  /// The geometric mean of the speedups. It is absent if the variant failed on any case.
  std::optional<stats::Speedup> speedup;
  std::size_t cases = 0;     ///< The number of cases that the campaign does not skip.
  std::size_t declined = 0;  ///< How many of those the workload declined.
  std::size_t compared = 0;
  std::size_t failures = 0;
  std::size_t right = 0;  ///< The number of cases on which its status is `ok`.
  std::size_t faster = 0;
  std::size_t faster_than_second = 0;  ///< The cases on which it beats the second baseline.
  std::size_t slower = 0;
  std::size_t coarser = 0;
  /// The speedup of the summed times. It is set only if it contradicts the geometric mean, whose
  /// verdict is then inconclusive.
  std::optional<double> conflicting_total;
  /// The median times of the compared cases, weighted by `case_weight` and summed.
  Seconds weighted_time{};
  Seconds baseline_weighted_time{};
  std::optional<bool> target_met;  ///< Absent if the run has no target.
  std::string target_reason;       ///< Why the target was missed.

  /// Returns the share of the cases that could be raced on which it is right and faster.
  [[nodiscard]] std::optional<double> share_faster() const {
    if (cases == declined) return std::nullopt;
    return static_cast<double>(faster) / static_cast<double>(cases - declined);
  }
};

/// The sum of one variant's median times over its timed cases, weighted by `case_weight`.
struct Total {
  std::string variant;
  std::size_t cases = 0;
  std::size_t timed = 0;
  Seconds weighted_time{};
  std::optional<double> flop_per_s;
  std::int64_t trials = 0;      ///< The number of trials in the variant's tuning.
  std::int64_t terminated = 0;  ///< The number of tuning tasks that were finished.
};

/// The cases that were measured on machines of one kind.
struct MachineGroup {
  std::string kind;
  std::set<std::string> hosts;
  std::size_t first = 0;  ///< The group is `count` cases from this index of Summary::cases.
  std::size_t count = 0;
  std::vector<Overall> overall;
};

struct Summary {
  RunRecord run;  ///< The run without its cases.
  std::set<std::string> device_cautions;
  std::vector<Overall> overall;
  std::vector<Total> totals;  ///< One total for each variant, with the baseline's first.
  std::vector<CaseSummary> cases;
  /// The kinds of machine, if there are several. `cases` is then sorted by these groups.
  std::vector<MachineGroup> machines;

  [[nodiscard]] bool is_weighted() const;
  [[nodiscard]] bool has_failure() const;
};

/// Returns whether `result` is further from the exact answer than `other`, beyond mere rounding.
bool is_coarser(const ResultRecord& result, const ResultRecord& other, double fine_tolerance);

/// Returns whether the case times the `run` stage, rather than loading, planning or preparing.
bool times_run_stage(const CaseRecord& item);

Summary summarise(RunRecord run);

}  // namespace decodebench::analysis
