#include "vae/schedule/arena.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace vae {

ArenaPlan plan_arena(std::span<const Lifetime> buffers) {
  constexpr std::size_t unit = ArenaPlan::alignment;
  std::vector<std::size_t> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return buffers[i].bytes; });

  const auto size_of = [&](std::size_t i) { return (buffers[i].bytes + unit - 1) / unit * unit; };
  ArenaPlan plan{.offsets = std::vector<std::size_t>(buffers.size())};
  std::multimap<std::size_t, std::size_t> placed;  // Maps offsets to buffers.
  for (const std::size_t index : order) {
    std::size_t offset = 0;
    for (const auto& [start, other] : placed) {
      if (buffers[other].last < buffers[index].first ||
          buffers[index].last < buffers[other].first) {
        continue;
      }
      if (offset + size_of(index) <= start) break;
      offset = std::max(offset, start + size_of(other));
    }
    plan.offsets[index] = offset;
    placed.emplace(offset, index);
    plan.bytes = std::max(plan.bytes, offset + size_of(index));
  }
  return plan;
}

}  // namespace vae
