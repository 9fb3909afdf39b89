// Whether slow calls may take turns in slices, as pure functions. docs/method.md gives the reasons.
#pragma once

#include <span>

#include "core/campaign/settings.hpp"

namespace decodebench::method {

/// The slice of a trial's first round, in which the cost of a switch stands out.
inline constexpr Seconds fine_slice{0.001};
/// A doubt that noise can raise must hold this many times.
inline constexpr int slicing_trials = 3;

/// Whether variants with these calls are slow enough, and alike enough, to gain by slices.
bool gains_by_slicing(const campaign::Settings& settings, std::span<const Seconds> calls);

/// The quickest call gets `shortest`, and the others as much more as lets all end together.
std::vector<Seconds> slices_for(std::span<const Seconds> calls, Seconds shortest);

/// How often a variant was found waiting at the end of a slice.
struct WaitCount {
  std::int64_t waits = 0;
  std::int64_t slices = 0;

  [[nodiscard]] bool is_frequent() const;
};

/// One variant's call, timed in three ways.
struct SlicingTrial {
  Seconds whole{};  ///< the quickest so far
  Seconds fine{};
  Seconds sliced{};
};

struct Objection {
  std::size_t place = 0;  ///< of the variant
  std::string reason;     ///< the end of a sentence about it
};

std::optional<Objection> objection_to_slicing(std::span<const SlicingTrial> trials, Seconds slice);

/// One variant's calls so far. Items at the same place in two variants' lists are of the same
/// round.
struct TimedBothWays {
  std::vector<Seconds> whole;
  std::vector<Seconds> sliced;
};

/// Holds the slices against whole calls. Returns the variant that they flatter most, if they change
/// a ratio of total times by more than 1% and more than noise does with the chance `tail`.
std::optional<std::size_t> find_favoured_by_slices(std::span<const TimedBothWays> variants,
                                                   double tail);

}  // namespace decodebench::method
