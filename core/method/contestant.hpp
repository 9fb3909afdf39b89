// One variant in a race: its warm-up, its samples, and the record of both.
#pragma once

#include <utility>

#include "core/method/bench.hpp"
#include "core/method/rules.hpp"
#include "core/method/slicing_rules.hpp"

namespace decodebench::method {

/// Members that use the bench throw a Failure if the variant fails or its output is wrong.
class Contestant {
 public:
  /// `result` may hold the samples of earlier replicates. `random` seeds the untimed inputs.
  Contestant(std::size_t number, ResultRecord& result, const campaign::Settings& settings,
             Bench& bench, Random& random);

  /// Starts a new worker, and warms it up after a first call on this check input.
  void start(std::int64_t replicate, std::size_t group_size, std::size_t check);
  /// Gives each sample this many inputs, and at least as many calls.
  void set_ring_size(std::size_t slots);
  /// Whether its calls are grouped so that inputs recur, and it is quicker on one that it has seen.
  bool is_faster_on_repeats();
  /// Makes no more calls in a sample than there are inputs.
  void avoid_repeats();

  /// On the inputs that were fed last. `place` says where the sample stands in the race.
  void take_sample(Sample place, bool every_call);
  /// Takes in what came of a call in slices, and returns its time.
  Timing accept_sliced(const SampleResult& sampled);
  void add_sample(Sample place, Timing timing);
  /// The time of one more untimed call, on the input with this seed.
  Seconds time_whole_call(std::uint64_t seed);
  /// Its answers in a round have stood up.
  void mark_ok();
  /// An untimed sample from this check input on, in which every call is checked.
  void check(std::size_t which);
  /// Collects its memory and notes, and ends its worker.
  void finish();

  void record_failure(const Failure& failure);
  void withdraw() { out_ = true; }
  /// It has failed, or declined the case.
  [[nodiscard]] bool is_out() const { return out_; }
  /// The inputs that one sample uses.
  [[nodiscard]] std::size_t ring_size() const { return ring_size_; }
  /// Whether a sample's later calls overwrite the answers of its earlier ones.
  [[nodiscard]] bool reuses_slots() const { return std::cmp_greater(calls_, ring_size_); }
  [[nodiscard]] Seconds call_time() const { return call_time_; }
  /// The best guess at its next call, which grows better as the samples come.
  [[nodiscard]] Seconds expected_call_time() const;
  void set_call_time(Seconds call) { call_time_ = call; }
  [[nodiscard]] bool groups_calls() const { return calls_ > 1; }
  [[nodiscard]] const WaitCount& wait_count() const { return wait_count_; }
  /// The usual cost of one sample, with all that surrounds it. A stall must not count, or it would
  /// shorten the replicates until they never met the next one.
  [[nodiscard]] Seconds sample_cost() const {
    return call_time_ * static_cast<double>(calls_) + overhead_;
  }

 private:
  [[nodiscard]] std::size_t ring_size_for(std::int64_t calls) const;
  /// Without a worker, only the first replicate needs a warm-up.
  void start_without_stages(std::size_t group_size);
  /// Returns the time of one warm call.
  Seconds warm_up(Seconds first, std::size_t group_size);
  Seconds untimed_sample(Stage stage, std::int64_t calls, const SampleInputs& inputs);
  Timing sample(const protocol::TakeSample& request);
  Timing accept(const SampleResult& sampled);

  std::size_t variant_;
  ResultRecord& result_;
  const campaign::Settings& settings_;
  Bench& bench_;
  Random& random_;
  bool out_ = false;
  bool started_ = false;
  std::int64_t calls_ = 1;
  std::size_t ring_size_ = 1;
  Seconds call_time_{};
  Seconds overhead_{};
  Seconds untimed_per_call_{};  // as in Timing
  WaitCount wait_count_;
  std::int64_t reports_ = 0;  // that had spans
};

}  // namespace decodebench::method
