#include "core/method/race.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <set>

#include "core/analysis/summary.hpp"
#include "core/base/error.hpp"
#include "reports/data/reason.hpp"
#include "tests/support/samples.hpp"

namespace decodebench::method {
namespace {

using stats::Verdict;
using test::held;

/// A machine whose clock moves only as calls are made, by as much as `cost` says.
class FakeBench final : public Bench, Stages, Slices {
 public:
  struct Call {
    std::size_t variant;
    std::int64_t number;  // in this worker
    double now;
    double luck;  // of this worker: standard normal
  };

  Stages* stages() override { return this; }
  Slices* slices() override { return this; }
  Seconds spent() override { return now; }
  [[nodiscard]] std::size_t max_slots() const override { return 4; }
  [[nodiscard]] bool may_reuse_slots() const override { return true; }
  [[nodiscard]] bool can_pause_clock(std::size_t /*variant*/) const override { return true; }
  void begin_replicate() override { workers.clear(); }
  void set_inputs(const SampleInputs& next) override { all_inputs.push_back(next); }
  void start(std::size_t variant) override {
    if (workers.size() >= room) throw Failure(Status::out_of_memory, "full");
    workers[variant] = {variant, 0, 0, std::normal_distribution<double>()(random)};
    now += Seconds(0.01);
    ++starts;
  }
  Timing run_stage(std::size_t /*variant*/, Stage /*stage*/) override { return {Seconds(0.25)}; }
  SampleResult sample(std::size_t variant, const protocol::TakeSample& request) override {
    EXPECT_EQ(request.slots, all_inputs.back().slots);
    Call& call = workers.at(variant);
    Seconds taken{};
    for (std::int64_t i = 0; i < request.calls; ++i, ++call.number) {
      call.now = (now + taken).count();
      taken += Seconds(cost(call));
    }
    now += taken;
    SampleResult sampled{.timing = {taken / static_cast<double>(request.calls)}};
    sampled.timing.untimed = Seconds(untimed_cost(call));
    if (all_inputs.back().purpose == SampleInputs::Purpose::check)
      sampled.accuracy = Accuracy{.exact_error = 0};
    return sampled;
  }
  [[nodiscard]] std::string obstacle_to_slicing(std::size_t variant,
                                                std::size_t /*group_size*/) const override {
    return variant == on_gpu ? "drives a device" : "";
  }
  /// All the calls see the machine as it is at their common start.
  std::vector<SampleResult> sample_in_slices(std::span<const Turn> turns) override {
    std::vector<SampleResult> results;
    const Seconds began = now;
    for (const auto& [variant, slice] : turns) {
      Call& call = workers.at(variant);
      call.now = began.count();
      SampleResult& sampled = results.emplace_back();
      try {
        sampled.timing.wall = Seconds(cost(call));
      } catch (const Failure& failure) {
        sampled.fault = failure;
      }
      ++call.number;
      sampled.timing.metrics["slices"] = {std::ceil(sampled.timing.wall / slice), ""};
      in_slices(variant, sampled);
      now += sampled.timing.wall;
    }
    return results;
  }
  std::map<std::size_t, Failure> end_round() override { return {}; }
  [[nodiscard]] std::string debug_command(std::size_t /*variant*/,
                                          const Failure& /*failure*/) const override {
    return "";
  }
  Notes end_warmup(std::size_t /*variant*/) override { return {}; }
  std::size_t try_hard_inputs(std::size_t /*variant*/) override { return 0; }
  protocol::Usage finish(std::size_t /*variant*/) override { return {}; }
  void stop_worker(std::size_t variant) override { workers.erase(variant); }

  std::function<double(const Call&)> cost = [](const Call&) { return 0.005; };
  std::function<double(const Call&)> untimed_cost = [](const Call&) { return 0.0; };
  std::function<void(std::size_t, SampleResult&)> in_slices = [](std::size_t, SampleResult&) {};
  std::optional<std::size_t> on_gpu;
  std::size_t room = 100;
  std::mt19937_64 random{1};
  Seconds now{};
  std::map<std::size_t, Call> workers;
  std::vector<SampleInputs> all_inputs;
  int starts = 0;
};

class Race : public testing::Test {
 protected:
  void prepare(std::size_t variants) {
    record_ = {};
    record_.results.resize(variants);
    for (std::size_t i = 0; i < variants; ++i) record_.results[i].variant = std::to_string(i);
    record_.results[0].baseline = true;
  }
  std::vector<analysis::ResultSummary> run(std::size_t variants = 2) {
    prepare(variants);
    bench_.now = {};
    race(rules_, bench_, record_, {});
    return analysis::summarise({.method_version = stats::method_version,
                                .planned_comparisons = rules_.comparisons,
                                .cases = {record_}})
        .cases[0]
        .results;
  }
  double noise() { return std::normal_distribution<double>()(bench_.random); }

  RaceRules rules_{.settings = campaign::read_settings({}, {})};
  FakeBench bench_;
  CaseRecord record_;
};

TEST_F(Race, ATrueGainIsFoundAndStopsOnPrecision) {
  bench_.cost = [&](const auto& call) {
    return (call.variant == 0 ? 0.006 : 0.004) * (1 + 0.01 * noise());
  };
  const auto results = run();
  EXPECT_EQ(held(results[1].speedup).verdict, Verdict::faster);
  EXPECT_NEAR(held(results[1].speedup).value, 1.5, 0.01);
  EXPECT_EQ(record_.stopped_by, Stop::precision);
  EXPECT_GE(results[1].replicates, 5);
  EXPECT_EQ(bench_.starts, 2 * results[1].replicates);
}

TEST_F(Race, ASignificantResultIsNoReasonToStop) {
  bench_.cost = [](const auto& call) {
    return (call.variant == 0 ? 0.024 : 0.02) * std::exp(0.15 * call.luck);
  };
  EXPECT_EQ(held(run()[1].speedup).verdict, Verdict::faster);
  EXPECT_EQ(record_.stopped_by, Stop::time_budget);
  EXPECT_NEAR(bench_.now.count(), 30, 3);
}

/// Calls of 70 ms against calls of 10 ms, with enough noise that 0.5% is out of reach.
class WideGap : public Race {
 protected:
  WideGap() {
    bench_.cost = [&](const auto& call) {
      return (call.variant == 0 ? 0.07 : 0.01) * (1 + 0.02 * call.luck + 0.02 * noise());
    };
  }
};

TEST_F(WideGap, EndsTheRaceInAQuarterOfItsBudget) {
  const stats::Speedup speedup = held(run()[1].speedup);
  EXPECT_EQ(record_.stopped_by, Stop::precision);
  EXPECT_LT(bench_.now.count(), 7.5);
  EXPECT_NEAR(speedup.value, 7, 0.3);
  EXPECT_LT(stats::half_width_percent(held(speedup.interval)), 10);
}

TEST_F(WideGap, DoesNotOverruleAPrecisionThatTheUserAskedFor) {
  rules_.settings.arguments.given.insert("precision_percent");
  run();
  EXPECT_EQ(record_.stopped_by, Stop::time_budget);
}

TEST_F(WideGap, DoesNotEndARaceInWhichAnUntimedCallStalled) {
  bench_.untimed_cost = [](const auto& call) {
    return call.variant == 1 && call.number == 20 ? 0.5 : 0.001;
  };
  run();
  EXPECT_EQ(record_.stopped_by, Stop::time_budget);
}

TEST_F(WideGap, DoesNotEndARaceThatIsCloseToItsTarget) {
  rules_.target = Target{.low_percent = 85.5};
  run();
  EXPECT_EQ(record_.stopped_by, Stop::time_budget);
  rules_.target = Target{.low_percent = 50};
  run();
  EXPECT_EQ(record_.stopped_by, Stop::precision);
}

TEST_F(WideGap, DoesNotEndARaceThatIsCloseToItsThreshold) {
  rules_.settings.threshold_percent = 590;
  run();
  EXPECT_EQ(record_.stopped_by, Stop::time_budget);
}

TEST_F(WideGap, DoesNotEndARaceInWhichTwoChallengersAreClose) {
  run(3);
  EXPECT_EQ(record_.stopped_by, Stop::time_budget);
}

TEST_F(Race, AStallThatOnlyShrinksAWideGapStillCounts) {
  // The medians differ by 4x, and the totals by 2x.
  bench_.cost = [&](const auto& call) {
    if (call.variant == 0) return 0.02 * (1 + 0.02 * call.luck);
    return call.number % 45 == 44 ? 0.23 : 0.005;
  };
  EXPECT_NEAR(held(run()[1].speedup).value, 2, 0.3);
}

TEST_F(Race, OneHiccupOfTheMachineDoesNotProlongARace) {
  int calls = 0;
  bench_.cost = [&](const auto& call) {
    if (call.variant == 0 && ++calls == 100) return 0.2;
    return (call.variant == 0 ? 0.003 : 0.002) * (1 + 0.02 * call.luck);
  };
  const auto results = run();
  EXPECT_EQ(held(results[0].times).max, Seconds(0.2));
  EXPECT_EQ(record_.stopped_by, Stop::precision);
  EXPECT_LE(results[1].replicates, 7);
}

TEST_F(Race, StoppingEarlyKeepsIntervalsHonestAndAlarmsRare) {
  constexpr int races = 400;
  // A gap of 30% with this noise is the hardest kind, since luck decides when such a race stops.
  for (const double truth : {1.3, 1.0}) {
    bench_.cost = [&](const auto& call) {
      return (call.variant == 0 ? 0.2 * truth : 0.2) * std::exp(0.04 * call.luck);
    };
    rules_.settings.pairing = campaign::Pairing::whole;
    int covered = 0;
    int early = 0;
    for (int number = 0; number < races; ++number, ++rules_.seed) {
      const stats::Interval interval = held(held(run()[1].speedup).interval);
      covered += interval.low <= truth && truth <= interval.high ? 1 : 0;
      early += record_.stopped_by == Stop::precision ? 1 : 0;
      bench_.all_inputs.clear();
    }
    EXPECT_GE(covered, 0.91 * races) << truth;
    EXPECT_NEAR(early, truth > 1 ? races : 0, truth > 1 ? 0.1 * races : 0.005 * races) << truth;
  }
}

TEST_F(Race, AClockThatDriftsFavoursNobody) {
  for (const double drift : {0.1, -0.1}) {
    bench_.cost = [&](const auto& call) { return 0.005 * (1 + drift * call.now / 3); };
    EXPECT_EQ(held(run()[1].speedup).verdict, Verdict::same);
  }
}

TEST_F(Race, OffsetsBetweenProcessesRaiseAlarmsInAtMostOneCampaignOfTwenty) {
  bench_.cost = [&](const auto& call) { return 0.05 * (1 + 0.03 * call.luck + 0.01 * noise()); };
  rules_.settings.time_budget = Seconds(3);
  rules_.comparisons = 20;
  int alarmed = 0;
  for (int campaign = 0; campaign < 60; ++campaign) {
    bool alarm = false;
    for (int item = 0; item < 20; ++item, ++rules_.seed) {
      const Verdict verdict = held(run()[1].speedup).verdict;
      alarm = alarm || verdict == Verdict::faster || verdict == Verdict::slower;
      bench_.all_inputs.clear();
    }
    alarmed += alarm ? 1 : 0;
  }
  EXPECT_LE(alarmed, 3);
}

TEST_F(Race, SlowFirstCallsStayOutOfTheSamples) {
  bench_.cost = [](const auto& call) {
    if (call.variant == 0) return call.number == 0 ? 0.5 : 0.005;
    return call.number < 5 ? 0.05 : 0.005;
  };
  const auto results = run();
  for (const analysis::ResultSummary& result : results)
    EXPECT_EQ(held(result.times).max, Seconds(0.005));
  EXPECT_EQ(results[0].cold_seconds,
            (Numbers{{"first_call", 0.5}, {"load", 0.25}, {"plan", 0.25}, {"prepare", 0.25}}));
}

TEST_F(Race, ExplicitCountsAreObeyed) {
  rules_.settings.iterations = 10;
  rules_.settings.replicates = 2;
  rules_.settings.warmup = 5;
  rules_.settings.calls_per_sample = 100;
  std::int64_t calls = 0;
  bench_.cost = [&](const auto&) { return ++calls, 0.005; };
  const auto results = run();
  EXPECT_EQ(results[1].record.samples.size(), 10);
  constexpr int search_for_remembering = 6 * 2 * (16 + 4);
  constexpr int last_check = 100;
  EXPECT_EQ(calls, 2 * (2 * (1 + 5) + search_for_remembering + 10 * 100 + last_check));
  EXPECT_EQ(held(results[1].speedup).verdict, Verdict::inconclusive);
  EXPECT_THAT(reports::inconclusive_reason(held(results[1].speedup)),
              testing::HasSubstr("only 2 replicates"));
}

TEST_F(Race, EverySampleHasFreshInputsWhichAllTheVariantsShare) {
  for (const auto& [slower, ring] : {std::pair{6e-4, 4}, {0.015, 2}, {0.1, 1}}) {
    bench_.cost = [&, other = slower](const auto& call) {
      return call.variant == 0 ? 1e-5 : other;
    };
    bench_.all_inputs.clear();
    const auto results = run();
    EXPECT_GE(results[0].record.samples[0].calls, 100);
    EXPECT_EQ(results[1].record.samples[0].calls, ring);
    EXPECT_EQ(results[0].record.input_ring, ring);
    EXPECT_EQ(results[1].record.input_ring, ring);
    std::set<std::uint64_t> seeds;
    for (const SampleInputs& inputs : bench_.all_inputs) {
      if (inputs.purpose == SampleInputs::Purpose::timed) seeds.insert(inputs.seed);
    }
    EXPECT_EQ(seeds.size(), results[0].record.samples.size());
  }
}

TEST_F(Race, AVariantThatStallsIsJudgedByItsTotalTime) {
  // A stall that costs more than the other calls save.
  for (const int period : {10, 30, 45}) {
    bench_.cost = [&](const auto& call) {
      if (call.variant == 0) return 0.01 * (1 + 0.01 * noise());
      return call.number % period == period - 1 ? 0.03 * period : 0.005;
    };
    const stats::Speedup speedup = held(run()[1].speedup);
    EXPECT_NE(speedup.verdict, Verdict::faster) << period;
    EXPECT_LT(speedup.value, 0.5) << period;
    EXPECT_NEAR(std::exp(held(speedup.estimate.overruled_median)), 2, 0.4) << period;
  }
}

TEST_F(Race, TheCaseEndsWhenNothingIsLeftToCompareWithTheBaseline) {
  bench_.cost = [](const auto& call) {
    return call.variant == 1 ? throw Failure(Status::wrong, "no") : 0.005;
  };
  const auto results = run();
  EXPECT_EQ(record_.stopped_by, Stop::failure);
  EXPECT_EQ(results[0].replicates, 1);
  EXPECT_EQ(held(results[0].times).median, Seconds(0.005));
}

TEST_F(Race, EvenOneIterationSeesBothCheckInputs) {
  rules_.settings.iterations = 1;
  EXPECT_EQ(run()[1].record.samples.size(), 1);
  std::set<std::size_t> seen;
  for (const SampleInputs& inputs : bench_.all_inputs) {
    if (inputs.purpose == SampleInputs::Purpose::check) seen.insert(inputs.seed);
  }
  EXPECT_EQ(seen.size(), 2);
}

TEST_F(Race, TheSameSeedGivesTheSameOrder) {
  const auto order = [&](std::uint64_t seed) {
    rules_.seed = seed;
    std::vector<std::int64_t> positions;
    const auto results = run(3);
    for (const Sample& sample : results[0].record.samples) positions.push_back(sample.position);
    return positions;
  };
  rules_.settings.iterations = 30;
  const std::vector<std::int64_t> first = order(1);
  EXPECT_NE(first, order(2));
  rules_.settings.warmup = 3;
  EXPECT_EQ(first, order(1));
}

TEST_F(Race, WhenTheBaselineFailsTheOthersStillGetTheirTimes) {
  bench_.cost = [](const auto& call) {
    if (call.variant == 0 && call.now > 1) throw Failure(Status::crashed, "gone");
    return 0.005;
  };
  const auto results = run();
  EXPECT_EQ(results[0].record.status, Status::crashed);
  EXPECT_FALSE(results[0].times);
  EXPECT_EQ(held(results[1].times).median, Seconds(0.005));
  EXPECT_GE(results[1].replicates, 5);
  EXPECT_FALSE(results[1].speedup);
}

TEST_F(Race, VariantsThatDoNotFitTogetherRaceTheBaselineInTurn) {
  bench_.room = 2;
  bench_.cost = [](const auto& call) { return 0.012 / static_cast<double>(1 + call.variant); };
  const auto results = run(4);
  for (std::size_t i = 1; i < 4; ++i) {
    EXPECT_NEAR(held(results[i].speedup).value, static_cast<double>(1 + i), 1e-9);
    EXPECT_EQ(held(results[i].speedup).estimate.replicates, 5);
  }
  EXPECT_THAT(record_.remarks, testing::ElementsAre(testing::HasSubstr("in turn")));
}

/// Calls of 0.4 s and 0.2 s, on a machine whose speed is another by a tenth at every moment.
class SlowRace : public Race {
 protected:
  SlowRace() {
    bench_.cost = [](const auto& call) {
      return (call.variant == 0 ? 0.4 : 0.2) * (1 + 0.1 * std::sin(1e4 * call.now));
    };
  }
  void expect_whole_calls(const std::string& because) {
    const auto results = run();
    EXPECT_EQ(results[1].sliced_samples, 0);
    EXPECT_NEAR(held(results[1].speedup).value, 2, 0.15);
    EXPECT_THAT(record_.remarks, testing::ElementsAre(testing::HasSubstr("because " + because)));
  }
};

TEST_F(SlowRace, SlicesCancelWhatWholeCallsCannot) {
  const auto width = [](const analysis::ResultSummary& result) {
    return stats::half_width_percent(held(held(result.speedup).interval));
  };
  const auto sliced = run()[1];
  EXPECT_EQ(sliced.sliced_samples, sliced.record.samples.size());
  EXPECT_NEAR(held(sliced.speedup).value, 2, 1e-6);
  EXPECT_LT(width(sliced), 0.01);
  EXPECT_THAT(record_.remarks, testing::IsEmpty());
  rules_.settings.pairing = campaign::Pairing::whole;
  const auto whole = run()[1];
  EXPECT_EQ(whole.sliced_samples, 0);
  EXPECT_GT(width(whole), 1);
}

TEST_F(SlowRace, AVariantThatPaysForEachSwitchGetsWholeCalls) {
  // 2% of the usual slice.
  bench_.in_slices = [](std::size_t variant, SampleResult& sampled) {
    if (variant == 1) sampled.timing.wall += Seconds(4e-4) * held(sampled.timing.metric("slices"));
  };
  expect_whole_calls("1 pays for each switch");
}

TEST_F(SlowRace, AVariantThatGoesOnWhileItIsStoppedGetsWholeCalls) {
  bench_.in_slices = [](std::size_t variant, SampleResult& sampled) {
    if (variant == 0) sampled.timing.wall *= 0.7;
  };
  expect_whole_calls("0 takes less time in slices");
}

TEST_F(SlowRace, AVariantOnAGpuGetsWholeCalls) {
  bench_.on_gpu = 1;
  expect_whole_calls("1 drives a device");
}

TEST_F(SlowRace, AVariantThatStartsToWaitMakesTheRaceStartAgainWithWholeCalls) {
  bench_.in_slices = [&](std::size_t variant, SampleResult& sampled) {
    if (variant == 0 || bench_.now < Seconds(10)) return;
    sampled.waits = 8;
    sampled.timing.wall /= 10;
  };
  expect_whole_calls("1 sleeps or waits");
  EXPECT_EQ(record_.results[0].samples.size(), record_.results[1].samples.size());
}

TEST_F(Race, TimeThatSlicesHideIsFoundByWholeCalls) {
  struct Habit {
    std::int64_t period;
    double hidden_s;
  };
  for (const Habit habit : {Habit{1, 0.016}, {2, 0.3}, {3, 0.3}}) {
    const auto hidden = [&](const FakeBench::Call& call, std::int64_t number) {
      return call.variant == 1 && number % habit.period == 0 ? habit.hidden_s : 0;
    };
    bench_.cost = [&](const auto& call) {
      return 0.4 * (1 + 0.003 * noise()) + hidden(call, call.number);
    };
    bench_.in_slices = [&](std::size_t variant, SampleResult& sampled) {
      const FakeBench::Call& call = bench_.workers.at(variant);
      sampled.timing.wall -= Seconds(hidden(call, call.number - 1));
    };
    rules_.settings.iterations = 30;
    const auto results = run();
    EXPECT_EQ(results[1].sliced_samples, 0) << habit.period;
    EXPECT_EQ(results[1].record.samples.size(), 30);
    EXPECT_EQ(held(results[1].speedup).verdict, Verdict::slower) << habit.period;
  }
}

TEST_F(Race, NoiseAloneSeldomCostsARaceItsSlices) {
  bench_.cost = [&](const auto& call) {
    return 0.4 * (1 + 0.05 * std::sin(1e4 * call.now)) * (1 + 0.003 * noise());
  };
  int sliced = 0;
  for (; rules_.seed < 50; ++rules_.seed) {
    run();
    sliced +=
        testing::PrintToString(record_.remarks).find("than its whole calls") == std::string::npos
            ? 1
            : 0;
  }
  EXPECT_GE(sliced, 45);
}

TEST_F(Race, ASmallOrLateGainFromRememberedInputsIsNoGain) {
  for (const int uses_first : {1, 3}) {
    std::map<std::uint64_t, std::int64_t> calls_on;
    bench_.cost = [&](const auto& call) {
      const SampleInputs& inputs = bench_.all_inputs.back();
      const bool remembers =
          call.variant == 1 &&
          calls_on[inputs.seed]++ >= uses_first * static_cast<std::int64_t>(inputs.slots);
      return 1e-5 * (remembers ? 0.9 : 1) * (1 + 0.03 * noise());
    };
    EXPECT_EQ(held(run()[1].speedup).verdict, Verdict::same) << uses_first;
    EXPECT_THAT(record_.remarks,
                testing::ElementsAre(testing::HasSubstr("1 is quicker on an input")));
  }
}

TEST_F(Race, StartsThatUseUpTheBudgetStillLeaveManySamples) {
  bench_.cost = [](const auto& call) { return call.number == 0 ? 4 : 1e-5; };
  rules_.settings.time_budget = Seconds(10);
  EXPECT_GE(run()[1].record.samples.size(), 200);
}

TEST_F(SlowRace, AVariantThatFailsInASliceLeavesTheOthersTheirSamples) {
  for (const double when : {4.5, 12.0}) {
    bench_.cost = [&](const auto& call) {
      return call.variant == 1 && call.now > when ? throw Failure(Status::crashed, "gone") : 0.4;
    };
    const auto results = run(3);
    EXPECT_EQ(results[1].record.status, Status::crashed);
    EXPECT_EQ(held(results[2].speedup).verdict, Verdict::same);
    EXPECT_GT(results[2].sliced_samples, 0);
  }
}

TEST_F(Race, AnInterruptLeavesWhatWasMeasuredInTheRecord) {
  bench_.cost = [](const auto& call) { return call.now > 1 ? throw Interrupted() : 0.005; };
  prepare(2);
  EXPECT_THROW(race(rules_, bench_, record_, {}), Interrupted);
  EXPECT_GT(record_.results[1].samples.size(), 48);
  EXPECT_EQ(record_.stopped_by, Stop::not_yet);
}

TEST_F(Race, ResumedFromAnySaveItEndsWithTheSameSamples) {
  rules_.settings.iterations = 10;
  bench_.cost = [](const auto& call) {
    if (call.variant == 2) throw Failure(Status::crashed, "gone");
    return 0.012 / static_cast<double>(1 + call.variant);
  };
  const auto outline = [](const CaseRecord& record) {
    std::vector<std::tuple<std::string, Status, std::int64_t, std::int64_t>> all;
    for (const ResultRecord& result : record.results) {
      all.emplace_back(result.variant, result.status, -1, std::ssize(result.cold));
      for (const Sample& sample : result.samples) {
        all.emplace_back(result.variant, result.status, sample.replicate, sample.round);
      }
    }
    return all;
  };
  // Together, and in pairs.
  for (const std::size_t room : {100, 2}) {
    bench_.room = room;
    prepare(4);
    std::vector<CaseRecord> saves;
    race(rules_, bench_, record_, {.replicate_done = [&] { saves.push_back(record_); }});
    EXPECT_EQ(record_.results[3].samples.size(), 10);
    for (CaseRecord& save : saves) {
      race(rules_, bench_, save, {});
      EXPECT_EQ(outline(save), outline(record_));
      EXPECT_EQ(save.stopped_by, Stop::iterations);
    }
  }
}

TEST_F(Race, AResumedRaceHasOnlyWhatIsLeftOfItsBudget) {
  bench_.cost = [](const auto& call) { return 0.05 * (1 + 0.1 * call.luck); };
  prepare(2);
  const auto stop_late = [&] {
    if (record_.progress.spent > Seconds(20)) throw Interrupted();
  };
  EXPECT_THROW(race(rules_, bench_, record_, {.replicate_done = stop_late}), Interrupted);
  const Seconds before = std::exchange(bench_.now, {});
  race(rules_, bench_, record_, {});
  EXPECT_NEAR((before + bench_.now).count(), 30, 3);
}

}  // namespace
}  // namespace decodebench::method
