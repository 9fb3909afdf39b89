// Lists the traits of cases, variants and machines as text, so that their differences can be shown.
#pragma once

#include <string>
#include <vector>

#include "core/records/run.hpp"

namespace decodebench::analysis {

/// Returns the traits that make up a case's identity: its parameters, a prefix of each fingerprint,
/// and its `inputs`, `cache` and `stage` settings.
Texts case_traits(const Values& parameters, const Texts& fingerprints, const Values& settings);
/// Returns the traits that make up a variant's identity: its options and `env`.
Texts variant_traits(const Values& options, const Texts& env);
Texts machine_traits(const Machine& machine);

}  // namespace decodebench::analysis
