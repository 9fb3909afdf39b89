// The patch kernel's entry points. Callers use `pack` and `multiply` in kernels.hpp.
#pragma once

#include "kernels/hip/kernels.hpp"

namespace kernels::hip {

std::int64_t patch_packed_elements(const Operand& operand);
void pack_for_patches(const Operand& operand, Dtype dtype, void* to, gpu::Stream stream);
void multiply_patches(const Product& product, gpu::Stream stream);

}  // namespace kernels::hip
