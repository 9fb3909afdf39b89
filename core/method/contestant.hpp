// One variant in a race: warms it up, takes its samples, and writes both to its record.
#pragma once

#include <utility>

#include "core/method/bench.hpp"
#include "core/method/rules.hpp"
#include "core/method/slicing_rules.hpp"

namespace decodebench::method {

/// Members that use the bench throw a Failure if the variant fails or its output is wrong. A
/// sample's calls rotate through a ring of inputs.
class Contestant {
 public:
  /// `result` may hold the samples of earlier replicates. `random` seeds the untimed inputs.
  Contestant(std::size_t variant, ResultRecord& result, const campaign::Settings& settings,
             Bench& bench, Random& random);

  /// Starts the variant for a replicate and warms it up, beginning with check input number `check`.
  void start(std::int64_t replicate, std::size_t group_size, std::size_t check);
  /// Gives each sample this many inputs, and at least as many calls.
  void set_ring_size(std::size_t slots);
  /// Measures whether the variant is faster on an input that it has seen. Returns false at once if
  /// its samples never repeat an input.
  bool is_faster_on_repeats();
  /// Limits a sample to one call for each input.
  void avoid_repeats();

  /// Takes and records a timed sample on the current inputs. `sample` gives its place in the race.
  void take_sample(Sample sample, bool checks_every_call);
  /// Records the accuracy and the waits of a sliced call, and returns its time.
  Timing accept_sliced(const SampleResult& sampled);
  void add_sample(Sample sample, Timing timing);
  /// Times one unsliced call on the input with this seed, without recording it.
  Seconds time_whole_call(std::uint64_t seed);
  /// Takes an unrecorded sample in which every call is checked, starting at this check input.
  void check_answers(std::size_t check);
  /// Records the variant's memory use and notes, and stops its worker.
  void finish();

  /// Records that the variant's answers in a round have passed their checks.
  void mark_ok();
  /// Records the failure, and takes the variant out of the race.
  void record_failure(const Failure& failure);
  void withdraw() { out_ = true; }
  /// Whether the variant has failed, or declined the case.
  [[nodiscard]] bool is_out() const { return out_; }

  [[nodiscard]] bool wants_new_process() const { return wants_new_process_; }
  [[nodiscard]] std::size_t ring_size() const { return ring_size_; }
  [[nodiscard]] bool groups_calls() const { return calls_ > 1; }
  /// Whether a sample's later calls overwrite the answers of its earlier ones.
  [[nodiscard]] bool reuses_slots() const { return std::cmp_greater(calls_, ring_size_); }
  [[nodiscard]] const WaitCount& wait_count() const { return wait_count_; }

  /// Returns the time of one call, as estimated at the start of this replicate.
  [[nodiscard]] Seconds call_time() const { return call_time_; }
  void set_call_time(Seconds call) { call_time_ = call; }
  /// Returns the median of the samples so far, or `call_time` if there are none.
  [[nodiscard]] Seconds expected_call_time() const;
  /// Returns the usual cost of one sample, with its overhead. Stalls must not count, or they would
  /// shorten the replicates until those never met the next stall.
  [[nodiscard]] Seconds sample_cost() const {
    return call_time_ * static_cast<double>(calls_) + overhead_;
  }

 private:
  [[nodiscard]] std::size_t ring_size_for(std::int64_t calls) const;
  /// Starts a variant that has no worker to replace, so that only its first replicate warms up.
  void start_without_stages(std::size_t group_size);
  /// Returns the time of one warm call.
  Seconds warm_up(Seconds first_call, Seconds allowance);
  Seconds untimed_sample(Stage stage, std::int64_t calls, const SampleInputs& inputs);
  Timing run_sample(const protocol::TakeSample& request);
  /// Records the accuracy and the thumbnails, throws any fault, and returns the time.
  Timing accept(const SampleResult& sampled);

  std::size_t variant_;
  ResultRecord& result_;
  const campaign::Settings& settings_;
  Bench& bench_;
  Stages* stages_ = bench_.stages();
  Random& random_;
  bool out_ = false;
  bool started_ = false;
  bool wants_new_process_ = false;
  std::int64_t calls_ = 1;  // in each sample
  std::size_t ring_size_ = 1;
  Seconds call_time_{};
  Seconds overhead_{};  // what the last sample cost besides its calls
  Seconds untimed_per_call_{};
  WaitCount wait_count_;
  std::int64_t reports_ = 0;  // the replicates over which the spans and layers are averaged
};

}  // namespace decodebench::method
