// Reads a tensor's elements whatever their type.
#pragma once

#include <cstddef>
#include <span>

#include "core/protocol/descriptions.hpp"
#include "core/protocol/messages.hpp"
#include "tensorfile/float16.hpp"

namespace decodebench {

template <class T, class Byte>
auto view_as(std::span<Byte> bytes) {
  return std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T));
}

/// A function from an index to that element as a double.
template <class T>
struct Elements {
  explicit Elements(std::span<const std::byte> bytes) : all(view_as<const T>(bytes)) {}
  double operator()(std::size_t index) const { return static_cast<double>(all[index]); }

  std::span<const T> all;
};

template <float (*Widen)(std::uint16_t)>
struct HalfElements {
  explicit HalfElements(std::span<const std::byte> bytes)
      : all(view_as<const std::uint16_t>(bytes)) {}
  double operator()(std::size_t index) const { return Widen(all[index]); }

  std::span<const std::uint16_t> all;
};

/// Calls `visitor` with the Elements of the tensor's type. Throws a Failure if it is unsupported.
template <class Visitor>
auto with_elements(const TensorSpec& spec, std::span<const std::byte> bytes, Visitor visitor) {
  using tensorfile::from_bf16;
  using tensorfile::from_fp16;
  const auto is = [&](int code, int bits) { return spec.code == code && spec.bits == bits; };
  if (is(DCB_DTYPE_FLOAT, 32)) return visitor(Elements<float>(bytes));
  if (is(DCB_DTYPE_FLOAT, 64)) return visitor(Elements<double>(bytes));
  if (is(DCB_DTYPE_FLOAT, 16)) return visitor(HalfElements<from_fp16>(bytes));
  if (is(DCB_DTYPE_BFLOAT, 16)) return visitor(HalfElements<from_bf16>(bytes));
  if (is(DCB_DTYPE_INT, 8)) return visitor(Elements<std::int8_t>(bytes));
  if (is(DCB_DTYPE_INT, 16)) return visitor(Elements<std::int16_t>(bytes));
  if (is(DCB_DTYPE_INT, 32)) return visitor(Elements<std::int32_t>(bytes));
  if (is(DCB_DTYPE_INT, 64)) return visitor(Elements<std::int64_t>(bytes));
  if (is(DCB_DTYPE_UINT, 8)) return visitor(Elements<std::uint8_t>(bytes));
  if (is(DCB_DTYPE_UINT, 16)) return visitor(Elements<std::uint16_t>(bytes));
  if (is(DCB_DTYPE_UINT, 32)) return visitor(Elements<std::uint32_t>(bytes));
  if (is(DCB_DTYPE_UINT, 64)) return visitor(Elements<std::uint64_t>(bytes));
  throw Failure(Status::error, "tensor '" + spec.name + "' has a type that cannot be checked");
}

}  // namespace decodebench
