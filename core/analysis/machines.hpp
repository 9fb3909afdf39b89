// A merged run's machines. Those with the same processors and devices are alike, whatever their
// names.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

/// Brings the cases of each kind together. With only one kind, it does nothing and returns none.
std::vector<MachineGroup> group_by_machine(std::vector<CaseSummary>& cases);

}  // namespace decodebench::analysis
