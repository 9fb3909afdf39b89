// A part of a run, whose intervals stay those of the whole. A pattern that fits nothing is an
// InputError.
#pragma once

#include "core/records/run.hpp"

namespace decodebench::analysis {

void keep_cases(RunRecord& run, const std::vector<std::string>& patterns);
/// The baseline always stays.
void keep_variants(RunRecord& run, const std::vector<std::string>& patterns);

}  // namespace decodebench::analysis
