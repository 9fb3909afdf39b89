// Measures one case: replicates of rounds, until the stopping rule says enough.
#pragma once

#include <functional>

#include "core/campaign/settings.hpp"
#include "core/method/bench.hpp"

namespace decodebench::method {

struct RaceRules {
  campaign::Settings settings;
  std::int64_t comparisons = 1;  ///< the whole campaign's, for which the intervals are widened
  std::uint64_t seed = 0;
  std::optional<Target> target = {};  ///< the campaign's, which the intervals must be clear of
};

struct RaceListener {
  /// Called before each step, with a few words such as "replicate 2, round 3/8".
  std::function<void(const std::string& activity)> step = [](const std::string&) {};
  /// Called after each replicate, when the record is worth saving.
  std::function<void()> replicate_done = [] {};
};

/// Measures a case. `record` must have a result for each variant, one of them the baseline. It is
/// kept up to date throughout, so that an exception loses nothing. If it already holds `progress`
/// and the samples of complete replicates, the race resumes from there.
void race(const RaceRules& rules, Bench& bench, CaseRecord& record, const RaceListener& listener);

/// Adds one short replicate to a case, for a caller that shares its time among many cases. It sets
/// `stopped_by` only if nothing is left to compare.
void add_replicate(const RaceRules& rules, Bench& bench, CaseRecord& record,
                   const RaceListener& listener);

}  // namespace decodebench::method
