// Generates conv2d's inputs from a seed. Every supported type holds their values exactly.
#pragma once

#include "conv2d/problem.hpp"

namespace conv2d {

/// Writes the same integers from 0 to 127 in each type of `dtype_names`, and any residual.
void make_conv_inputs(std::uint64_t seed, plugin::Tensors inputs);

}  // namespace conv2d
