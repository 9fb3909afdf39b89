#include "core/tuning/ledger.hpp"

#include <algorithm>
#include <numeric>

namespace decodebench::tuning {

Seconds Ledger::unbooked() const {
  return length() - std::accumulate(totals_.begin(), totals_.end(), Seconds{});
}

std::vector<Tuning::Cost> Ledger::profile() const {
  constexpr std::array names{"measuring candidates: trials",
                             "measuring candidates: races",
                             "starting and building",
                             "checking outputs",
                             "making inputs",
                             "reference answers",
                             "searching",
                             "planning tasks"};
  std::vector<Tuning::Cost> costs{{"other", unbooked()}};
  for (std::size_t i = 0; i < names.size(); ++i) costs.push_back({names.at(i), totals_.at(i)});
  std::ranges::stable_sort(costs, std::greater(), &Tuning::Cost::time);
  return costs;
}

method::Outcome BookedBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  const Ledger::Entry entry(ledger_, Account::checking);
  method::Outcome outcome = bench_.sample(variant, request);
  ledger_.add(Account::races, outcome.timing.wall * static_cast<double>(request.calls));
  return outcome;
}

std::vector<method::Outcome> BookedBench::sample_in_slices(std::span<const method::Turn> turns) {
  const Ledger::Entry entry(ledger_, Account::checking);
  std::vector<method::Outcome> outcomes = bench_.sample_in_slices(turns);
  for (const method::Outcome& outcome : outcomes) ledger_.add(Account::races, outcome.timing.wall);
  return outcomes;
}

}  // namespace decodebench::tuning
