#include "core/check/trial.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/workers/worker_bench.hpp"

namespace decodebench::check {
namespace {

using method::SampleInputs;

class TrialRunner {
 public:
  TrialRunner(const campaign::Plan& plan, Test answer_test, std::int64_t extra_calls)
      : plan_(plan),
        bench_(plan, plan.cases.front(), [] {}),
        answer_test_(answer_test),
        extra_calls_(extra_calls) {}

  Trial run(bool thorough) {
    try {
      bench_.begin_replicate();
      check_answers();
      check_hard_inputs();
      check_extra_calls();
      if (thorough) {
        check_memory();
        check_lifecycle();
      }
    } catch (const Failure& failure) {
      if (failure.status == Status::skipped && !has_run_) return {failure.message, {}};
      const Test failed_test = failure.kind == Failure::Kind::out_of_bounds_write
                                   ? Test::guard_zones
                               : failure.kind == Failure::Kind::input_modified ? Test::inputs_intact
                                                                               : current_test_;
      trial_.findings.push_back(
          {"", failed_test, CheckResult::failed,
           fmt::format("{}{}: {}", context_, name_of(failure.status), failure.message),
           failure.log});
      trial_.findings.back().debug_command = bench_.debug_command(0, failure);
    }
    return std::move(trial_);
  }

 private:
  /// Sets the test that a failure from now on counts against, and the words that introduce it.
  void begin_test(Test test, const std::string& context = "") {
    current_test_ = test;
    context_ = context.empty() ? "" : context + ", ";
  }
  void add_finding(Test test, CheckResult outcome = CheckResult::passed,
                   const std::string& detail = "") {
    trial_.findings.push_back({"", test, outcome, detail});
  }

  /// Opens the variant and runs its first `stages` stages. Returns the time that they took.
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

  void check_answers() {
    begin_test(answer_test_ == Test::right_answers ? Test::lifecycle : answer_test_);
    set_up_time_ = start(3);
    begin_test(answer_test_);
    sample({SampleInputs::Purpose::check, 0}, Stage::run, 1);
    has_run_ = true;
    bench_.end_warmup(0);
    call_time_ = sample({SampleInputs::Purpose::check, 0}, Stage::run, 1);
    add_finding(answer_test_);
    begin_test(Test::changed_inputs, "with new values at the same address");
    sample({SampleInputs::Purpose::check, 1}, Stage::run, 1);
    begin_test(Test::changed_inputs, "with tensors at other addresses");
    sample({SampleInputs::Purpose::check, 0, bench_.max_slots()}, Stage::run,
           static_cast<std::int64_t>(bench_.max_slots()));
    for (const Test test : {Test::changed_inputs, Test::guard_zones, Test::inputs_intact})
      add_finding(test);
  }

  void check_hard_inputs() {
    begin_test(Test::hard_inputs);
    const workers::HardInputReport& report = bench_.hard_input_report(0);
    const std::string remarks = join(report.remarks, "; ");
    if (report.passed > 0) {
      add_finding(Test::hard_inputs, CheckResult::passed,
                  count_of(report.passed, "input") + (remarks.empty() ? "" : "; " + remarks));
    } else if (!remarks.empty()) {
      add_finding(Test::hard_inputs, CheckResult::skipped, remarks);
    }
  }

  /// Checks a call on the input of the plan's seed, if it has one, and then the extra calls.
  void check_extra_calls() {
    const Stage stage = plan_.cases.front().settings.stage;
    if (plan_.seed) {
      begin_test(answer_test_, fmt::format("on the input of seed {}", *plan_.seed));
      sample({SampleInputs::Purpose::replay, static_cast<std::uint64_t>(*plan_.seed)}, stage, 1);
    }
    begin_test(Test::changed_inputs, "after many calls");
    const std::int64_t group = bench_.may_reuse_slots() ? 1000 : 1;
    for (std::int64_t made = 0; made < extra_calls_; made += group)
      sample({SampleInputs::Purpose::check, 0}, stage, std::min(group, extra_calls_ - made));
  }

  /// Returns the bytes that each repeat leaks, or 0. An allocator's pools grow too, but not in
  /// eight rounds out of ten.
  double leak_per_repeat(Stage stage, Seconds repeat_time, double max_repeats) {
    const auto repeats =
        static_cast<std::int64_t>(std::clamp(0.1 / repeat_time.count(), 1.0, max_repeats));
    const auto bytes_after_repeats = [&] {
      sample({SampleInputs::Purpose::check, 1}, stage, repeats);
      return bench_.worker(0).call(protocol::MeasureMemory{}).counters["bytes"];
    };
    constexpr int rounds = 10;
    constexpr double min_growth = 16 << 10;
    const double first = bytes_after_repeats();
    double last = first;
    for (int round = 0, flat_rounds = 0; round < rounds; ++round) {
      const double before = std::exchange(last, bytes_after_repeats());
      if (last - before < min_growth && ++flat_rounds > 2) return 0;
    }
    return std::max(last - first, 0.0) / static_cast<double>(rounds * repeats);
  }

  void check_memory() {
    begin_test(Test::changed_inputs, "after many calls");
    const double leak_per_call = leak_per_repeat(Stage::run, call_time_, 20000);
    begin_test(Test::lifecycle, "when closed and opened again in one process");
    const double leak_per_reopen = leak_per_repeat(Stage::load, set_up_time_ + call_time_, 200);
    const auto report_leak = [&](double bytes, const char* unit) {
      add_finding(Test::memory_growth, CheckResult::failed,
                  fmt::format("it keeps about {} more for each {}",
                              format_bytes(static_cast<std::int64_t>(bytes)), unit));
      trial_.findings.back().debug_command = bench_.debug_command(0, {});
    };
    if (bench_.worker(0).call(protocol::MeasureMemory{}).counters.empty()) {
      add_finding(Test::memory_growth, CheckResult::skipped,
                  "this device, or a sanitizer, hides its memory");
    } else if (leak_per_call > 0 || leak_per_reopen > 0) {
      report_leak(leak_per_call > 0 ? leak_per_call : leak_per_reopen,
                  leak_per_call > 0 ? "call" : "open and close");
    } else {
      add_finding(Test::memory_growth);
    }
  }

  void check_lifecycle() {
    begin_test(Test::lifecycle);
    bench_.end_warmup(0);
    bench_.worker(0).call(protocol::Report{.close = true});
    for (const std::string& remark : bench_.worker(0).call(protocol::FindLeftovers{}).remarks) {
      add_finding(Test::lifecycle, CheckResult::warning, remark);
    }
    for (std::size_t stages = 0; stages <= 3; ++stages) {
      begin_test(Test::lifecycle, fmt::format("when closed straight after {}",
                                              stages == 0 ? "open" : stage_names.at(stages - 1)));
      start(stages);
      bench_.worker(0).call(protocol::CloseVariant{});
    }
    add_finding(Test::lifecycle);
  }

  const campaign::Plan& plan_;
  workers::WorkerBench bench_;
  Test answer_test_;
  std::int64_t extra_calls_;
  Test current_test_ = Test::inputs;
  std::string context_;
  bool has_run_ = false;
  Seconds set_up_time_{};
  Seconds call_time_{};
  Trial trial_;
};

}  // namespace

Trial try_case(const campaign::Plan& plan, Test answer_test, bool thorough,
               std::int64_t extra_calls) {
  return TrialRunner(plan, answer_test, extra_calls).run(thorough);
}

}  // namespace decodebench::check
