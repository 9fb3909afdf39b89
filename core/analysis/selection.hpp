// Narrows a run to some of its cases or variants. The intervals stay those of the whole run. A
// selection that matches nothing throws an InputError.
#pragma once

#include "core/records/run.hpp"

namespace decodebench::analysis {

void select_cases(RunRecord& run, const std::vector<std::string>& patterns);
/// Removes the variants that match no pattern, except for the baseline.
void select_variants(RunRecord& run, const std::vector<std::string>& patterns);

}  // namespace decodebench::analysis
