// The decoders for the `cpu` device.
#pragma once

#include "vae/workload/request.hpp"

namespace vae::cpu {

dcb_variant describe_original();
dcb_variant describe_optimized();
dcb_variant describe_reference();
/// The library's extensions.
const void* offer_layers(const void* self, const char* id);

}  // namespace vae::cpu
