// Measures one case: replicates of rounds, until the stopping rule says enough.
#pragma once

#include <functional>

#include "core/campaign/settings.hpp"
#include "core/method/bench.hpp"

namespace decodebench::method {

struct RaceRules {
  campaign::Settings settings;
  std::int64_t comparisons = 1;  ///< in the whole campaign
  std::uint64_t seed = 0;
};

struct RaceListener {
  /// Before each step, with a few words such as "replicate 2, round 3/8".
  std::function<void(const std::string& activity)> step = [](const std::string&) {};
  /// After each replicate, when the record is worth saving.
  std::function<void(Seconds left)> replicate_done = [](Seconds) {};
};

/// `record` arrives with a result for each variant, one of them the baseline. It is kept up to date
/// throughout, so that an exception loses nothing. With its `progress` and the samples of its whole
/// replicates, the race goes on from there.
void race(const RaceRules& rules, Bench& bench, CaseRecord& record, const RaceListener& listener);

}  // namespace decodebench::method
