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

method::SampleResult ProfiledBench::sample(std::size_t variant,
                                           const protocol::TakeSample& request) {
  const TimeProfile::Scope scope(profile_, Activity::checking);
  method::SampleResult outcome = bench_.sample(variant, request);
  profile_.add(Activity::races, outcome.timing.wall * static_cast<double>(request.calls));
  return outcome;
}

std::vector<method::SampleResult> ProfiledBench::sample_in_slices(
    std::span<const method::Turn> turns) {
  const TimeProfile::Scope scope(profile_, Activity::checking);
  std::vector<method::SampleResult> outcomes = bench_.sample_in_slices(turns);
  for (const method::SampleResult& outcome : outcomes)
    profile_.add(Activity::races, outcome.timing.wall);
  return outcomes;
}

}  // namespace decodebench::tuning
