// Estimates how long a campaign will take, before it starts.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/operations/rough_time.hpp"
#include "core/store/store.hpp"

namespace decodebench::operations {

struct CaseEstimate {
  /// What the estimate rests on, from the best evidence to none.
  enum class Basis : std::uint8_t {
    last_run,    ///< the store has this case, with the same variants and settings
    call_times,  ///< the store has the time of each variant's call
    work,        ///< the calls' times are guessed from the workload's FLOP and bytes
    nothing
  };
  Basis basis = Basis::last_run;
  Seconds least{};          ///< the time of the replicates that run whatever the budget
  Seconds with_budget{};    ///< the time if the whole budget is used; zero if there is no budget
  Seconds last_run{};       ///< the time in the last run, if that is the basis
  Seconds guessed_round{};  ///< the guessed time of one call of every variant, if it is guessed
  Seconds guessed_calls{};  ///< the part of `least` that grows with `guessed_round`

  [[nodiscard]] bool is_from_store() const { return basis <= Basis::call_times; }
  /// Whether even the fewest replicates exceed `time_budget`.
  [[nodiscard]] bool is_over_budget() const {
    return with_budget > Seconds{} && least > with_budget;
  }
  /// Returns the case's length in the last run if that is known, or else the longest it may take.
  [[nodiscard]] RoughTime length() const;
};

/// Estimates what is left of each case of `run`. `store` may be null.
std::vector<CaseEstimate> estimate_campaign(const campaign::Plan& plan, const RunRecord& run,
                                            const store::Store* store);

RoughTime total_length(std::span<const CaseEstimate> estimates);

/// The time that a suite gets by default, however few its benchmarks are.
inline constexpr Seconds min_suite_budget{10};

}  // namespace decodebench::operations
