// The element types of tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kernels {

/// Only conv2d's kernels use int8.
enum class Dtype : std::uint8_t { fp32, fp16, bf16, int8 };

inline std::size_t size_of(Dtype dtype) {
  if (dtype == Dtype::int8) return 1;
  return dtype == Dtype::fp32 ? 4 : 2;
}

/// Parses a type's name. Any other name gives fp32, including tf32, which computes on fp32 tensors.
inline Dtype dtype_named(std::string_view name) {
  if (name == "int8") return Dtype::int8;
  if (name == "fp16") return Dtype::fp16;
  return name == "bf16" ? Dtype::bf16 : Dtype::fp32;
}

inline void* advance_bytes(const void* data, std::size_t bytes) {
  return const_cast<std::byte*>(static_cast<const std::byte*>(data)) + bytes;
}

}  // namespace kernels
