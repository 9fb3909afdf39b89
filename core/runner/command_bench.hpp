// The Bench of commands. Each call is a process, and the baseline's output is the right one.
#pragma once

#include "core/campaign/commands.hpp"
#include "core/runner/bench.hpp"
#include "core/runner/command_output.hpp"
#include "core/runner/launch.hpp"

namespace decodebench::runner {

class CommandBench final : public Bench {
 public:
  CommandBench(const campaign::Plan& plan, const campaign::PlannedCase& item);

  Seconds spent() override { return steady_now() - began_; }
  [[nodiscard]] bool has_workers() const override { return false; }
  [[nodiscard]] std::size_t slots() const override { return 1; }
  [[nodiscard]] bool may_reuse_slots() const override { return false; }
  [[nodiscard]] bool pauses_freely(std::size_t /*variant*/) const override { return true; }

  void renew() override { shell_starts_.clear(); }
  void feed(const Feed& feed) override { timed_ = feed.use == Feed::Use::timed; }

  void start(std::size_t variant) override;
  Timing run_stage(std::size_t /*variant*/, Stage /*stage*/) override { return {}; }
  Outcome sample(std::size_t variant, const protocol::TakeSample& request) override;
  [[nodiscard]] std::string obstacle_to_slicing(std::size_t /*variant*/,
                                                std::size_t /*rivals*/) const override {
    return "is a command";
  }
  std::vector<Outcome> sample_in_slices(std::span<const Turn> /*turns*/) override {
    throw Failure(Status::error, "commands cannot take turns within a call");
  }
  std::map<std::size_t, Failure> settle() override;
  Notes end_warmup(std::size_t /*variant*/) override { return {}; }
  protocol::Usage finish(std::size_t variant) override;
  void drop(std::size_t /*variant*/) override {}
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override;

 private:
  using Outputs = std::vector<CommandOutput>;
  struct Lane {
    campaign::Command command;
    std::optional<campaign::Relocation> tree;  // whose path may differ between equal outputs
    std::optional<Outputs> outputs;            // of its last run, if they are compared
    bool is_in_round = false;
    std::int64_t peak_bytes = 0;
    std::set<std::string> remarks;
    std::string log;
  };
  struct SetUp {
    std::string text;
    std::optional<Launched> run;
  };

  [[nodiscard]] Launch launch_of(const campaign::Command& command, const std::string& text) const;
  /// For a set-up or a preparation, which must succeed.
  [[nodiscard]] Launched run_aside(const campaign::Command& command, const std::string& text,
                                   const char* role) const;
  void set_up(Lane& lane);
  launch_report run_once(Lane& lane);
  Timing timing_of(Lane& lane, const launch_report& report);
  const launch_report& shell_start(const campaign::Command& command);

  const campaign::PlannedCase& case_;
  const std::vector<campaign::PlannedVariant>& variants_;
  std::size_t baseline_;
  Seconds began_ = steady_now();
  bool timed_ = false;
  std::vector<Lane> lanes_;
  std::map<std::filesystem::path, SetUp> set_ups_;  // the last in each folder
  std::map<std::vector<std::string>, launch_report> shell_starts_;
};

}  // namespace decodebench::runner
