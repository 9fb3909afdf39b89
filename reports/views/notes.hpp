// Gathers what a report says beside its figures. Each thing is said once, with the results that it
// concerns.
#pragma once

#include "core/analysis/summary.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

struct Notes {
  /// What bears on trusting the result, and what to do about it. Every summary shows these.
  std::vector<std::string> warnings;
  /// How the times were measured. Only the details show these.
  std::vector<std::string> method;
};
Notes notes_of(const analysis::Summary& summary);

/// Returns the failures. Those that differ only in their case are given as one.
Failures failures_of(const analysis::Summary& summary);

}  // namespace decodebench::reports
