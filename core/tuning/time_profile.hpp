// Where a tuning's own time goes.
#pragma once

#include <array>

#include "core/method/bench.hpp"
#include "core/records/run.hpp"

namespace decodebench::tuning {

enum class Activity : std::uint8_t {
  trials,
  races,
  building,
  checking,
  inputs,
  references,
  searching,
  planning
};

class TimeProfile {
 public:
  /// Books the time from its making to its end, less what is booked elsewhere meanwhile.
  class Scope {
   public:
    Scope(TimeProfile& profile, Activity activity)
        : profile_(profile), activity_(activity), unattributed_(profile.unattributed()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { profile_.add(activity_, profile_.unattributed() - unattributed_); }

   private:
    TimeProfile& profile_;
    Activity activity_;
    Seconds unattributed_;
  };

  void add(Activity activity, Seconds time) {
    totals_.at(static_cast<std::size_t>(activity)) += time;
  }
  [[nodiscard]] Seconds length() const { return steady_now() - began_; }
  /// The largest first. They add up to the length.
  [[nodiscard]] std::vector<Tuning::Cost> costs() const;

 private:
  [[nodiscard]] Seconds unattributed() const;

  Seconds began_ = steady_now();
  std::array<Seconds, 8> totals_{};
};

/// Another bench, with its time booked. Only the variants' own calls count as racing.
class ProfiledBench final : public method::Bench {
 public:
  ProfiledBench(Bench& bench, TimeProfile& profile) : bench_(bench), profile_(profile) {}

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
    return attribute(Activity::building, &Bench::run_stage, variant, stage);
  }
  method::SampleResult sample(std::size_t variant, const protocol::TakeSample& request) override;
  [[nodiscard]] std::string obstacle_to_slicing(std::size_t variant,
                                                std::size_t rivals) const override {
    return bench_.obstacle_to_slicing(variant, rivals);
  }
  std::vector<method::SampleResult> sample_in_slices(std::span<const method::Turn> turns) override;
  std::map<std::size_t, Failure> end_round() override {
    return attribute(Activity::checking, &Bench::end_round);
  }
  Notes end_warmup(std::size_t variant) override {
    return attribute(Activity::references, &Bench::end_warmup, variant);
  }
  protocol::Usage finish(std::size_t variant) override {
    return attribute(Activity::building, &Bench::finish, variant);
  }
  void stop_worker(std::size_t variant) override {
    attribute(Activity::building, &Bench::stop_worker, variant);
  }
  [[nodiscard]] std::string debug_command(std::size_t variant,
                                          const Failure& failure) const override {
    return bench_.debug_command(variant, failure);
  }

 private:
  template <class Result, class... Parameters, class... Args>
  Result attribute(Activity activity, Result (Bench::*member)(Parameters...), const Args&... args) {
    const TimeProfile::Scope scope(profile_, activity);
    return (bench_.*member)(args...);
  }

  Bench& bench_;
  TimeProfile& profile_;
};

}  // namespace decodebench::tuning
