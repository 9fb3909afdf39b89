// Explains why a verdict is inconclusive, and what the user can type to settle it.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::reports {

/// What stands between an inconclusive speedup and a verdict.
enum class Doubt : std::uint8_t {
  other_machine,
  few_samples,
  drift,  ///< the two sides were timed at different times
  busy_machine,
  near_threshold,
  noise
};
Doubt doubt_about(const stats::Speedup& speedup);
/// States the doubt as a clause, such as "there are too few samples to be sure".
std::string doubt_text(const stats::Speedup& speedup);

/// The way in which a run was started, which decides how advice spells a setting.
enum class Interface : std::uint8_t { race, run, python };
Interface interface_of(const analysis::Summary& summary);

struct Remedy {
  std::string text;  ///< one or two sentences, or empty if nothing would help
  /// Orders the remedies for one kind of doubt. The largest serves the others' results too.
  double size = 0;
};
/// Says what would settle the inconclusive speedup of a result of a measured run.
Remedy remedy_for(const analysis::ResultSummary& result, const CaseRecord& item,
                  Interface interface);
/// Says what would settle an inconclusive speedup whose sides were not timed in turn.
std::string unpaired_remedy(const stats::Speedup& speedup);

}  // namespace decodebench::reports
