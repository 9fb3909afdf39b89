// Runs one revision's variants once, untimed, and records which files they use.
#pragma once

#include "core/revisions/pairing.hpp"
#include "core/revisions/trees.hpp"
#include "core/system/file_trace.hpp"

namespace decodebench::revisions {

struct Observation {
  system::FileUse use;
  Period period;
  bool has_failure = false;  ///< a run failed, so it may not have reached all its files
  FirstAnswers answers;
};

/// Runs the variants with these indices. Commands run on every case, with their setups. A plugin's
/// variant makes one call, on the first case. Failures are left for the race to report. Throws an
/// InputError if a run cannot be traced.
Observation observe(const Side& side, const std::vector<std::size_t>& variants);

}  // namespace decodebench::revisions
