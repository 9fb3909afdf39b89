// The bench of commands. Each call is a process, and the baseline's answer is the right one.
#pragma once

#include "core/base/stamps.hpp"
#include "core/commands/command_run.hpp"
#include "core/commands/command_timer.hpp"
#include "core/commands/setups.hpp"
#include "core/commands/untimed_answers.hpp"
#include "core/method/bench.hpp"

namespace decodebench::commands {

class CommandBench final : public method::Bench {
 public:
  /// `inspect_output` sees the start of each variant's first output, and may throw a Failure.
  CommandBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
               std::function<void(std::string_view)> inspect_output);

  Seconds spent() override { return steady_now() - began_; }
  void begin_replicate() override { timer_.begin_replicate(); }
  void set_inputs(const method::SampleInputs& inputs) override {
    timed_ = inputs.purpose == method::SampleInputs::Purpose::timed;
  }

  void start(std::size_t variant) override;
  method::SampleResult sample(std::size_t variant, const protocol::TakeSample& request) override;
  std::map<std::size_t, Failure> end_round() override;

  protocol::Usage finish(std::size_t variant) override;

  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override;

 private:
  struct VariantState {
    campaign::Command command;
    std::optional<CommandAnswer> in_round;  // its answer in the present round
    UntimedAnswers untimed;
    bool was_inspected = false;
    std::int64_t peak_bytes = 0;
    std::set<std::string> remarks;
  };
  /// Runs the variant's build and setup, unless they were the last to run. Returns whether it ran
  /// either.
  bool activate(VariantState& state);
  /// Runs the preparation and the command.
  CommandRun run_once(VariantState& state, bool is_timed);
  /// Finds out whether the baseline writes its output files from nothing, so that they may be
  /// emptied.
  void probe_output_files();
  [[nodiscard]] std::optional<Failure> check_against_baseline(const VariantState& state) const;

  const campaign::PlannedCase& case_;
  const std::vector<campaign::PlannedVariant>& variants_;
  std::size_t baseline_;
  std::function<void(std::string_view)> inspect_output_;
  CommandTimer timer_;
  Seconds began_ = steady_now();
  bool timed_ = false;
  std::vector<VariantState> states_;
  Setups setups_;
  bool has_probed_files_ = false;
  std::optional<Failure> uncheckable_;  // why no answer of this case can be checked
  /// The stamps of the output files, as the last run that wrote each one left it.
  Stamps written_;
};

}  // namespace decodebench::commands
