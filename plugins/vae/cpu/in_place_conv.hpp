// A 1x1 convolution of an NHWC tensor to fewer channels, written over its own input. It goes
// through the pixels in bands, and a band's result lands on input that has been read.
#pragma once

#include "vae/cpu/primitive_steps.hpp"

namespace vae::cpu {

bool can_convolve_in_place(const ConvSpec& spec);

/// `new_buffer` gives the number of a scratch buffer of so many bytes.
Program::Step in_place_conv_step(const ConvSpec& spec, const FilterSource& filter,
                                 std::size_t buffer,
                                 const std::function<std::size_t(std::size_t)>& new_buffer);

}  // namespace vae::cpu
