// Groups a merged run's cases by the kind of machine. Machines with the same processors and devices
// are of one kind, whatever their host names.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

/// Sorts the cases by kind of machine, and returns the groups. If there is only one kind, it
/// changes nothing and returns no groups.
std::vector<MachineGroup> group_by_machine(std::vector<CaseSummary>& cases);

}  // namespace decodebench::analysis
