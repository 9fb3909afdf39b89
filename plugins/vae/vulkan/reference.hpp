// Declares the `reference` variant for Vulkan. Only its matrix products run on the GPU, in a shader
// of their own.
#pragma once

#include <decodebench/plugin.h>

namespace vae::vulkan {

dcb_variant describe_reference();

}  // namespace vae::vulkan
