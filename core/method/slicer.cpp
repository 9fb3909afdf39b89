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

void Slicer::decide(const Group& active) {
  on_ = false;
  times_.clear();
  std::vector<Seconds> calls;
  for (const std::size_t variant : active) {
    if (contestants_[variant].groups_calls()) return;
    calls.push_back(contestants_[variant].call_time());
  }
  if (slices_ == nullptr || !gains_by_slicing(settings_, calls)) return;
  for (const std::size_t variant : active) {
    const std::string obstacle = slices_->obstacle_to_slicing(variant, active.size());
    if (!obstacle.empty()) return race_.reject(variant, obstacle);
  }
  on_ = settings_.pairing == campaign::Pairing::sliced || passes_trials(active);
}

bool Slicer::passes_trials(const Group& active) {
  std::vector<SlicingTrial> trials;
  for (const std::size_t variant : active) trials.push_back({contestants_[variant].call_time()});
  for (int number = 1;; ++number) {
    race_.step("trying slices");
    const auto fine = try_round(active, fine_slice);
    const auto sliced = fine ? try_round(active, settings_.slice_time) : std::nullopt;
    if (!fine || !sliced) return false;
    for (std::size_t i = 0; i < active.size(); ++i)
      trials[i] = {trials[i].whole, (*fine)[i], (*sliced)[i]};
    const std::optional<Objection> objection = objection_to_slicing(trials, settings_.slice_time);
    if (!objection) break;
    if (number == slicing_trials) {
      race_.reject(active[objection->index], objection->reason);
      return false;
    }
    for (std::size_t i = 0; i < active.size(); ++i) {
      race_.attempt(active[i], [&](Contestant& one) {
        trials[i].whole = std::min(trials[i].whole, one.time_whole_call(random_()));
      });
      if (contestants_[active[i]].is_out()) return false;
    }
  }
  // The sliced times share the machine's drift, so their ratios are truer than the warm-up's.
  for (std::size_t i = 0; i < active.size(); ++i)
    contestants_[active[i]].set_call_time(trials[i].sliced);
  // Two rounds of whole calls come in a row, to catch whatever a variant does in every second call.
  for (int round = 0; round < 2; ++round) {
    if (!time_whole_round(active)) return false;
  }
  return true;
}

std::optional<std::vector<Seconds>> Slicer::try_round(const Group& active, Seconds slice) {
  bench_.set_inputs({SampleInputs::Purpose::warm_up, random_()});
  std::vector<Seconds> times;
  for (const std::optional<Timing>& timing : run_round(active, slice)) {
    if (!timing) return std::nullopt;
    times.push_back(timing->wall);
  }
  return rejects_for_waiting(active) ? std::nullopt : std::optional(times);
}

std::vector<std::optional<Timing>> Slicer::run_round(const Group& order, Seconds slice) {
  std::vector<Seconds> calls;
  for (const std::size_t variant : order)
    calls.push_back(contestants_[variant].expected_call_time());
  std::vector<Turn> turns;
  for (const Seconds own : slices_for(calls, slice)) turns.push_back({order[turns.size()], own});
  const std::vector<SampleResult> results = slices_->sample_in_slices(turns);
  std::vector<std::optional<Timing>> timings(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    race_.attempt(order[i], [&](Contestant& one) { timings[i] = one.accept_sliced(results[i]); });
  return timings;
}

bool Slicer::rejects_for_waiting(const Group& group) const {
  const auto waiter = std::ranges::find_if(
      group, [&](std::size_t variant) { return contestants_[variant].wait_count().is_frequent(); });
  if (waiter == group.end() || settings_.pairing == campaign::Pairing::sliced) return false;
  race_.reject(*waiter, "sleeps or waits for I/O, which goes on while it is stopped");
  return true;
}

void Slicer::take_samples(const Group& order, Sample place) {
  const std::vector<std::optional<Timing>> timings = run_round(order, settings_.slice_time);
  on_ = !rejects_for_waiting(order);
  if (!on_) throw SlicesRejected{};
  for (std::size_t i = 0; i < order.size(); ++i, ++place.position) {
    if (const std::optional<Timing>& timing = timings[i]) {
      contestants_[order[i]].add_sample(place, *timing);
      times_[order[i]].sliced.push_back(timing->wall);
    }
  }
}

bool Slicer::time_whole_round(const Group& active) {
  race_.step("timing whole calls");
  Group order = active;
  std::ranges::shuffle(order, random_);
  const std::uint64_t seed = random_();
  for (const std::size_t variant : order)
    race_.attempt(variant, [&](Contestant& one) {
      times_[variant].whole.push_back(one.time_whole_call(seed));
    });
  return std::ranges::none_of(active,
                              [&](std::size_t variant) { return contestants_[variant].is_out(); });
}

std::optional<std::size_t> Slicer::find_favoured(const Group& active, double tail) {
  std::vector<TimedBothWays> all;
  for (const std::size_t variant : active) all.push_back(times_[variant]);
  const std::optional<std::size_t> index = find_favoured_by_slices(all, tail);
  return index ? std::optional(active[*index]) : std::nullopt;
}

void Slicer::check_against_whole_calls(const Group& active) {
  if (!on_ || active.size() < 2 || settings_.pairing == campaign::Pairing::sliced) return;
  constexpr double suspicion = 0.2;
  constexpr int most_whole_rounds = 3;
  for (int round = 0; round < most_whole_rounds && time_whole_round(active); ++round) {
    // After ten rounds, weaker evidence rejects slices, since whole calls are always safe.
    const double significance = times_[active.front()].whole.size() < 10 ? 0.005 : 0.05;
    if (const std::optional<std::size_t> variant = find_favoured(active, significance)) {
      on_ = false;
      race_.reject(*variant, "seems quicker in slices than its whole calls show it to be");
      throw SlicesRejected{};
    }
    if (!find_favoured(active, suspicion)) return;
  }
}

}  // namespace decodebench::method
