// The method's decisions, as pure functions: order, warm-up, lengths and stopping.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "core/campaign/settings.hpp"
#include "core/method/gap.hpp"
#include "core/records/run.hpp"

namespace decodebench::method {

using Random = std::mt19937_64;

/// Draws the order of each round from a shuffled Williams design. Over every `period()` rounds,
/// each variant takes each position, and follows each other variant, equally often.
class RoundOrder {
 public:
  explicit RoundOrder(std::size_t variants) : variants_(variants) {}

  [[nodiscard]] std::size_t period() const;
  std::vector<std::size_t> next(Random& random);

 private:
  std::size_t variants_;
  std::vector<std::vector<std::size_t>> pending_;
};

/// Whether warm-up is over. `times` starts with the first call; `level` is the variant's median in
/// earlier replicates, if there were any. `spent` does not count the first call.
bool warmed_up(std::span<const Seconds> times, std::optional<Seconds> level, Seconds spent,
               Seconds allowance);
/// Returns the time that each variant may spend on warming up in a replicate.
Seconds warmup_allowance(const campaign::Settings& settings, std::size_t variants);

/// Returns enough calls that the clock's own cost is negligible in a sample.
std::int64_t calls_per_sample(const campaign::Settings& settings, Seconds call);

/// The time of a variant's call, and the number of inputs that one of its samples rotates through.
struct CallRing {
  Seconds call{};
  std::size_t ring = 1;
};
/// Returns the variants' common ring size: the largest wanted, capped at what the slowest affords.
std::size_t shared_ring(std::span<const CallRing> rings);
/// Whether one pass through the ring is so long that pausing the clock after it changes nothing.
bool can_pause_between_laps(const CallRing& ring);

/// Whether a variant is more than 2% quicker on inputs that it has seen. Each gain is the logarithm
/// of a fresh sample's time over a repeated one's. Returns nullopt if more pairs are needed; with
/// `is_late`, a few are enough.
std::optional<bool> remembers_answers(std::span<const double> gains, bool is_late);

/// Returns the number of replicates that run even if they exceed the budget.
std::int64_t least_replicates(const campaign::Settings& settings);

/// Returns the rounds for replicate number `index`, given the cost of its start and of one round.
std::int64_t rounds_in_replicate(const campaign::Settings& settings, std::int64_t index,
                                 Seconds setup, Seconds round, std::size_t period,
                                 Gap gap = Gap::small);

/// What a race has found so far. It holds no verdict, since stopping on significance would raise
/// false alarms.
struct Findings {
  std::optional<double> half_width_percent;  ///< that of the widest interval
  Gap gap = Gap::small;
  bool has_process_per_sample = false;  ///< true for commands
};

/// Returns the reason to stop after `done` replicates, or nullopt to go on.
std::optional<Stop> reason_to_stop(const campaign::Settings& settings, std::int64_t done,
                                   Seconds spent, const Findings& findings);

}  // namespace decodebench::method
