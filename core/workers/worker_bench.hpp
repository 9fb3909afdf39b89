// The real Bench: worker processes, shared buffers and reference answers.
#pragma once

#include <deque>
#include <random>

#include "core/answers/cross_check.hpp"
#include "core/base/affinity.hpp"
#include "core/meters/energy.hpp"
#include "core/method/bench.hpp"
#include "core/workers/debug_command.hpp"
#include "core/workers/file_watch.hpp"

namespace decodebench::workers {

class WorkerBench final : public method::Bench {
 public:
  /// Starts nothing until `renew`. `on_reference` is told before reference answers are computed.
  WorkerBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
              std::function<void()> on_reference);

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
                                                std::size_t rivals) const override;
  std::vector<method::SampleResult> sample_in_slices(std::span<const method::Turn> turns) override;
  std::map<std::size_t, Failure> end_round() override;
  Notes end_warmup(std::size_t variant) override;
  protocol::Usage finish(std::size_t variant) override;
  void stop_worker(std::size_t variant) override { states_[variant] = {}; }
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override;
  /// Of a variant that has been started, for requests that no race makes.
  Worker& worker(std::size_t variant) { return *states_[variant].worker; }

 private:
  struct VariantState {
    std::unique_ptr<Worker> worker;
    std::optional<answers::Criteria> criteria;  // from its first call on
    bool uses_host_clock = true;
    bool was_sliced = false;  // since its last report, so that its spans take in its rivals' turns
  };
  /// What lasts as long as the case.
  struct Checker {
    Checker(const campaign::Plan& plan, const campaign::PlannedCase& item, std::size_t slots,
            std::function<void()> on_reference)
        : source(plan, item, slots),
          references(plan, item, source, std::move(on_reference)),
          judge(plan, item, source, references),
          round(judge) {}

    WorkloadWorker source;
    answers::References references;
    answers::Judge judge;
    answers::CrossCheck round;
  };

  [[nodiscard]] const campaign::PlannedVariant& planned(std::size_t variant) const {
    return plan_.variants_of(case_)[variant];
  }
  /// Runs the action. A Failure from it may turn out to be that of a file that changed.
  template <class Action>
  auto watched(std::size_t variant, const Action& action);
  /// Asks the variant what it used, and sets its standard by that.
  Notes update_criteria(std::size_t variant, bool with_memory);
  void record_history(std::size_t variant, std::int64_t calls);
  /// Judges what the variant has left in these buffers, and completes the outcome.
  void check_sample(std::size_t variant, const SharedBuffers& buffers, std::size_t slots,
                    method::SampleResult& outcome);
  std::string fault_in_values(std::size_t variant, const SharedBuffers& buffers,
                              const std::string& fault);
  void judge_checks(std::size_t variant, std::span<const answers::AnswerView> answers,
                    method::SampleResult& outcome, std::optional<std::string>& fault);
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
  std::deque<SharedBuffers> copies_;  // of those, from copy 1 on
  meters::Energy energy_;
  std::mt19937_64 random_{salt_};
  std::vector<VariantState> states_;
  std::vector<CallHistory> histories_;
  method::SampleInputs inputs_;
  double noise_ = 0;
  std::map<std::size_t, std::vector<std::string>> leftovers_;
  std::set<std::size_t> with_thumbnails_;
  /// Held during rounds, so that every sample starts on one core, where its inputs were just
  /// written. Let go before any worker is started, which would inherit it.
  std::optional<ScopedAffinity> pinned_core_;
};

}  // namespace decodebench::workers
