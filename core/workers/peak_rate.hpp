// Measures a device's memory bandwidth, which reports show a variant's throughput against.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/records/run.hpp"

namespace decodebench::workers {

/// Returns the bytes that the variant's device reads and writes in a second, in a copy too large
/// for its caches. The result is cached for a day. Returns nullopt if the device cannot be
/// measured.
std::optional<double> peak_bytes_per_s(const campaign::PlannedVariant& variant,
                                       const Machine& machine);

}  // namespace decodebench::workers
