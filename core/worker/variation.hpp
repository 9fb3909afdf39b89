// Makes the user's one input into many, so that no answer to one serves for another.
#pragma once

#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

/// The values keep their range, and zeros and signs stay as they are. Integers that are sorted or
/// distinct stay so. Those things decide what the work costs, and whether it can be done at all.
void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice);

}  // namespace decodebench::worker
