// Derives many inputs from the user's one, so that a variant cannot reuse an earlier answer.
#pragma once

#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

/// Rounds a value to the tensor's type, and stores it. An integer saturates.
void store_element(const TensorSpec& spec, std::span<std::byte> bytes, std::size_t index,
                   double value);

/// Returns a number between -1 and 1 that depends only on the value's magnitude and on `salt`.
double hash_to_uniform(double value, std::uint64_t salt);

/// Perturbs a tensor in place. The values keep their range, zeros and signs, and integers that are
/// sorted or distinct stay so, since those properties decide the work's cost and validity.
void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice);

}  // namespace decodebench::worker
