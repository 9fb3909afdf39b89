#include "core/worker/lap_checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/protocol/difference.hpp"

namespace decodebench::worker {

LapChecker::LapChecker(const SharedBuffers& buffers, bool will_group) : buffers_(buffers) {
  // No CPU writes more than this in the time for which calls are grouped.
  constexpr std::size_t most_grouped = 128U << 20U;
  if (will_group || buffers.layout().bytes() <= most_grouped) make_room();
}

void LapChecker::make_room() {
  for (std::size_t slot = 0; slot < buffers_.layout().slots(); ++slot) {
    for (const TensorSpec& output : buffers_.layout().outputs())
      first_.emplace_back(output.bytes(), '\0');
  }
}

bool LapChecker::in_place() const {
  return std::ranges::any_of(buffers_.layout().outputs(),
                             [](const TensorSpec& output) { return output.starts_as.has_value(); });
}

void LapChecker::compare(std::int64_t call, const protocol::TakeSample& request) {
  if (first_.empty()) make_room();
  const std::vector<TensorSpec>& outputs = buffers_.layout().outputs();
  const std::size_t slot = static_cast<std::size_t>(call) % request.slots;
  for (std::size_t i = 0; i < request.limits.size(); ++i) {
    std::string& first = first_[slot * outputs.size() + i];
    const std::string_view now = as_text(buffers_.output(slot, i));
    if (static_cast<std::size_t>(call) == slot) {
      first = now;
    } else if (const Difference off = difference(outputs[i], now, first);
               off.exceeds(request.limits[i])) {
      throw Failure(
          Status::wrong,
          fmt::format("two calls on one input disagree at {}: call {} of a sample got {}, and call "
                      "{} got {}",
                      element_name(outputs[i], off.worst_at), slot + 1,
                      element_text(outputs[i], first, off.worst_at), call + 1,
                      element_text(outputs[i], now, off.worst_at)));
    }
  }
}

void LapChecker::ready(std::int64_t call, const protocol::TakeSample& request) const {
  const std::vector<TensorSpec>& outputs = buffers_.layout().outputs();
  const std::size_t slot = static_cast<std::size_t>(call) % request.slots;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::span<std::byte> output = buffers_.output(slot, i);
    if (const std::optional<std::size_t> input = outputs[i].starts_as) {
      std::memcpy(output.data(), buffers_.input(slot, *input).data(), output.size());
    } else if (static_cast<std::size_t>(call) != slot) {
      std::memset(output.data(), std::to_integer<int>(poison), output.size());
    }
  }
}

}  // namespace decodebench::worker
