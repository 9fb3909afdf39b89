// Estimates the time that is left of a run, and corrects that by what the run has taken so far.
// It reads no clock, so every call is told the time.
#pragma once

#include <array>

#include "core/operations/estimate.hpp"

namespace decodebench::operations {

/// The state of a case's race at the end of a replicate.
struct RaceState {
  std::int64_t replicates = 0;  ///< counted from the race's start, or from its restart
  std::int64_t least_replicates = 0;
  Seconds spent{};                ///< the part of the budget that those replicates used
  std::optional<Seconds> budget;  ///< nullopt if the number of replicates is fixed
  std::int64_t later_pairs = 0;   ///< the variants that are still to race the baseline in turn
};

/// The state of a suite's benchmarks, which share one budget, before a replicate.
struct SuiteState {
  std::int64_t replicates = 0;
  std::int64_t owed_replicates = 0;  ///< those that must still run, whatever the budget
  Seconds spent{};
  Seconds budget{};
  bool may_extend = false;  ///< whether the budget grows to twice the time of the owed replicates
};

class TimeLeft {
 public:
  TimeLeft(std::vector<CaseEstimate> estimates, Seconds now);

  void begin_case(std::size_t index, Seconds now);
  void end_replicate(const RaceState& race, Seconds now);
  void end_case(const CaseRecord& record, Seconds now);
  /// A suite's benchmarks are the last of a run's cases, and take turns.
  void begin_suite_replicate(const SuiteState& suite, Seconds now);

  /// Returns the time that is left of the run, or nullopt if the current case has overrun every
  /// estimate of it.
  [[nodiscard]] std::optional<RoughTime> at(Seconds now) const;
  /// Returns words such as "about 40 s left" or "taking longer than expected (2 min so far)".
  [[nodiscard]] std::string text(Seconds now) const;

 private:
  /// The summed lengths of some finished cases, as estimated and as they turned out.
  struct Experience {
    Seconds estimated{};
    Seconds actual{};
    std::int64_t cases = 0;
  };
  /// Cases of one kind are misjudged alike, so each kind corrects only its own.
  enum class Kind : std::uint8_t { repeated, budgeted, fixed_work };
  static constexpr std::size_t kinds = 3;
  /// The time at which a replicate ended, and the state of its race.
  struct Checkpoint {
    Seconds time{};
    RaceState race;
  };
  struct FinishedCase {
    std::size_t index = 0;
    Seconds length{};
  };

  static Kind kind_of(const CaseEstimate& estimate);
  /// Returns the case's estimate, with its guessed calls at the speed that this run has shown.
  [[nodiscard]] CaseEstimate at_measured_speed(std::size_t index) const;
  [[nodiscard]] RoughTime corrected_length(std::size_t index) const;
  /// Recomputes the corrections, and the length of the cases from `first` on.
  void estimate_cases_from(std::size_t first);

  std::vector<CaseEstimate> estimates_;
  std::vector<FinishedCase> finished_;
  Experience calls_;  // the times of the calls that had been guessed
  std::array<double, kinds> corrections_{};
  std::array<std::int64_t, kinds> finished_of_kind_{};
  RoughTime later_cases_;

  // The current case. The times in `expected_` and `longest_` are counted from `updated_`.
  std::size_t index_ = 0;
  Seconds began_{};
  Seconds updated_{};
  std::optional<RoughTime> expected_;  // the best guess, if there is a better one than `longest_`
  std::optional<RoughTime> longest_;   // nullopt between cases
  Seconds not_begun_{};                // the work that must follow the current replicate
  std::optional<Checkpoint> first_;    // the first replicate of the race that this process saw
  bool is_in_suite_ = false;
};

}  // namespace decodebench::operations
