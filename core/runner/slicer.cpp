#include "core/runner/slicer.hpp"

#include <algorithm>

namespace decodebench::runner {

Slicer::Slicer(const campaign::Settings& settings, Bench& bench,
               std::vector<Contestant>& contestants, Random& random, Race race)
    : settings_(settings),
      bench_(bench),
      contestants_(contestants),
      random_(random),
      race_(std::move(race)) {}

void Slicer::decide(const Group& living) {
  on_ = false;
  std::vector<Seconds> calls;
  for (const std::size_t variant : living) {
    if (contestants_[variant].groups_calls()) return;
    calls.push_back(contestants_[variant].call());
  }
  if (!bench_.has_workers() || !gains_by_slicing(settings_, calls)) return;
  for (const std::size_t variant : living) {
    const std::string obstacle = bench_.obstacle_to_slicing(variant, living.size());
    if (!obstacle.empty()) return race_.object(variant, obstacle);
  }
  on_ = settings_.pairing == campaign::Pairing::sliced || passes_trials(living);
}

bool Slicer::passes_trials(const Group& living) {
  std::vector<SlicingTrial> trials;
  for (const std::size_t variant : living) trials.push_back({contestants_[variant].call()});
  for (int number = 1;; ++number) {
    race_.step("trying slices");
    const auto fine = try_round(living, fine_slice);
    const auto sliced = fine ? try_round(living, settings_.slice_time) : std::nullopt;
    if (!fine || !sliced) return false;
    for (std::size_t i = 0; i < living.size(); ++i)
      trials[i] = {trials[i].whole, (*fine)[i], (*sliced)[i]};
    const std::optional<Doubt> doubt = doubt_about_slicing(trials, settings_.slice_time);
    if (!doubt) break;
    if (number == slicing_trials) {
      race_.object(living[doubt->place], doubt->reason);
      return false;
    }
    for (std::size_t i = 0; i < living.size(); ++i) {
      race_.attempt(living[i], [&](Contestant& one) {
        trials[i].whole = std::min(trials[i].whole, one.time_whole());
      });
      if (contestants_[living[i]].out()) return false;
    }
  }
  // These are in better proportion than the whole calls were.
  for (std::size_t i = 0; i < living.size(); ++i)
    contestants_[living[i]].set_call(trials[i].sliced);
  return true;
}

std::optional<std::vector<Seconds>> Slicer::try_round(const Group& living, Seconds slice) {
  bench_.feed({Feed::Use::warm_up, random_()});
  std::vector<Seconds> times;
  for (const std::optional<Timing>& timing : run_round(living, slice)) {
    if (!timing) return std::nullopt;
    times.push_back(timing->wall);
  }
  return finds_waiting(living) ? std::nullopt : std::optional(times);
}

std::vector<std::optional<Timing>> Slicer::run_round(const Group& order, Seconds slice) {
  std::vector<Seconds> calls;
  for (const std::size_t variant : order) calls.push_back(contestants_[variant].pace());
  std::vector<Turn> turns;
  for (const Seconds own : slices_for(calls, slice)) turns.push_back({order[turns.size()], own});
  const std::vector<Outcome> outcomes = bench_.sample_in_slices(turns);
  std::vector<std::optional<Timing>> timings(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    race_.attempt(order[i], [&](Contestant& one) { timings[i] = one.take_sliced(outcomes[i]); });
  return timings;
}

bool Slicer::finds_waiting(const Group& group) const {
  const auto idler = std::ranges::find_if(
      group, [&](std::size_t variant) { return contestants_[variant].waiting().is_habit(); });
  if (idler == group.end() || settings_.pairing == campaign::Pairing::sliced) return false;
  race_.object(*idler, "sleeps or waits for I/O, which goes on while it is stopped");
  return true;
}

bool Slicer::take_samples(const Group& order, Sample place) {
  const std::vector<std::optional<Timing>> timings = run_round(order, settings_.slice_time);
  on_ = !finds_waiting(order);
  for (std::size_t i = 0; on_ && i < order.size(); ++i, ++place.position) {
    if (const std::optional<Timing>& timing = timings[i])
      contestants_[order[i]].add_sample(place, *timing);
  }
  return on_;
}

}  // namespace decodebench::runner
