// Runs a 1x1 convolution to fewer channels in place, on an NHWC tensor. It goes through the pixels
// in bands, and each band's result overwrites input that has already been read.
#pragma once

#include "vae/cpu/primitive_steps.hpp"

namespace vae::cpu {

bool can_convolve_in_place(const ConvSpec& spec);

/// `new_buffer` takes a size in bytes, and returns the number of a new scratch buffer.
Program::Step in_place_conv_step(const ConvSpec& spec, const FilterSource& filter,
                                 std::size_t buffer,
                                 const std::function<std::size_t(std::size_t)>& new_buffer);

}  // namespace vae::cpu
