// Derives many inputs from the user's one, so that a variant cannot reuse an earlier answer.
#pragma once

#include <bit>
#include <cmath>
#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

/// Rounds a value to the tensor's type, and stores it. An integer saturates.
void store_element(const TensorSpec& spec, std::span<std::byte> bytes, std::size_t index,
                   double value);

/// Returns a number between -1 and 1 that depends only on the value's magnitude and on `salt`.
inline double hash_to_uniform(double value, std::uint64_t salt) {
  // SplitMix64's mixing steps.
  std::uint64_t bits = std::bit_cast<std::uint64_t>(std::abs(value)) ^ salt;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31U))) * 0x1p-63;
}

/// Perturbs a tensor in place. The values keep their range, zeros and signs, and integers that are
/// sorted or distinct stay so, since those properties decide the work's cost and validity.
void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice);

}  // namespace decodebench::worker
