// The rate that a variant's bytes a second are held against.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/records/run.hpp"

namespace decodebench::workers {

/// The bytes that the variant's device reads and writes in a second, in a copy that no cache holds.
/// A measurement is kept on disk for a day. None if the device cannot be measured.
std::optional<double> peak_bytes_per_s(const campaign::PlannedVariant& variant,
                                       const Machine& machine);

}  // namespace decodebench::workers
