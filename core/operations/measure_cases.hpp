// Measures the cases of a stored run, and saves each replicate.
#pragma once

#include "core/operations/progress.hpp"
#include "core/store/store.hpp"

namespace decodebench::operations {

/// Measures every case of `run` that is not finished. Throws Interrupted, after saving, on Ctrl-C.
void measure_cases(const campaign::Plan& plan, RunRecord run, store::Store& store,
                   Progress& progress);

}  // namespace decodebench::operations
