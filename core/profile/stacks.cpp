#include "core/profile/stacks.hpp"

#include <algorithm>
#include <cmath>

#include "core/records/result.hpp"

namespace decodebench::profile {

double total_of(const Numbers& counts) {
  double total = 0;
  for (const auto& [stack, count] : counts) total += count;
  return total;
}

Numbers without_start(const Numbers& full, const Numbers& brief) {
  const Numbers in_full = self_times(full);
  Numbers in_brief = self_times(brief);
  Numbers rest;
  for (const auto& [stack, count] : full) {
    const std::string function = innermost_function(stack);
    const double all = in_full.at(function);
    const double start = in_brief[function];
    // The start's own length varies from run to run, and so does the sampling.
    if (all > 1.25 * start + 2 * std::sqrt(start)) rest[stack] = count * (1 - start / all);
  }
  return rest;
}

Numbers share_out(const Numbers& counts, Seconds call) {
  constexpr std::size_t max_stacks = 1000;
  NumberList heaviest_first(counts.begin(), counts.end());
  std::ranges::stable_sort(heaviest_first, std::greater(), &NumberList::value_type::second);
  const double total = total_of(counts);
  Numbers seconds;
  for (std::size_t i = 0; i < heaviest_first.size(); ++i) {
    const auto& [stack, count] = heaviest_first[i];
    seconds[i < max_stacks ? stack : "[other callers];" + innermost_function(stack)] +=
        call.count() * count / total;
  }
  return seconds;
}

}  // namespace decodebench::profile
