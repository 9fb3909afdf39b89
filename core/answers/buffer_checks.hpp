// Prepares the shared buffers before a sample, and checks them for stray writes and missing values
// afterwards. This happens in the runner, where no plugin can interfere.
#pragma once

#include <optional>

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"

namespace decodebench::answers {

/// Prepares the first `slots` slots: copies the inputs from `source`, fills the outputs with
/// poison, and fills the guard zones between the tensors.
void prepare_buffers(const SharedBuffers& buffers, const SharedBuffers& source, std::size_t slots);

/// Returns the first fault: a changed guard zone or input, or an output that is unwritten or not
/// finite. Integer outputs have no spare value for poison, so only a comparison finds their faults.
std::optional<Failure> check_buffers(const SharedBuffers& buffers, const SharedBuffers& source,
                                     std::size_t slots);

}  // namespace decodebench::answers
