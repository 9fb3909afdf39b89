#include "core/check/trial.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/answers/buffer_checks.hpp"
#include "core/workers/worker_bench.hpp"

namespace decodebench::check {
namespace {

using method::SampleInputs;

class Trier {
 public:
  Trier(const campaign::Plan& plan, Test answers, std::int64_t calls)
      : plan_(plan), bench_(plan, plan.cases.front(), [] {}), answers_(answers), calls_(calls) {}

  Trial run(bool thorough) {
    try {
      bench_.begin_replicate();
      try_answers();
      try_calls();
      if (thorough) {
        try_memory();
        try_lifecycle();
      }
    } catch (const Failure& failure) {
      if (failure.status == Status::skipped && !has_run_) return {failure.message, {}};
      const Test blamed = answers::is_stray_write(failure.message)      ? Test::guard_zones
                          : answers::is_write_to_input(failure.message) ? Test::inputs_intact
                                                                        : test_;
      trial_.findings.push_back(
          {"", blamed, CheckResult::failed,
           fmt::format("{}{}: {}", moment_, name_of(failure.status), failure.message),
           failure.log});
      trial_.findings.back().debug_command = bench_.debug_command(0, failure);
    }
    return std::move(trial_);
  }

 private:
  void begin(Test test, const std::string& moment = "") {
    test_ = test;
    moment_ = moment.empty() ? "" : moment + ", ";
  }
  void note(Test test, CheckResult outcome = CheckResult::passed, const std::string& detail = "") {
    trial_.findings.push_back({"", test, outcome, detail});
  }

  /// Returns the time that its stages took.
  Seconds start(std::size_t stages) {
    bench_.start(0);
    Seconds time{};
    for (std::size_t stage = 0; stage < stages; ++stage)
      time += bench_.run_stage(0, static_cast<Stage>(stage)).wall;
    return time;
  }

  Seconds sample(const SampleInputs& feed, Stage stage, std::int64_t calls) {
    bench_.set_inputs(feed);
    const method::SampleResult outcome =
        bench_.sample(0, {stage, calls, feed.slots, bench_.may_reuse_slots()});
    if (outcome.fault) throw Failure(*outcome.fault);
    return outcome.timing.wall;
  }

  void try_answers() {
    begin(answers_ == Test::right_answers ? Test::lifecycle : answers_);
    set_up_ = start(3);
    begin(answers_);
    sample({SampleInputs::Purpose::check, 0}, Stage::run, 1);
    has_run_ = true;
    bench_.end_warmup(0);
    call_ = sample({SampleInputs::Purpose::check, 0}, Stage::run, 1);
    note(answers_);
    begin(Test::changed_inputs, "with new values at the same address");
    sample({SampleInputs::Purpose::check, 1}, Stage::run, 1);
    begin(Test::changed_inputs, "with tensors at other addresses");
    sample({SampleInputs::Purpose::check, 0, bench_.max_slots()}, Stage::run,
           static_cast<std::int64_t>(bench_.max_slots()));
    for (const Test test : {Test::changed_inputs, Test::guard_zones, Test::inputs_intact})
      note(test);
  }

  /// The input of the plan's seed, and then as many calls as were asked for.
  void try_calls() {
    const Stage stage = plan_.cases.front().settings.stage;
    if (plan_.seed) {
      begin(answers_, fmt::format("on the input of seed {}", *plan_.seed));
      sample({SampleInputs::Purpose::replay, static_cast<std::uint64_t>(*plan_.seed)}, stage, 1);
    }
    begin(Test::changed_inputs, "after many calls");
    const std::int64_t group = bench_.may_reuse_slots() ? 1000 : 1;
    for (std::int64_t made = 0; made < calls_; made += group)
      sample({SampleInputs::Purpose::check, 0}, stage, std::min(group, calls_ - made));
  }

  /// The bytes that each repeat keeps, or 0. Allocators grow too, but not in eight rounds of ten.
  double growth(Stage stage, Seconds each, double most_repeats) {
    const auto repeats =
        static_cast<std::int64_t>(std::clamp(0.1 / each.count(), 1.0, most_repeats));
    const auto weigh = [&] {
      sample({SampleInputs::Purpose::check, 1}, stage, repeats);
      return bench_.worker(0).call(protocol::MeasureMemory{}).counters["bytes"];
    };
    constexpr int rounds = 10;
    constexpr double least = 16 << 10;
    const double first = weigh();
    double last = first;
    for (int round = 0, level = 0; round < rounds; ++round) {
      const double before = std::exchange(last, weigh());
      if (last - before < least && ++level > 2) return 0;
    }
    return std::max(last - first, 0.0) / static_cast<double>(rounds * repeats);
  }

  void try_memory() {
    begin(Test::changed_inputs, "after many calls");
    const double by_call = growth(Stage::run, call_, 20000);
    begin(Test::lifecycle, "when closed and opened again in one process");
    const double by_life = growth(Stage::load, set_up_ + call_, 200);
    const auto leak = [&](double bytes, const char* each) {
      note(Test::memory_growth, CheckResult::failed,
           fmt::format("it keeps about {} more for each {}",
                       format_bytes(static_cast<std::int64_t>(bytes)), each));
      trial_.findings.back().debug_command = bench_.debug_command(0, {});
    };
    if (bench_.worker(0).call(protocol::MeasureMemory{}).counters.empty()) {
      note(Test::memory_growth, CheckResult::skipped,
           "this device, or a sanitizer, hides its memory");
    } else if (by_call > 0 || by_life > 0) {
      leak(by_call > 0 ? by_call : by_life, by_call > 0 ? "call" : "open and close");
    } else {
      note(Test::memory_growth);
    }
  }

  void try_lifecycle() {
    begin(Test::lifecycle);
    bench_.end_warmup(0);
    bench_.worker(0).call(protocol::Report{.close = true});
    for (const std::string& remark : bench_.worker(0).call(protocol::FindLeftovers{}).remarks) {
      note(Test::lifecycle, CheckResult::warning, remark);
    }
    for (std::size_t stages = 0; stages <= 3; ++stages) {
      begin(Test::lifecycle, fmt::format("when closed straight after {}",
                                         stages == 0 ? "open" : stage_names.at(stages - 1)));
      start(stages);
      bench_.worker(0).call(protocol::CloseVariant{});
    }
    note(Test::lifecycle);
  }

  const campaign::Plan& plan_;
  workers::WorkerBench bench_;
  Test answers_;
  std::int64_t calls_;
  Test test_ = Test::inputs;
  std::string moment_;
  bool has_run_ = false;
  Seconds set_up_{};
  Seconds call_{};
  Trial trial_;
};

}  // namespace

Trial try_case(const campaign::Plan& plan, Test answers, bool thorough, std::int64_t calls) {
  return Trier(plan, answers, calls).run(thorough);
}

}  // namespace decodebench::check
