// Chooses how to cut up a job so that it fits its memory budget.
#pragma once

#include "vae/runtime/backend.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae {

/// If nothing fits, throws a DCB_OUT_OF_MEMORY error that gives the least memory that would do.
Approach choose_approach(const Request& request, const Graph& graph,
                         const Optimisations& optimisations, Backend& backend);

/// Adds remarks that tell the user what was chosen automatically.
void explain_approach(const plugin::Host& host, const Request& request,
                      const Optimisations& optimisations, const Approach& approach,
                      std::int64_t tiles);

}  // namespace vae
