// Answers "why?" for a finished run, by profiling its variants in untimed runs.
#pragma once

#include "core/operations/progress.hpp"
#include "core/store/store.hpp"

namespace decodebench::operations {

/// Profiles the cases that changed most, or the likeliest one if none has a verdict, and stores the
/// profiles with the run. A variant that cannot be profiled gets a remark, and nothing else
/// changes. Ctrl-C ends the profiling, and keeps what is done.
void profile_run(const campaign::Plan& plan, std::int64_t run, store::Store& store,
                 Progress& progress);

}  // namespace decodebench::operations
