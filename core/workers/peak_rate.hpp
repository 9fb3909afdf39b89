// Measures a device's memory bandwidth, which reports show a variant's throughput against.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/records/run.hpp"

namespace decodebench::workers {

/// Returns the bytes that the variant's device reads and writes per second in a copy too large for
/// its caches, or nullopt if it cannot be measured. The result is cached for a day.
std::optional<double> peak_bytes_per_s(const campaign::PlannedVariant& variant,
                                       const Machine& machine);

}  // namespace decodebench::workers
