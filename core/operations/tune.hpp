// Searches one variant's tasks, races the winners, and stores those that the races confirm.
#pragma once

#include "core/operations/describe_run.hpp"
#include "core/store/store.hpp"
#include "core/tuning/request.hpp"

namespace decodebench::operations {

/// Returns the id of the run whose cases are the tasks. Its remarks say what was stored. Trials are
/// saved as they come, so an interrupt loses none.
std::int64_t tune(const campaign::Plan& plan, std::size_t variant,
                  const tuning::TuningRequest& request, const RunOrigin& origin,
                  store::Store& store);

}  // namespace decodebench::operations
