// Sets the shared buffers up before a sample, and looks for foul play after it. This happens in the
// runner, where no plugin can reach it.
#pragma once

#include <optional>
#include <string>

#include "core/protocol/buffers.hpp"

namespace decodebench::answers {

/// How a fault speaks of such values.
inline constexpr const char* not_finite = "are NaN or infinite";

/// For the first `slots` slots: copies the inputs from `source`, poisons the outputs and paints the
/// guards.
void prepare_buffers(const SharedBuffers& buffers, const SharedBuffers& source, std::size_t slots);

/// The first fault: a guard or an input changed, or an output unwritten or not finite. Integer
/// outputs have no value to spare for poison, so only a comparison can fault those.
std::optional<std::string> check_buffers(const SharedBuffers& buffers, const SharedBuffers& source,
                                         std::size_t slots);

/// Which kind a fault is, where it is not in the output's values.
bool is_stray_write(std::string_view fault);
bool is_write_to_input(std::string_view fault);

}  // namespace decodebench::answers
