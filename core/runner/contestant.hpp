// One variant in a race: its warm-up, its samples, and the record of both.
#pragma once

#include "core/runner/bench.hpp"
#include "core/runner/schedule.hpp"

namespace decodebench::runner {

/// Members that use the bench throw a Failure if the variant fails or its output is wrong.
class Contestant {
 public:
  /// `result` may hold the samples of earlier replicates. `random` seeds the untimed inputs.
  Contestant(std::size_t number, ResultRecord& result, const campaign::Settings& settings,
             Bench& bench, Random& random);

  /// Starts a new worker and warms it up.
  void start(std::int64_t replicate, std::size_t rivals);
  /// Whether its calls are grouped so that inputs recur, and it is quicker on one that it has seen.
  bool gains_from_repeats();
  /// Makes no more calls in a sample than there are inputs.
  void avoid_repeats();

  /// On the inputs that were fed last. `place` says where the sample stands in the race.
  void take_sample(Sample place);
  /// The same, for its check alone.
  void check();
  /// Collects its memory and notes, and ends its worker.
  void finish();

  void retire(const Failure& failure);
  void set_out() { out_ = true; }
  /// It has failed, or declined the case.
  [[nodiscard]] bool out() const { return out_; }
  /// The inputs that one sample uses.
  [[nodiscard]] std::size_t ring() const { return ring_for(calls_); }
  /// The latest cost of one sample, with all that surrounds it.
  [[nodiscard]] Seconds turn() const { return turn_; }

 private:
  [[nodiscard]] std::size_t ring_for(std::int64_t calls) const;
  /// Returns the time of one warm call.
  Seconds warm_up(Seconds first, std::size_t rivals);
  Seconds untimed_sample(Stage stage, std::int64_t calls, std::uint64_t seed);
  Timing sample(Stage stage, std::int64_t calls);

  std::size_t number_;
  ResultRecord& result_;
  const campaign::Settings& settings_;
  Bench& bench_;
  Random& random_;
  bool out_ = false;
  std::int64_t calls_ = 1;
  Seconds turn_{};
  std::int64_t reports_ = 0;
};

}  // namespace decodebench::runner
