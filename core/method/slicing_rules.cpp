#include "core/method/slicing_rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/method/rules.hpp"
#include "core/stats/descriptive.hpp"
#include "core/stats/verdict.hpp"

namespace decodebench::method {
namespace {

std::vector<double> logarithms(std::span<const Seconds> times) {
  std::vector<double> logs;
  for (const Seconds time : times) logs.push_back(std::log(time.count()));
  return logs;
}

Seconds total_of(std::span<const Seconds> times) { return std::reduce(times.begin(), times.end()); }

/// Returns the logarithm of how much better `one` looks against `rival` in slices than in whole
/// calls. The whole round that adds most to that is left out, since any call may stall.
double slicing_bias(const TimedBothWays& one, const TimedBothWays& rival) {
  double least = HUGE_VAL;
  for (std::size_t round = 0; round < one.whole.size(); ++round)
    least = std::min(least, (total_of(one.whole) - one.whole[round]) /
                                (total_of(rival.whole) - rival.whole[round]));
  return std::log(least / (total_of(one.sliced) / total_of(rival.sliced)));
}

/// Returns the standard error of `slicing_bias`. The machine's noise is taken from the steadier of
/// the two, because a wait that comes in only some calls makes its variant's whole calls uneven.
double slicing_bias_error(const TimedBothWays& one, const TimedBothWays& rival) {
  const double noise =
      std::min(stats::deviation(logarithms(one.whole)), stats::deviation(logarithms(rival.whole)));
  std::vector<double> ratios = logarithms(one.sliced);
  std::ranges::transform(ratios, logarithms(rival.sliced), ratios.begin(), std::minus());
  const double spread = ratios.size() > 1 ? stats::deviation(ratios) : 0;
  return std::sqrt((2 * noise * noise + spread * spread) / static_cast<double>(one.whole.size()) +
                   spread * spread / static_cast<double>(ratios.size()));
}

}  // namespace

bool gains_by_slicing(const campaign::Settings& settings, std::span<const Seconds> calls) {
  if (calls.size() < 2 || settings.stage != Stage::run || settings.cold_cache) return false;
  if (settings.pairing != campaign::Pairing::automatic)
    return settings.pairing == campaign::Pairing::sliced;
  constexpr double fewest_slices = 5;
  // A much slower variant is suspended for so little of its time that we could not tell if its work
  // went on meanwhile.
  constexpr double widest_ratio = 8;
  const auto [quickest, slowest] = std::ranges::minmax(calls);
  return least_replicates(settings) >= stats::min_replicates &&
         quickest >= fewest_slices * settings.slice_time && slowest <= widest_ratio * quickest;
}

std::vector<Seconds> slices_for(std::span<const Seconds> calls, Seconds shortest) {
  const Seconds quickest = std::max(std::ranges::min(calls), shortest);
  std::vector<Seconds> slices;
  for (const Seconds call : calls) slices.push_back(shortest * std::max(call / quickest, 1.0));
  return slices;
}

bool WaitCount::is_frequent() const { return waits >= 2 && 200 * waits > slices; }

std::optional<Objection> objection_to_slicing(std::span<const SlicingTrial> trials, Seconds slice) {
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (trials[index].sliced < 0.95 * trials[index].whole)
      return Objection{index, "takes less time in slices, as if it went on while it was stopped"};
  }
  // Fine slices switch `extra_switches` times as often. So a switching cost of 1% in the usual
  // slices shows as `extra_switches` percent in the fine ones.
  const double extra_switches = std::clamp(slice / fine_slice - 1, 5.0, 19.0);
  const auto cost = [](const SlicingTrial& trial) { return trial.fine / trial.sliced; };
  const auto [least, most] = std::ranges::minmax_element(trials, {}, cost);
  // Comparing two variants' costs cancels the machine's drift, so that test has the tighter limit.
  if (cost(*most) / cost(*least) > 1 + 0.01 * extra_switches ||
      cost(*most) > 1 + 0.03 * extra_switches) {
    return Objection{static_cast<std::size_t>(most - trials.begin()),
                     "pays for each switch, as code that is bound by the caches does"};
  }
  return std::nullopt;
}

std::optional<std::size_t> find_favoured_by_slices(std::span<const TimedBothWays> variants,
                                                   double tail) {
  if (variants.empty() || variants.front().whole.size() < 3 || variants.front().sliced.empty())
    return std::nullopt;
  const double errors =
      stats::t_critical(static_cast<double>(variants.front().whole.size() - 1), tail);
  std::optional<std::size_t> worst;
  double largest = 0.01;
  for (std::size_t index = 0; index < variants.size(); ++index) {
    for (const TimedBothWays& rival : variants) {
      const double proved = slicing_bias(variants[index], rival) -
                            errors * slicing_bias_error(variants[index], rival);
      if (proved <= largest) continue;
      largest = proved;
      worst = index;
    }
  }
  return worst;
}

}  // namespace decodebench::method
