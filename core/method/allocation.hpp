// Shares a suite's time among its benchmarks, as pure functions. Every benchmark gets a few
// replicates, and further ones go to those that are most likely to have changed.
#pragma once

#include <span>

#include "core/campaign/settings.hpp"
#include "core/records/run.hpp"

namespace decodebench::method {

/// Returns why a benchmark needs no more replicates, or nullopt if it may get more.
std::optional<Stop> reason_to_settle(const CaseRecord& record, const campaign::Settings& settings,
                                     std::int64_t comparisons);

/// Returns the largest change, as a logarithm, that a benchmark's samples still make plausible.
double plausible_change(const CaseRecord& record);

/// Returns the indices of the benchmarks that get a replicate in the next pass, in order: the
/// quarter whose plausible changes are the largest.
std::vector<std::size_t> most_doubtful(std::span<const double> plausible_changes);

}  // namespace decodebench::method
