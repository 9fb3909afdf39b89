// The one formula that both forms of the CPU's RMS norm share.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/tensor.hpp"

namespace kernels::cpu {

/// Returns what a pixel is multiplied by, given the sum of its squares.
inline float rms_factor(const Norm& norm, float squares) {
  const auto channels = static_cast<float>(norm.channels);
  return std::sqrt(channels) / std::max(std::sqrt(squares + channels * norm.epsilon), 1e-12F);
}

}  // namespace kernels::cpu
