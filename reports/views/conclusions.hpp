// States the answer with which a run's report begins.
#pragma once

#include "core/analysis/summary.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

/// Returns a conclusion for the baseline if it failed, and then one for each other variant. If the
/// run compares nothing, they give the variants' times.
std::vector<Conclusion> conclusions_of(const analysis::Summary& summary);
/// Warns that the run used different kinds of machine, and then gives each variant's conclusion on
/// each kind. Empty if there was only one kind.
std::vector<std::string> conclusions_by_machine(const analysis::Summary& summary);

/// Returns the conclusions of a run of `tune`, or of an imported tuning.
std::vector<Conclusion> tuning_conclusions(const analysis::Summary& summary);

}  // namespace decodebench::reports
