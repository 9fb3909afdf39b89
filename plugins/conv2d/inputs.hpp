// Generates conv2d's inputs from a seed. Every supported type holds their values exactly.
#pragma once

#include "conv2d/problem.hpp"

namespace conv2d {

/// Writes the same integers from 0 to 127 in each type of `dtype_names`, and any residual.
void make_conv_inputs(std::uint64_t seed, plugin::Tensors inputs);

/// The host's own kinds would leave the integers from 0 to 127, so these are the workload's own.
std::vector<plugin::HardInput> hard_conv_inputs();
void make_hard_conv_input(std::string_view kind, plugin::Tensors inputs);

}  // namespace conv2d
