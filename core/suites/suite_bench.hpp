// The bench of suites. It times one benchmark by its framework's own clock.
#pragma once

#include <deque>

#include "core/commands/setups.hpp"
#include "core/method/bench.hpp"
#include "core/suites/framework.hpp"

namespace decodebench::suites {

/// What the benches of a run's benchmarks share. The benchmarks take turns in passes, and each pass
/// gives a benchmark one replicate.
struct SharedProcesses {
  /// A result that one benchmark's process gave for another, with that benchmark's share of the
  /// cost.
  struct SpareReading {
    Reading reading;
    Seconds cost{};
  };

  /// Ends the resident processes, so that every replicate has new ones.
  void begin_pass() { residents.clear(), spare.clear(); }

  commands::Setups setups;
  /// The keys identify a variant and the line that it runs. Those of `spare` add a result's name.
  std::map<std::string, std::unique_ptr<ResidentProcess>> residents;
  std::map<std::pair<std::string, std::string>, std::deque<SpareReading>> spare;
};

class SuiteBench final : public method::Bench {
 public:
  /// All the arguments must outlive it.
  SuiteBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
             SharedProcesses& shared);

  /// Counts only this benchmark's share of the time, and so leaves out the start of a resident
  /// process.
  Seconds spent() override { return spent_; }
  void begin_replicate() override;
  void start(std::size_t variant) override;
  void set_inputs(const method::SampleInputs& inputs) override;
  method::SampleResult sample(std::size_t variant, const protocol::TakeSample& request) override;
  std::map<std::size_t, Failure> end_round() override;
  protocol::Usage finish(std::size_t variant) override;
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override;

 private:
  struct VariantState {
    campaign::Command command;
    std::string key;  // in SharedProcesses
    ResidentProcess* resident = nullptr;
    std::optional<std::int64_t> peak_bytes = {};
    std::optional<Seconds> in_round = {};  // its time in the present round
  };

  [[nodiscard]] TimedRun timed_run(std::size_t variant, const std::filesystem::path& folder) const;
  /// Runs the benchmark in a new process, unless another benchmark's process has timed it too.
  Timing sample_by_process(std::size_t variant);

  const campaign::PlannedCase& case_;
  const std::vector<campaign::PlannedVariant>& variants_;
  SharedProcesses& shared_;
  std::vector<VariantState> states_;
  std::size_t stack_padding_ = 0;
  Seconds spent_{};
};

}  // namespace decodebench::suites
