// The two 16-bit floating-point formats, widened exactly.
#pragma once

#include <bit>
#include <cstdint>

namespace decodebench::tensorfile {

inline float from_bf16(std::uint16_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
}

inline float from_fp16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16U;
  const std::uint32_t rest = (bits & 0x7fffU) << 13U;
  if ((bits & 0x7c00U) == 0x7c00U) return std::bit_cast<float>(sign | 0x7f800000U | rest);
  // Multiplying moves the exponent's bias from 15 to 127, and normalises subnormals.
  return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

}  // namespace decodebench::tensorfile
