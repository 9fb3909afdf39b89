// The decoders' back end for the `vulkan` device.
#pragma once

#include "vae/runtime/backend.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae::vulkan {

OpenBackend backend_for(const plugin::Job& job, const Optimisations& optimisations);

}  // namespace vae::vulkan
