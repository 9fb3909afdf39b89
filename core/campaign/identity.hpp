// Computes the hashes that say when two cases, or two results, are the same thing measured again.
// Stores keep these hashes, so a change to what goes into them cuts every user's history in two.
#pragma once

#include <span>

#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// Returns the arguments that differ from their defaults. Leaving defaults out of the hashes lets a
/// plugin gain a parameter without starting new series.
Values changed_values(std::span<const ParameterInfo> table, const Arguments& arguments,
                      const Location& error_location);

/// Hashes the workload's name and identity notes, the changed parameters other than paths, the
/// input shapes, and `inputs`, `cache`, `stage` and `measure.metric`, but not the case's name.
std::string case_identity(const WorkloadInfo& workload, const PlannedCase& item,
                          const Location& error_location);

/// Hashes the case, the machine, and the variant with its changed options, `env` and device. The
/// plugin's build is left out, since a history exists to show what new builds change.
std::string series_identity(const PlannedCase& item, const PlannedVariant& variant,
                            const Machine& machine);

}  // namespace decodebench::campaign
