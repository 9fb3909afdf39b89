// The decoders' back end for the `hip` device. It uses our own kernels and, where they load, the
// vendor's libraries.
#pragma once

#include "vae/runtime/backend.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae::hip {

/// Reads the job's options `engine` and `attention_scores`.
OpenBackend backend_for(const plugin::Job& job, const Optimisations& optimisations);

}  // namespace vae::hip
