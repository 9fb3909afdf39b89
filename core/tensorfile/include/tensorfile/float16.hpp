// Converts between float and the 16-bit and 8-bit floating-point formats. Widening is exact, and
// narrowing rounds to the nearest even.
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

inline float from_e5m2(std::uint8_t bits) {
  return from_fp16(static_cast<std::uint16_t>(bits << 8U));
}

/// E4M3 has no infinity, and one NaN of each sign.
inline float from_e4m3(std::uint8_t bits) {
  const auto sign = static_cast<std::uint16_t>((bits & 0x80U) << 8U);
  if ((bits & 0x7fU) == 0x7fU) return from_fp16(sign | 0x7e00U);
  return from_fp16(sign | static_cast<std::uint16_t>((bits & 0x7fU) << 7U)) * 256;
}

inline std::uint16_t to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return static_cast<std::uint16_t>(
      (is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U);
}

inline std::uint16_t to_fp16(float value) {
  const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(value) & 0x7fffffffU;
  std::uint32_t rest = magnitude > 0x7f800000U ? 0x7e00 : 0x7c00;
  if (magnitude < 0x38800000U) {
    // The result is subnormal. Adding 0.5 makes the float's last bit worth as much as an fp16
    // subnormal's, so the addition does the rounding.
    rest = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
  } else if (magnitude < 0x47800000U) {
    rest = (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13U & 1U)) >> 13U;
  }
  return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) >> 16U & 0x8000U) | rest);
}

}  // namespace decodebench::tensorfile
