#include "core/runner/pairing.hpp"

#include <algorithm>

#include "core/runner/schedule.hpp"
#include "core/stats/verdict.hpp"

namespace decodebench::runner {

bool gains_by_slicing(const campaign::Settings& settings, std::span<const Seconds> calls) {
  if (calls.size() < 2 || settings.stage != Stage::run || settings.cold_cache) return false;
  if (settings.pairing != campaign::Pairing::automatic)
    return settings.pairing == campaign::Pairing::sliced;
  constexpr double fewest_slices = 5;
  // A call that is stopped for less of its time would hide that it goes on meanwhile.
  constexpr double widest_ratio = 8;
  const auto [quickest, slowest] = std::ranges::minmax(calls);
  return least_replicates(settings) >= stats::fewest_replicates &&
         quickest >= fewest_slices * settings.slice_time && slowest <= widest_ratio * quickest;
}

std::vector<Seconds> slices_for(std::span<const Seconds> calls, Seconds shortest) {
  const Seconds quickest = std::max(std::ranges::min(calls), shortest);
  std::vector<Seconds> slices;
  for (const Seconds call : calls) slices.push_back(shortest * std::max(call / quickest, 1.0));
  return slices;
}

bool Waiting::is_habit() const { return waits >= 2 && 200 * waits > slices; }

std::optional<Doubt> doubt_about_slicing(std::span<const SlicingTrial> trials, Seconds slice) {
  for (std::size_t place = 0; place < trials.size(); ++place) {
    if (trials[place].sliced < 0.95 * trials[place].whole)
      return Doubt{place, "takes less time in slices, as if it went on while it was stopped"};
  }
  // Fine slices switch `more` times as often. A cost of 1% in the usual ones is then `more`
  // percent.
  const double more = std::clamp(slice / fine_slice - 1, 5.0, 19.0);
  const auto cost = [](const SlicingTrial& trial) { return trial.fine / trial.sliced; };
  const auto [least, most] = std::ranges::minmax_element(trials, {}, cost);
  // The machine's drift cancels in the first test, and not in the second.
  if (cost(*most) / cost(*least) > 1 + 0.01 * more || cost(*most) > 1 + 0.03 * more) {
    return Doubt{static_cast<std::size_t>(most - trials.begin()),
                 "pays for each switch, as code that is bound by the caches does"};
  }
  return std::nullopt;
}

}  // namespace decodebench::runner
