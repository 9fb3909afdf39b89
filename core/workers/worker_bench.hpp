// The Bench for plugins. It runs each variant in a worker, on shared buffers, and checks answers.
#pragma once

#include <deque>
#include <random>

#include "core/answers/cross_check.hpp"
#include "core/base/affinity.hpp"
#include "core/meters/energy.hpp"
#include "core/method/bench.hpp"
#include "core/workers/case_workers.hpp"
#include "core/workers/debug_command.hpp"
#include "core/workers/file_watch.hpp"
#include "core/workers/hard_inputs.hpp"

namespace decodebench::workers {

class WorkerBench final : public method::Bench, public method::Stages, public method::Slices {
 public:
  /// Nothing is started until `begin_replicate`. `on_reference` is called before reference answers
  /// are computed.
  WorkerBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
              std::function<void()> on_reference);

  Stages* stages() override { return this; }
  Slices* slices() override { return this; }

  Seconds spent() override;
  [[nodiscard]] std::size_t max_slots() const override { return slots_; }
  [[nodiscard]] bool may_reuse_slots() const override { return !case_.problem.has_own_comparison; }
  [[nodiscard]] bool can_pause_clock(std::size_t variant) const override {
    return planned(variant).device.choice.name == "cpu";
  }

  void begin_replicate() override;
  void set_inputs(const method::SampleInputs& inputs) override;

  void start(std::size_t variant) override;
  Timing run_stage(std::size_t variant, Stage stage) override;
  method::SampleResult sample(std::size_t variant, const protocol::TakeSample& request) override;
  [[nodiscard]] std::string obstacle_to_slicing(std::size_t variant,
                                                std::size_t group_size) const override;
  std::vector<method::SampleResult> sample_in_slices(std::span<const method::Turn> turns) override;
  std::map<std::size_t, Failure> end_round() override;
  Notes end_warmup(std::size_t variant) override;
  std::size_t try_hard_inputs(std::size_t variant) override {
    return hard_input_report(variant).passed;
  }
  protocol::Usage finish(std::size_t variant) override;
  void stop_worker(std::size_t variant) override { states_[variant] = {}; }
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override;
  /// Tries the variant on the hard inputs, once, and returns the outcome.
  const HardInputReport& hard_input_report(std::size_t variant);
  /// Returns the worker of a started variant, for requests that a race does not make.
  Worker& worker(std::size_t variant) { return *states_[variant].worker; }

 private:
  struct VariantState {
    std::unique_ptr<Worker> worker;
    std::optional<answers::Criteria> criteria;  // set once it has made its first call
    Notes notes = {};                           // those on which the criteria are based
    bool uses_host_clock = true;
    /// Whether it was sliced since its last report. Its spans then include other variants' turns.
    bool was_sliced = false;
  };
  /// The objects that make inputs and check answers. They last for the whole case.
  struct Checker {
    Checker(const campaign::Plan& plan, const campaign::PlannedCase& item, std::size_t slots,
            std::function<void()> on_reference)
        : source(plan, item, slots),
          references(plan, item, source, std::move(on_reference)),
          judge(plan, item, source, references),
          round(judge),
          hard_inputs(plan, item, source, judge) {}

    WorkloadWorker source;
    answers::References references;
    answers::Judge judge;
    answers::CrossCheck round;
    HardInputs hard_inputs;
  };

  [[nodiscard]] const campaign::PlannedVariant& planned(std::size_t variant) const {
    return plan_.variants_of(case_)[variant];
  }
  /// Runs the action. If it throws a Failure and a file has changed, the file gets the blame.
  template <class Action>
  auto watched(std::size_t variant, const Action& action);
  /// Asks the variant which precision and parameters it used, and sets its criteria accordingly.
  Notes update_criteria(std::size_t variant, bool with_memory);
  void record_history(std::size_t variant, std::int64_t calls);
  /// Checks the variant's answers in these buffers, and adds the findings to `sampled`.
  void check_sample(std::size_t variant, const SharedBuffers& buffers, std::size_t slots,
                    method::SampleResult& sampled);
  /// Adds the wanted value and a likely cause to the message about a missing or non-finite value.
  void explain_bad_value(std::size_t variant, const SharedBuffers& buffers, Failure& fault);
  void judge_checks(std::size_t variant, std::span<const answers::AnswerView> answers,
                    method::SampleResult& sampled);
  /// Returns the number of the check input that this slot holds.
  [[nodiscard]] std::size_t check_in(std::size_t slot) const;

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  std::function<void()> on_reference_;
  std::size_t slots_;
  FileWatch watch_;
  /// Mixed into every seed, so that no run has another's inputs, even with the campaign's `seed`.
  std::uint64_t salt_;
  Seconds began_ = steady_now();
  std::unique_ptr<Checker> checker_;
  std::unique_ptr<SharedBuffers> buffers_;
  std::deque<SharedBuffers> copies_;  // further sets of buffers, for sliced calls
  meters::Energy energy_;
  std::mt19937_64 random_{salt_};
  std::vector<VariantState> states_;
  std::vector<CallHistory> histories_;
  method::SampleInputs inputs_;
  double noise_ = 0;
  std::map<std::size_t, std::vector<std::string>> leftovers_;
  std::map<std::size_t, HardInputReport> hard_reports_;
  std::set<std::size_t> with_thumbnails_;
  /// Pins the runner during rounds, so that every sample starts on the core where its inputs were
  /// just written. It is released before a worker is started, which would inherit it.
  std::optional<ScopedAffinity> pinned_core_;
};

}  // namespace decodebench::workers
