// Declares the decoder variants for the `cpu` device.
#pragma once

#include "vae/workload/request.hpp"

namespace vae::cpu {

dcb_variant describe_original();
dcb_variant describe_optimized();
dcb_variant describe_reference();
/// Looks up the library's extensions. The only one is DCB_VAE_LAYERS.
const void* offer_layers(const void* self, const char* id);

}  // namespace vae::cpu
