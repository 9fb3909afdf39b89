// Derives many inputs from the user's one, so that a variant cannot reuse an earlier answer.
#pragma once

#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

/// Perturbs a tensor in place. The values keep their range, zeros and signs, and integers that are
/// sorted or distinct stay so, since those properties decide the work's cost and validity.
void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice);

}  // namespace decodebench::worker
