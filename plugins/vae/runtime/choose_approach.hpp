// How a job is cut up so that it fits its memory budget.
#pragma once

#include "vae/runtime/backend.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae {

/// Throws plugin::Error with DCB_OUT_OF_MEMORY, and the least need, if nothing fits.
Approach choose_approach(const Request& request, const Graph& graph,
                         const Optimisations& optimisations, Backend& backend);

/// Tells the reader what was chosen for them.
void explain_approach(const plugin::Host& host, const Request& request,
                      const Optimisations& optimisations, const Approach& approach,
                      std::int64_t tiles);

}  // namespace vae
