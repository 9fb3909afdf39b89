// Seeded inputs that every type holds exactly.
#pragma once

#include "conv2d/problem.hpp"

namespace conv2d {

/// The same whole numbers from 0 to 127 in each of `dtype_names`, and then the residual, if any.
void make_conv_inputs(std::uint64_t seed, plugin::Tensors inputs);

}  // namespace conv2d
