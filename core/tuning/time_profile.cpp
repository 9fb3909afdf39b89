#include "core/tuning/time_profile.hpp"

#include <algorithm>
#include <numeric>

namespace decodebench::tuning {

Seconds TimeProfile::unattributed() const {
  return length() - std::accumulate(totals_.begin(), totals_.end(), Seconds{});
}

std::vector<Tuning::Cost> TimeProfile::costs() const {
  constexpr std::array names{"measuring candidates: trials",
                             "measuring candidates: races",
                             "starting and building",
                             "checking outputs",
                             "making inputs",
                             "reference answers",
                             "searching",
                             "planning tasks"};
  std::vector<Tuning::Cost> costs{{"other", unattributed()}};
  for (std::size_t i = 0; i < names.size(); ++i) costs.push_back({names.at(i), totals_.at(i)});
  std::ranges::stable_sort(costs, std::greater(), &Tuning::Cost::time);
  return costs;
}

}  // namespace decodebench::tuning
