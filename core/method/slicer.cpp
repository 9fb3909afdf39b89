#include "core/method/slicer.hpp"

#include <algorithm>

namespace decodebench::method {

Slicer::Slicer(const campaign::Settings& settings, Bench& bench,
               std::vector<Contestant>& contestants, Random& random, Race race)
    : settings_(settings),
      bench_(bench),
      contestants_(contestants),
      random_(random),
      race_(std::move(race)) {}

void Slicer::decide(const Group& living) {
  on_ = false;
  times_.clear();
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
        trials[i].whole = std::min(trials[i].whole, one.time_whole(random_()));
      });
      if (contestants_[living[i]].out()) return false;
    }
  }
  // These are in better proportion than the whole calls were.
  for (std::size_t i = 0; i < living.size(); ++i)
    contestants_[living[i]].set_call(trials[i].sliced);
  // Two in a row, so that they meet whatever a variant does in every second call.
  for (int round = 0; round < 2; ++round) {
    if (!time_whole_round(living)) return false;
  }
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

void Slicer::take_samples(const Group& order, Sample place) {
  const std::vector<std::optional<Timing>> timings = run_round(order, settings_.slice_time);
  on_ = !finds_waiting(order);
  if (!on_) throw Misled{};
  for (std::size_t i = 0; i < order.size(); ++i, ++place.position) {
    if (const std::optional<Timing>& timing = timings[i]) {
      contestants_[order[i]].add_sample(place, *timing);
      times_[order[i]].sliced.push_back(timing->wall);
    }
  }
}

bool Slicer::time_whole_round(const Group& living) {
  race_.step("timing whole calls");
  Group order = living;
  std::ranges::shuffle(order, random_);
  const std::uint64_t seed = random_();
  for (const std::size_t variant : order)
    race_.attempt(variant,
                  [&](Contestant& one) { times_[variant].whole.push_back(one.time_whole(seed)); });
  return std::ranges::none_of(living,
                              [&](std::size_t variant) { return contestants_[variant].out(); });
}

std::optional<std::size_t> Slicer::find_flattered(const Group& living, double tail) {
  std::vector<TimedBothWays> all;
  for (const std::size_t variant : living) all.push_back(times_[variant]);
  const std::optional<std::size_t> place = flattered_by_slices(all, tail);
  return place ? std::optional(living[*place]) : std::nullopt;
}

void Slicer::check_against_whole_calls(const Group& living) {
  if (!on_ || living.size() < 2 || settings_.pairing == campaign::Pairing::sliced) return;
  constexpr double suspicion = 0.2;
  constexpr int most_whole_rounds = 3;
  for (int round = 0; round < most_whole_rounds && time_whole_round(living); ++round) {
    // A doubt that so many rounds have not cleared needs less proof, since whole calls are always
    // safe.
    const double proof = times_[living.front()].whole.size() < 10 ? 0.005 : 0.05;
    if (const std::optional<std::size_t> variant = find_flattered(living, proof)) {
      on_ = false;
      race_.object(*variant, "seems quicker in slices than its whole calls show it to be");
      throw Misled{};
    }
    if (!find_flattered(living, suspicion)) return;
  }
}

}  // namespace decodebench::method
