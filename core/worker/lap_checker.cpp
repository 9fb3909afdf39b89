#include "core/worker/lap_checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/protocol/difference.hpp"

namespace decodebench::worker {

LapChecker::LapChecker(const SharedBuffers& buffers, bool groups_calls) : buffers_(buffers) {
  // Only short calls are grouped into one sample, and no CPU writes more than this in such a call.
  constexpr std::size_t max_grouped_bytes = 128U << 20U;
  if (groups_calls || buffers.layout().bytes() <= max_grouped_bytes) allocate();
}

void LapChecker::allocate() {
  for (std::size_t slot = 0; slot < buffers_.layout().slots(); ++slot) {
    for (const TensorSpec& output : buffers_.layout().outputs())
      first_answers_.emplace_back(output.bytes(), '\0');
  }
}

bool LapChecker::has_in_place_output() const {
  return std::ranges::any_of(buffers_.layout().outputs(), [](const TensorSpec& output) {
    return output.in_place_input.has_value();
  });
}

void LapChecker::compare(std::int64_t call, const protocol::TakeSample& request) {
  if (first_answers_.empty()) allocate();
  const std::vector<TensorSpec>& outputs = buffers_.layout().outputs();
  const std::size_t slot = static_cast<std::size_t>(call) % request.slots;
  for (std::size_t i = 0; i < request.limits.size(); ++i) {
    std::string& first = first_answers_[slot * outputs.size() + i];
    const std::string_view answer = as_string_view(buffers_.output(slot, i));
    if (static_cast<std::size_t>(call) == slot) {
      first = answer;
    } else if (const Difference error = difference(outputs[i], answer, first);
               error.exceeds(request.limits[i])) {
      throw Failure(
          Status::wrong,
          fmt::format("two calls on one input disagree at {}: call {} of a sample got {}, and call "
                      "{} got {}",
                      element_name(outputs[i], error.worst_index), slot + 1,
                      element_text(outputs[i], first, error.worst_index), call + 1,
                      element_text(outputs[i], answer, error.worst_index)));
    }
  }
}

void LapChecker::reset_outputs(std::int64_t call, const protocol::TakeSample& request) const {
  const std::vector<TensorSpec>& outputs = buffers_.layout().outputs();
  const std::size_t slot = static_cast<std::size_t>(call) % request.slots;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::span<std::byte> output = buffers_.output(slot, i);
    if (const std::optional<std::size_t> input = outputs[i].in_place_input) {
      std::memcpy(output.data(), buffers_.input(slot, *input).data(), output.size());
    } else if (static_cast<std::size_t>(call) != slot) {
      std::memset(output.data(), std::to_integer<int>(poison), output.size());
    }
  }
}

}  // namespace decodebench::worker
