// Pure functions that decide whether slow calls may take turns in slices. See docs/method.md.
#pragma once

#include <span>

#include "core/campaign/settings.hpp"

namespace decodebench::method {

/// The slice length in a trial's first round. It is so short that the cost of a switch stands out.
inline constexpr Seconds fine_slice{0.001};
/// Noise can raise an objection to slices, so one must recur in this many trials to count.
inline constexpr int slicing_trials = 3;

/// Whether variants with these call times are slow enough, and alike enough, to gain by slices.
bool gains_by_slicing(const campaign::Settings& settings, std::span<const Seconds> calls);

/// Returns each variant's slice length. The fastest gets `shortest`, and the others get longer
/// ones, so that all the calls end together.
std::vector<Seconds> slices_for(std::span<const Seconds> calls, Seconds shortest);

/// How often a variant was waiting, and not computing, at the end of a slice.
struct WaitCount {
  std::int64_t waits = 0;
  std::int64_t slices = 0;

  [[nodiscard]] bool is_frequent() const;
};

/// One variant's call, timed in three ways.
struct SlicingTrial {
  Seconds whole{};   ///< the fastest unsliced call so far
  Seconds fine{};    ///< in slices of `fine_slice`
  Seconds sliced{};  ///< in slices of the usual length
};

struct Objection {
  std::size_t index = 0;  ///< the index of the variant's trial
  std::string reason;     ///< continues a sentence that starts with the variant's name
};

/// Returns a reason to think that slices of this length distort a variant's time, if there is one.
std::optional<Objection> objection_to_slicing(std::span<const SlicingTrial> trials, Seconds slice);

/// One variant's calls so far. Items at the same index in two variants' lists belong to one round.
struct TimedBothWays {
  std::vector<Seconds> whole;
  std::vector<Seconds> sliced;
};

/// Compares sliced calls with whole ones, and returns the variant that slices favour most. Returns
/// nullopt unless they change a ratio of total times by over 1%, at the significance level `tail`.
std::optional<std::size_t> find_favoured_by_slices(std::span<const TimedBothWays> variants,
                                                   double tail);

}  // namespace decodebench::method
