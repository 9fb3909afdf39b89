// What tells two like things apart, in words.
#pragma once

#include <string>
#include <vector>

#include "core/records/run.hpp"

namespace decodebench::analysis {

/// What makes a case's identity, as text: its parameters, the start of its fingerprints, and its
/// kind of input, cache and stage.
Texts case_traits(const Values& parameters, const Texts& fingerprints, const Values& settings);
/// What makes a variant's: its options and `env`.
Texts variant_traits(const Values& options, const Texts& env);
Texts machine_traits(const Machine& machine);

}  // namespace decodebench::analysis
