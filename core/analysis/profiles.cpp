#include "core/analysis/profiles.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

/// Pairs the entries of two profiles by their keys.
std::map<std::string, FunctionTimes> side_by_side(const Numbers& before, const Numbers& after) {
  std::map<std::string, FunctionTimes> both;
  for (const auto& [key, seconds] : before) both[key].before = seconds;
  for (const auto& [key, seconds] : after) both[key].after = seconds;
  for (auto& [key, times] : both) times.function = key;
  return both;
}

}  // namespace

std::vector<FunctionTimes> changed_functions(const Numbers& before, const Numbers& after) {
  constexpr std::size_t max_functions = 10;
  std::vector<FunctionTimes> functions;
  FunctionTimes whole;
  for (const auto& [name, times] : side_by_side(self_times(before), self_times(after))) {
    functions.push_back(times);
    whole.before += times.before;
    whole.after += times.after;
  }
  std::ranges::stable_sort(functions, std::greater(),
                           [](const FunctionTimes& times) { return std::abs(times.change()); });
  // A change of under 0.5% of the call is mostly the sampling's noise. The largest is shown anyway.
  const auto is_shown = [&](const FunctionTimes& times) {
    return std::abs(times.change()) >= std::max(whole.before, whole.after) / 200;
  };
  const auto shown = static_cast<std::size_t>(std::ranges::count_if(functions, is_shown));
  functions.resize(std::min(functions.size(), std::clamp<std::size_t>(shown, 1, max_functions)));
  std::ranges::stable_partition(
      functions, [&](const FunctionTimes& times) { return times.change() * whole.change() > 0; });
  return functions;
}

CallNode merge_call_trees(const Numbers& before, const Numbers& after) {
  CallNode root{{"all"}};
  for (const auto& [stack, times] : side_by_side(before, after)) {
    const auto add_to = [&own = times](CallNode& node) {
      node.times.before += own.before;
      node.times.after += own.after;
      node.width += std::max(own.before, own.after);
    };
    CallNode* node = &root;
    add_to(*node);
    for (const std::string& function : split(stack, ';')) {
      const auto known = std::ranges::find(
          node->callees, function, [](const CallNode& callee) { return callee.times.function; });
      node = known != node->callees.end() ? &*known
                                          : &node->callees.emplace_back(CallNode{{function}});
      add_to(*node);
    }
  }
  return root;
}

}  // namespace decodebench::analysis
