#include "core/method/race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/interrupt.hpp"
#include "core/method/slicer.hpp"
#include "core/stats/verdict.hpp"

namespace decodebench::method {
namespace {

/// The indices of variants that race together.
using Group = std::vector<std::size_t>;

/// A sliced race times one round of whole calls for every so many sliced rounds.
constexpr std::int64_t rounds_per_whole_round = 4;

/// Four rounds balance the order of two variants, and their median survives one stall.
constexpr std::int64_t rounds_in_short_replicate = 4;

/// Thrown when variants that might fit in pairs do not fit in memory together.
struct OutOfMemoryTogether {};

void mark_unchecked(ResultRecord& result) {
  result.status = Status::skipped;
  result.message = "its output has not been checked";
}

class Race {
 public:
  Race(const RaceRules& rules, Bench& bench, CaseRecord& record, const RaceListener& listener)
      : rules_(rules),
        settings_(rules.settings),
        bench_(bench),
        record_(record),
        progress_(record.progress),
        listener_(listener),
        baseline_(static_cast<std::size_t>(
            std::ranges::find(record.results, true, &ResultRecord::baseline) -
            record.results.begin())),
        slicer_(settings_, bench, contestants_, untimed_random_,
                {[this](std::size_t variant, const auto& action) { attempt(variant, action); },
                 [this](std::size_t variant, const std::string& reason) {
                   remark(fmt::format("{}, because {} {}.", whole_calls_remark,
                                      record_.results[variant].variant, reason));
                 },
                 [this](const std::string& activity) { step(activity); }}) {
    for (ResultRecord& result : record.results) enter(result);
  }

  void run() {
    const Group all = all_variants();
    try {
      try {
        record_.stopped_by = progress_.partner ? run_in_pairs(all) : run_group(all);
      } catch (const OutOfMemoryTogether&) {
        remark("The variants did not fit in memory together, so each raced the baseline in turn.");
        for (ResultRecord& result : record_.results) result.samples.clear();
        record_.stopped_by = run_in_pairs(all);
      }
    } catch (const Failure& failure) {
      fail_case(failure);
    }
  }

  void add_short_replicate() try {
    is_short_ = true;
    const Seconds began = bench_.spent();
    RoundOrder order(contestants_.size());
    run_replicate(all_variants(), progress_.replicates, order, Gap::small);
    ++progress_.replicates;
    progress_.spent += bench_.spent() - began;
    if (active_in(all_variants()).empty() || all_challengers_failed(all_variants()))
      record_.stopped_by = Stop::failure;
  } catch (const Failure& failure) {
    fail_case(failure);
  }

 private:
  [[nodiscard]] Group all_variants() const {
    Group all(contestants_.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  void fail_case(const Failure& failure) {
    in_pairs_ = false;
    for (const std::size_t variant : active_in(all_variants())) {
      contestants_[variant].record_failure(failure);
      record_.results[variant].debug_command.clear();  // the case failed, and not this variant
    }
    record_.stopped_by = Stop::failure;
  }

  /// Adds a contestant. In a resumed race, variants that had failed or declined stay out.
  void enter(ResultRecord& result) {
    const std::size_t variant = contestants_.size();
    contestants_.emplace_back(variant, result, settings_, bench_, untimed_random_);
    const bool yet_to_run = progress_.partner ? variant == baseline_ ||
                                                    std::cmp_greater(variant, *progress_.partner) ||
                                                    progress_.replicates == progress_.partner_since
                                              : progress_.replicates == progress_.partner_since;
    if (is_failure(result.status) || (result.status == Status::skipped && !yet_to_run)) {
      contestants_.back().withdraw();
    } else if (result.samples.empty() &&
               std::cmp_greater_equal(variant, progress_.partner.value_or(0))) {
      mark_unchecked(result);
    }
    if (!result.samples.empty())
      spent_before_resume_ = std::max(spent_before_resume_, result.samples.back().started);
  }

  /// Races each variant against the baseline in turn, so that only two are in memory at once.
  Stop run_in_pairs(const Group& all) {
    in_pairs_ = true;
    Stop reason = Stop::failure;
    for (const std::size_t variant : all) {
      if (variant == baseline_ || contestants_[variant].is_out() || !begin_pairing_with(variant))
        continue;
      const Stop own = run_group({baseline_, variant});
      if (reason == Stop::failure || own == Stop::time_budget) reason = own;
    }
    in_pairs_ = false;
    const bool alone =
        record_.results[baseline_].samples.empty() || progress_.partner == std::ssize(all);
    if (alone && begin_pairing_with(all.size())) reason = run_group({baseline_});
    return reason;
  }

  /// Makes the variant the baseline's partner. Returns false if a resumed race is already past it.
  /// The index after the last variant stands for the baseline running alone.
  bool begin_pairing_with(std::size_t variant) {
    const auto partner = static_cast<std::int64_t>(variant);
    if (progress_.partner < partner) {
      progress_ = {progress_.replicates, partner, progress_.replicates};
    }
    return progress_.partner == partner;
  }

  Stop run_group(const Group& group) {
    Seconds began = bench_.spent() - progress_.spent;
    RoundOrder order(group.size());
    // A resumed race that had rejected slices does not try them again.
    has_chosen_pairing_ =
        !in_pairs_ && std::ranges::any_of(record_.remarks, [](const std::string& text) {
          return text.starts_with(whole_calls_remark);
        });
    while (!active_in(group).empty()) {
      const std::int64_t done = progress_.replicates - progress_.partner_since;
      const Findings findings{widest_half_width(group), gap_in(group), stages_ == nullptr};
      if (auto reason = reason_to_stop(settings_, done, progress_.spent, findings)) return *reason;
      if (done > 0 && all_challengers_failed(group)) break;
      try {
        run_replicate(group, done, order, findings.gap);
      } catch (const Slicer::SlicesRejected&) {
        restart(group);
        began = bench_.spent();
        continue;
      }
      ++progress_.replicates;
      progress_.spent = bench_.spent() - began;
      listener_.replicate_done();
    }
    return Stop::failure;
  }

  /// Drops the group's samples, and gives it its whole budget again.
  void restart(const Group& group) {
    for (const std::size_t variant : group) {
      ResultRecord& result = record_.results[variant];
      std::erase_if(result.samples, [&](const Sample& sample) {
        return sample.replicate >= progress_.partner_since;
      });
      if (result.samples.empty() && !contestants_[variant].is_out()) mark_unchecked(result);
    }
    progress_.partner_since = ++progress_.replicates;
    progress_.spent = {};
  }

  /// Whether every variant that was to be compared with the baseline has failed.
  [[nodiscard]] bool all_challengers_failed(const Group& group) const {
    return group.size() > 1 && std::ranges::all_of(group, [&](std::size_t variant) {
             return variant == baseline_ || is_failure(record_.results[variant].status);
           });
  }

  /// Returns the half-width, in percent, of the group's widest interval of a speedup. With nothing
  /// to compare, it is that of a time. Returns nullopt if there are too few samples.
  [[nodiscard]] std::optional<double> widest_half_width(const Group& group) const {
    const Group active = active_in(group);
    const bool paired = active.size() > 1 && !contestants_[baseline_].is_out();
    double width = 0;
    for (const std::size_t variant : active) {
      if (paired && variant == baseline_) continue;
      const std::vector<Sample>& samples = record_.results[variant].samples;
      const auto estimate =
          paired ? stats::paired_speedup(record_.results[baseline_].samples, samples,
                                         {rules_.comparisons, settings_.threshold_percent})
                 : stats::estimate_time(samples);
      const auto interval =
          estimate ? stats::interval_of(*estimate, rules_.comparisons) : std::nullopt;
      if (!interval) return std::nullopt;
      width = std::max(width, stats::half_width_percent(*interval));
    }
    return width;
  }

  [[nodiscard]] Gap gap_in(const Group& group) const {
    if (contestants_[baseline_].is_out()) return Gap::small;
    std::vector<std::span<const Sample>> challengers;
    for (const std::size_t variant : active_in(group)) {
      if (variant != baseline_) challengers.emplace_back(record_.results[variant].samples);
    }
    return judge_gaps(record_.results[baseline_].samples, challengers,
                      {rules_.comparisons, settings_.threshold_percent}, rules_.target);
  }

  void run_replicate(const Group& group, std::int64_t index, RoundOrder& order, Gap gap) {
    const Seconds began = bench_.spent();
    may_retry_in_pairs_ = index == 0 && group.size() > 2;
    // Each replicate has its own seed, so that a resumed race does not replay earlier inputs.
    random_.seed(Random(rules_.seed)() + static_cast<std::uint64_t>(progress_.replicates));
    untimed_random_.seed(random_());
    bench_.begin_replicate();
    const std::size_t check = settings_.repeat_inputs ? 0 : index % 2;
    Group starting = active_in(group);
    std::ranges::shuffle(starting, random_);
    for (const std::size_t variant : starting) {
      step("starting " + record_.results[variant].variant);
      attempt(variant,
              [&](Contestant& one) { one.start(progress_.replicates, group.size(), check); });
    }
    if (index == 0 && stages_ != nullptr) {
      share_inputs(active_in(group));
      guard_against_memoization(group);
    }
    const Seconds set_up = bench_.spent() - began;
    if (!std::exchange(has_chosen_pairing_, true)) choose_pairing(group);
    const bool every_call = can_check_every_call(active_in(group));

    Seconds round_cost{};
    for (const std::size_t variant : active_in(group))
      round_cost += contestants_[variant].sample_cost();
    const bool has_workers = stages_ != nullptr;
    if (has_workers && active_in(group).size() == 1)
      round_cost *= 2;  // a lone variant answers twice
    if (!has_workers && round_cost == Seconds{})
      round_cost = settings_.time_budget;  // not yet known
    // A short replicate cannot know the cost of a round in advance, so it watches the clock
    // instead.
    const bool watches_clock = is_short_ && !settings_.iterations;
    const Seconds deadline = bench_.spent() + settings_.time_budget / 4;
    const auto is_long_enough = [&] {
      return bench_.spent() > deadline ||
             std::ranges::any_of(contestants_, &Contestant::wants_new_process);
    };
    const std::int64_t rounds =
        watches_clock
            ? rounds_in_short_replicate
            : rounds_in_replicate(settings_, index, set_up, round_cost, order.period(), gap);
    // The rounds of whole calls start at a random place, so that they cannot keep missing something
    // that a variant does periodically.
    const std::int64_t first_whole_round =
        static_cast<std::int64_t>(untimed_random_() % std::min(rounds + 1, rounds_per_whole_round));
    for (std::int64_t round = 0; !active_in(group).empty(); ++round) {
      if (round % rounds_per_whole_round == first_whole_round)
        slicer_.check_against_whole_calls(active_in(group));
      if (round == rounds || active_in(group).empty() ||
          (watches_clock && round > 0 && is_long_enough()))
        break;
      step(fmt::format("round {}/{}", round + 1, rounds));
      const std::vector<std::size_t> places = order.next(random_);
      while (!active_in(group).empty() && !run_round(group, places, round, every_call)) continue;
    }

    for (const std::size_t variant : active_in(group)) {
      attempt(variant, [&](Contestant& one) {
        // Comparing the variants with each other misses a fault that all share, so the reference
        // checks them once more.
        if (has_workers && (index == 0 || (one.reuses_slots() && !every_call)))
          one.check_answers(1 - check);
        one.finish();
      });
    }
  }

  /// Takes a sample of each variant. If this process was suspended meanwhile, as by Ctrl-Z, it
  /// discards them and returns false.
  bool run_round(const Group& group, const std::vector<std::size_t>& order, std::int64_t round,
                 bool every_call) {
    const int resumed = times_resumed();
    Group active;
    for (const std::size_t member : order) {
      if (!contestants_[group[member]].is_out()) active.push_back(group[member]);
    }
    bench_.set_inputs(
        {SampleInputs::Purpose::timed, random_(), contestants_[active.front()].ring_size()});
    Sample place{.replicate = progress_.replicates,
                 .round = round,
                 .started = spent_before_resume_ + bench_.spent()};
    if (slicer_.is_on() && active.size() > 1) {
      slicer_.take_samples(active, place);
    } else {
      for (const std::size_t variant : active) {
        place.started = spent_before_resume_ + bench_.spent();
        attempt(variant, [&](Contestant& one) { one.take_sample(place, every_call); });
        ++place.position;
      }
    }
    const bool is_kept = resumed == times_resumed();
    for (const std::size_t variant : is_kept ? Group{} : active) {
      std::erase_if(record_.results[variant].samples, [&](const Sample& sample) {
        return sample.replicate == place.replicate && sample.round == round;
      });
    }
    end_round(group, is_kept);
    return is_kept;
  }

  void end_round(const Group& group, bool was_kept) {
    const std::map<std::size_t, Failure> failures = bench_.end_round();
    for (const std::size_t variant : group) {
      if (contestants_[variant].is_out()) continue;
      attempt(variant, [&](Contestant& one) {
        if (failures.contains(variant)) throw Failure(failures.at(variant));
        if (was_kept) one.mark_ok();
      });
    }
  }

  /// Chooses between slices and whole calls. It starts again if a variant fails meanwhile, since
  /// that says nothing about the others.
  void choose_pairing(const Group& group) {
    for (Group tried; tried != active_in(group);) {
      tried = active_in(group);
      slicer_.decide(tried);
    }
  }

  /// Gives all the variants the same ring of inputs, so that every answer has another to be
  /// compared with.
  void share_inputs(const Group& active) {
    std::vector<CallRing> rings;
    std::optional<std::size_t> settled;
    for (const std::size_t variant : active) {
      rings.push_back({contestants_[variant].call_time(), contestants_[variant].ring_size()});
      if (!record_.results[variant].samples.empty()) settled = contestants_[variant].ring_size();
    }
    for (const std::size_t variant : active) {
      contestants_[variant].set_ring_size(settled.value_or(shared_ring(rings)));
      if (!stages_->may_reuse_slots()) contestants_[variant].avoid_repeats();
    }
  }

  /// Whether the clock can pause within a sample, to check answers before they are overwritten. The
  /// pauses disturb the caches a little, so either all the variants have them or none has.
  [[nodiscard]] bool can_check_every_call(const Group& active) const {
    if (stages_ == nullptr || settings_.cold_cache || settings_.stage != Stage::run) return true;
    return std::ranges::all_of(active, [&](std::size_t variant) {
      const Contestant& one = contestants_[variant];
      return !one.reuses_slots() || (stages_->can_pause_clock(variant) &&
                                     can_pause_between_laps({one.call_time(), one.ring_size()}));
    });
  }

  /// Stops samples from repeating inputs if any variant gains by that. Shorter samples cost a
  /// little more for each call, so all the variants get them.
  void guard_against_memoization(const Group& group) {
    bool found = false;
    for (const std::size_t variant : active_in(group)) {
      attempt(variant, [&](Contestant& one) {
        if (!one.is_faster_on_repeats()) return;
        found = true;
        remark(fmt::format(
            "{} is quicker on an input that it has seen, so no sample used an input twice.",
            record_.results[variant].variant));
      });
    }
    if (!found) return;
    for (const std::size_t variant : group) contestants_[variant].avoid_repeats();
  }

  /// Runs the action, and takes the variant out of the race if that throws a Failure.
  template <class Action>
  void attempt(std::size_t variant, const Action& action) {
    try {
      action(contestants_[variant]);
    } catch (const Failure& failure) {
      if (stages_ != nullptr) stages_->stop_worker(variant);
      if (may_retry_in_pairs_ && failure.status == Status::out_of_memory &&
          failure.subject.empty()) {
        throw OutOfMemoryTogether{};
      }
      contestants_[variant].record_failure(failure);
    }
  }

  /// Returns the group's variants that are still in the race. In a pair, the baseline stops when
  /// its partner is out.
  [[nodiscard]] Group active_in(Group group) const {
    if (in_pairs_ && contestants_[group.back()].is_out()) return {};
    std::erase_if(group, [&](std::size_t variant) { return contestants_[variant].is_out(); });
    return group;
  }

  void remark(const std::string& text) {
    if (std::ranges::count(record_.remarks, text) == 0) record_.remarks.push_back(text);
  }

  void step(const std::string& what) const {
    listener_.step(fmt::format("replicate {}, {}", progress_.replicates + 1, what));
  }

  const RaceRules& rules_;
  const campaign::Settings& settings_;
  Bench& bench_;
  Stages* stages_ = bench_.stages();
  CaseRecord& record_;
  CaseProgress& progress_;
  const RaceListener& listener_;
  Random random_;
  Random untimed_random_;  // separate, since the number of draws depends on the timings
  std::vector<Contestant> contestants_;
  std::size_t baseline_;
  Slicer slicer_;
  bool has_chosen_pairing_ = false;
  Seconds spent_before_resume_{};
  bool may_retry_in_pairs_ = false;
  bool in_pairs_ = false;
  bool is_short_ = false;
};

}  // namespace

void race(const RaceRules& rules, Bench& bench, CaseRecord& record, const RaceListener& listener) {
  Race(rules, bench, record, listener).run();
}

void add_replicate(const RaceRules& rules, Bench& bench, CaseRecord& record,
                   const RaceListener& listener) {
  Race(rules, bench, record, listener).add_short_replicate();
}

}  // namespace decodebench::method
