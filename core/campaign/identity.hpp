// What makes two cases, or two results, the same thing measured again. Stores keep these hashes, so
// a change to what goes into them cuts every user's history in two.
#pragma once

#include <span>

#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// Those that differ from their defaults. Leaving defaults out lets a plugin gain a parameter
/// without starting new series.
Values changed_values(std::span<const ParameterInfo> table, const Arguments& arguments,
                      const Location& blame);

/// The workload, changed parameters other than paths, tensor shapes, the workload's fingerprints,
/// and the kind of input, stage and cache. Not the name.
std::string case_identity(const WorkloadInfo& workload, const PlannedCase& item,
                          const Location& blame);

/// The case, and the variant with its changed options, `env`, device and machine. Not the plugin's
/// build, whose changes are what a history is for.
std::string series_identity(const PlannedCase& item, const PlannedVariant& variant,
                            const Machine& machine);

}  // namespace decodebench::campaign
