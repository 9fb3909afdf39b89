#include "core/runner/race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/runner/schedule.hpp"
#include "core/stats/descriptive.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::runner {
namespace {

using Group = std::vector<std::size_t>;

/// Thrown when variants that might fit in pairs do not fit in memory together.
struct Crowded {};

struct Contestant {
  bool out = false;  // failed, or declined the case
  Seconds call{};    // the latest guess at one call
  Seconds turn{};    // and at one sample, with all that surrounds it
  std::int64_t calls = 1;
  std::int64_t reports = 0;
};

void keep_worst(std::optional<Accuracy>& held, const Accuracy& seen) {
  if (!held) held = seen;
  held->error = std::max(held->error, seen.error);
  held->worst_element = std::max(held->worst_element, seen.worst_element);
  if (seen.exact_error > held->exact_error) {
    held->exact_error = seen.exact_error;
    held->psnr_db = seen.psnr_db;
  }
}

void keep_largest(std::optional<std::int64_t>& held, std::optional<std::int64_t> seen) {
  if (seen) held = std::max(held.value_or(0), *seen);
}

class Race {
 public:
  Race(const RaceRules& rules, Bench& bench, CaseRecord& record, const RaceListener& listener)
      : rules_(rules),
        settings_(rules.settings),
        bench_(bench),
        record_(record),
        listener_(listener),
        random_(rules.seed),
        warmup_random_(~rules.seed),
        contestants_(record.results.size()),
        baseline_(static_cast<std::size_t>(
            std::ranges::find(record.results, true, &ResultRecord::baseline) -
            record.results.begin())) {}

  void run() {
    Group all(contestants_.size());
    std::iota(all.begin(), all.end(), 0);
    try {
      try {
        record_.stopped_by = run_group(all);
      } catch (const Crowded&) {
        run_in_pairs(all);
      }
    } catch (const Failure& failure) {
      in_pairs_ = false;
      for (const std::size_t variant : alive(all)) retire(variant, failure);
      record_.stopped_by = "failure";
    }
  }

 private:
  void run_in_pairs(const Group& all) {
    record_.remarks.emplace_back(
        "The variants did not fit in memory together, so each raced the baseline in turn.");
    in_pairs_ = true;
    for (ResultRecord& result : record_.results) result.samples.clear();
    std::string reason;
    for (const std::size_t variant : all) {
      if (variant == baseline_ || contestants_[variant].out) continue;
      const std::string own = run_group({baseline_, variant});
      if (reason.empty() || reason == "failure" || own == "time_budget") reason = own;
    }
    in_pairs_ = false;
    const bool baseline_unmeasured = record_.results[baseline_].samples.empty();
    if (baseline_unmeasured && !contestants_[baseline_].out) reason = run_group({baseline_});
    record_.stopped_by = reason.empty() ? "failure" : reason;
  }

  std::string run_group(const Group& group) {
    const Seconds began = bench_.spent();
    RoundOrder order(group.size());
    for (std::int64_t done = 0; !alive(group).empty();) {
      run_replicate(group, done++, order);
      ++replicate_;
      const Seconds spent = bench_.spent() - began;
      listener_.replicate_done(time_left(settings_, done, spent));
      if (alive(group).empty()) break;
      if (auto reason = reason_to_stop(settings_, done, spent, widest(group))) return *reason;
    }
    return "failure";
  }

  /// The widest interval of a speedup; or, with nothing to compare, of a time.
  [[nodiscard]] std::optional<double> widest(const Group& group) const {
    const Group living = alive(group);
    const bool paired = living.size() > 1 && !contestants_[baseline_].out;
    double width = 0;
    for (const std::size_t variant : living) {
      if (paired && variant == baseline_) continue;
      const std::vector<Sample>& samples = record_.results[variant].samples;
      const auto estimate =
          paired ? stats::estimate_speedup(record_.results[baseline_].samples, samples)
                 : stats::estimate_time(samples);
      const auto interval =
          estimate ? stats::interval_of(*estimate, rules_.comparisons) : std::nullopt;
      if (!interval) return std::nullopt;
      width = std::max(width, stats::half_width_percent(*interval));
    }
    return width;
  }

  void run_replicate(const Group& group, std::int64_t index, RoundOrder& order) {
    const Seconds began = bench_.spent();
    may_crowd_ = index == 0 && group.size() > 2;
    bench_.renew();
    Group starting = alive(group);
    std::ranges::shuffle(starting, random_);
    for (const std::size_t variant : starting) {
      step("starting " + record_.results[variant].variant);
      attempt(variant, [&] { start(variant, group.size()); });
    }

    Seconds round_cost{};
    for (const std::size_t variant : alive(group)) round_cost += contestants_[variant].turn;
    const std::int64_t rounds =
        rounds_in_replicate(settings_, index, bench_.spent() - began, round_cost, order.period());
    const std::vector<std::optional<std::size_t>> checks = place_checks(rounds, index);
    for (std::int64_t round = 0; round < rounds && !alive(group).empty(); ++round) {
      step(fmt::format("round {}/{}", round + 1, rounds));
      feed(alive(group), checks[static_cast<std::size_t>(round)]);
      std::int64_t position = 0;
      for (const std::size_t place : order.next(random_)) {
        if (contestants_[group[place]].out) continue;
        attempt(group[place], [&] { take_sample(group[place], round, position); });
        ++position;
      }
    }

    // These two plans have no timed round for the second check input.
    const bool single = rounds == 1 && least_replicates(settings_) == 1;
    const bool check_apart = index == 0 && (settings_.repeat_inputs || single);
    if (check_apart && !alive(group).empty()) feed(alive(group), 1);
    for (const std::size_t variant : alive(group)) {
      attempt(variant, [&] {
        if (check_apart) sample(variant, settings_.stage, ring_of(variant));
        finish(variant);
      });
    }
  }

  /// For each round, the check input that it carries, if any.
  std::vector<std::optional<std::size_t>> place_checks(std::int64_t rounds, std::int64_t index) {
    std::vector<std::optional<std::size_t>> checks(static_cast<std::size_t>(rounds));
    if (settings_.repeat_inputs) {
      std::ranges::fill(checks, 0);
    } else {
      checks.front() = index % 2;
      if (rounds > 1) checks.back() = 1 - index % 2;
      std::ranges::shuffle(checks, random_);
    }
    return checks;
  }

  [[nodiscard]] std::int64_t ring_of(std::size_t variant) const {
    return std::min(contestants_[variant].calls, static_cast<std::int64_t>(bench_.slots()));
  }

  void feed(const Group& takers, std::optional<std::size_t> check) {
    std::vector<std::size_t> rings;
    for (const std::size_t variant : takers) {
      rings.push_back(static_cast<std::size_t>(ring_of(variant)));
    }
    Feed inputs{.seed = random_(), .slots = std::ranges::max(rings), .check = std::nullopt};
    if (check) inputs.check = Feed::Check{*check, random_() % std::ranges::min(rings)};
    bench_.feed(inputs);
  }

  void start(std::size_t variant, std::size_t rivals) {
    ResultRecord& result = record_.results[variant];
    Contestant& contestant = contestants_[variant];
    std::erase_if(result.cold, [&](const ColdTime& cold) { return cold.replicate == replicate_; });
    bench_.start(variant);
    for (const Stage stage : {Stage::load, Stage::plan, Stage::prepare}) {
      result.cold.push_back(
          {replicate_, std::string(name_of(stage)), bench_.run_stage(variant, stage).wall});
    }
    const Seconds first = untimed_sample(variant, Stage::run, 1);
    result.cold.push_back({replicate_, "first_call", first});
    contestant.call = first;
    warm_up(variant, first, rivals);
    // The count is then kept, so that all of a variant's samples are alike.
    if (result.samples.empty()) {
      contestant.calls = calls_per_sample(settings_, contestant.call);
      if (settings_.stage == Stage::run && !settings_.cold_cache) {
        contestant.turn = contestant.call * static_cast<double>(contestant.calls);
      }
    }

    const Notes notes = bench_.end_warmup(variant);
    result.precision = notes.precision;
    result.used = notes.parameters;
    result.input_ring = ring_of(variant);
  }

  void warm_up(std::size_t variant, Seconds first, std::size_t rivals) {
    Contestant& contestant = contestants_[variant];
    const std::vector<Sample>& earlier = record_.results[variant].samples;
    const Seconds turn = contestant.turn;
    if (settings_.warmup) {
      if (*settings_.warmup > 0) {
        contestant.call = untimed_sample(variant, settings_.stage, *settings_.warmup);
      }
    } else {
      std::optional<Seconds> level;
      if (!earlier.empty()) level = Seconds(stats::median(stats::seconds_of(earlier)));
      const Seconds began = bench_.spent();
      std::vector<Seconds> times{first};
      while (
          !warmed_up(times, level, bench_.spent() - began, warmup_allowance(settings_, rivals))) {
        const std::int64_t calls =
            settings_.calls_per_sample ? 1 : calls_per_sample(settings_, times.back());
        times.push_back(untimed_sample(variant, settings_.stage, calls));
      }
      contestant.call = times.back();
    }
    if (!earlier.empty()) contestant.turn = turn;
  }

  Seconds untimed_sample(std::size_t variant, Stage stage, std::int64_t calls) {
    const std::size_t slots = std::min(static_cast<std::size_t>(calls), bench_.slots());
    bench_.feed({.seed = warmup_random_(), .slots = slots, .check = std::nullopt});
    return sample(variant, stage, calls).wall;
  }

  /// Throws if the output is wrong.
  Timing sample(std::size_t variant, Stage stage, std::int64_t calls) {
    const Seconds began = bench_.spent();
    const std::size_t slots = std::min(static_cast<std::size_t>(calls), bench_.slots());
    const Outcome outcome = bench_.sample(variant, {stage, calls, slots});
    contestants_[variant].turn = bench_.spent() - began;
    ResultRecord& result = record_.results[variant];
    if (outcome.accuracy) keep_worst(result.accuracy, *outcome.accuracy);
    if (outcome.fault) throw Failure(*outcome.fault);
    if (outcome.accuracy) {
      result.status = Status::ok;
      result.message.clear();
    }
    return outcome.timing;
  }

  void take_sample(std::size_t variant, std::int64_t round, std::int64_t position) {
    const std::int64_t calls = contestants_[variant].calls;
    const Seconds started = bench_.spent();
    const Timing timing = sample(variant, settings_.stage, calls);
    record_.results[variant].samples.push_back(
        {replicate_, round, position, calls, started, timing});
  }

  void finish(std::size_t variant) {
    const protocol::Usage usage = bench_.finish(variant);
    bench_.drop(variant);
    ResultRecord& result = record_.results[variant];
    keep_largest(result.peak_bytes, usage.peak_bytes);
    keep_largest(result.working_bytes, usage.working_bytes);
    result.counters = usage.notes.counters;
    result.remarks = usage.notes.remarks;
    const auto reports = static_cast<double>(++contestants_[variant].reports);
    for (const auto& [name, seconds] : usage.notes.spans) {
      result.spans[name] += (seconds - result.spans[name]) / reports;
    }
  }

  template <class Action>
  void attempt(std::size_t variant, const Action& action) {
    try {
      action();
    } catch (const Failure& failure) {
      bench_.drop(variant);
      if (may_crowd_ && failure.status == Status::out_of_memory && failure.subject.empty()) {
        throw Crowded{};
      }
      retire(variant, failure);
    }
  }

  void retire(std::size_t variant, const Failure& failure) {
    contestants_[variant].out = true;
    ResultRecord& result = record_.results[variant];
    // To decline a case after taking it on is no skip.
    const bool late = failure.status == Status::skipped && !result.samples.empty();
    result.status = late ? Status::error : failure.status;
    result.message = failure.message;
    result.log = failure.log;
  }

  /// In a pair, the baseline runs only for the sake of its partner.
  [[nodiscard]] Group alive(Group group) const {
    if (in_pairs_ && contestants_[group.back()].out) return {};
    std::erase_if(group, [&](std::size_t variant) { return contestants_[variant].out; });
    return group;
  }

  void step(const std::string& what) const {
    listener_.step(fmt::format("replicate {}, {}", replicate_ + 1, what));
  }

  const RaceRules& rules_;
  const campaign::Settings& settings_;
  Bench& bench_;
  CaseRecord& record_;
  const RaceListener& listener_;
  Random random_;
  Random warmup_random_;  // apart, since how much of it is drawn depends on the timings
  std::vector<Contestant> contestants_;
  std::size_t baseline_;
  std::int64_t replicate_ = 0;
  bool may_crowd_ = false;
  bool in_pairs_ = false;
};

}  // namespace

void race(const RaceRules& rules, Bench& bench, CaseRecord& record, const RaceListener& listener) {
  for (ResultRecord& result : record.results) {
    result.status = Status::skipped;
    result.message = "its output has not been checked";
  }
  Race(rules, bench, record, listener).run();
}

}  // namespace decodebench::runner
