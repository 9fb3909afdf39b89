// Declares the decoder variants for the `hip` device.
#pragma once

#include <decodebench/plugin.h>

namespace vae::hip {

dcb_variant describe_original();
dcb_variant describe_optimized();
dcb_variant describe_reference();

}  // namespace vae::hip
