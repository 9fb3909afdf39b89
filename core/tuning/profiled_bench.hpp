// Wraps a tuning's races, to attribute their time to activities.
#pragma once

#include "core/tuning/time_profile.hpp"
#include "core/workers/worker_bench.hpp"

namespace decodebench::tuning {

/// Forwards each call to a WorkerBench. Only the variants' own calls count as racing.
class ProfiledBench final : public method::Bench, method::Stages, method::Slices {
 public:
  ProfiledBench(workers::WorkerBench& bench, TimeProfile& profile)
      : bench_(bench), profile_(profile) {}

  Stages* stages() override { return this; }
  Slices* slices() override { return this; }
  Seconds spent() override { return bench_.spent(); }
  [[nodiscard]] std::size_t max_slots() const override { return bench_.max_slots(); }
  [[nodiscard]] bool may_reuse_slots() const override { return bench_.may_reuse_slots(); }
  [[nodiscard]] bool can_pause_clock(std::size_t variant) const override {
    return bench_.can_pause_clock(variant);
  }
  void begin_replicate() override { attribute(Activity::inputs, &Bench::begin_replicate); }
  void set_inputs(const method::SampleInputs& inputs) override {
    attribute(Activity::inputs, &Bench::set_inputs, inputs);
  }
  void start(std::size_t variant) override {
    attribute(Activity::building, &Bench::start, variant);
  }
  Timing run_stage(std::size_t variant, Stage stage) override {
    return attribute(Activity::building, &Stages::run_stage, variant, stage);
  }
  method::SampleResult sample(std::size_t variant, const protocol::TakeSample& request) override {
    method::SampleResult sampled = attribute(Activity::checking, &Bench::sample, variant, request);
    move_to_races(sampled.timing.wall * static_cast<double>(request.calls));
    return sampled;
  }
  [[nodiscard]] std::string obstacle_to_slicing(std::size_t variant,
                                                std::size_t rivals) const override {
    return bench_.obstacle_to_slicing(variant, rivals);
  }
  std::vector<method::SampleResult> sample_in_slices(std::span<const method::Turn> turns) override {
    std::vector<method::SampleResult> results =
        attribute(Activity::checking, &Slices::sample_in_slices, turns);
    for (const method::SampleResult& sampled : results) move_to_races(sampled.timing.wall);
    return results;
  }
  std::map<std::size_t, Failure> end_round() override {
    return attribute(Activity::checking, &Bench::end_round);
  }
  Notes end_warmup(std::size_t variant) override {
    return attribute(Activity::references, &Stages::end_warmup, variant);
  }
  std::size_t try_hard_inputs(std::size_t variant) override {
    return attribute(Activity::checking, &Stages::try_hard_inputs, variant);
  }
  protocol::Usage finish(std::size_t variant) override {
    return attribute(Activity::building, &Bench::finish, variant);
  }
  void stop_worker(std::size_t variant) override {
    attribute(Activity::building, &Stages::stop_worker, variant);
  }
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override {
    return bench_.debug_command(variant, failure);
  }

 private:
  void move_to_races(Seconds time) {
    profile_.add(Activity::checking, -time);
    profile_.add(Activity::races, time);
  }

  template <class Result, class Interface, class... Parameters, class... Args>
  Result attribute(Activity activity, Result (Interface::*member)(Parameters...),
                   const Args&... args) {
    const TimeProfile::Scope scope(profile_, activity);
    return (bench_.*member)(args...);
  }

  workers::WorkerBench& bench_;
  TimeProfile& profile_;
};

}  // namespace decodebench::tuning
