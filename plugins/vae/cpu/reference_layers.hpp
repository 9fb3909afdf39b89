// Supplies the reference's convolution and attention on the CPU, as matrix products.
#pragma once

#include "vae/reference/reference.hpp"

namespace vae::cpu {

ReferenceDevice reference_device();

}  // namespace vae::cpu
