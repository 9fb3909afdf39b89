// The interface through which a race runs and times its variants. The method sees the machine only
// through it, so the tests can supply a made-up clock.
#pragma once

#include <optional>
#include <span>

#include "core/protocol/messages.hpp"

namespace decodebench::method {

/// Says what the next samples are for, and which inputs they get.
struct SampleInputs {
  /// The purpose decides how answers are checked. Missing values and NaNs are always faults.
  enum class Purpose : std::uint8_t {
    warm_up,
    timed,  ///< the variants' answers are compared with each other
    check,  ///< the slots take the check inputs in turn, starting at number `seed`
    replay  ///< the seed is used exactly as given, and the reference checks the answers
  };
  Purpose purpose = Purpose::warm_up;
  std::uint64_t seed = 0;
  std::size_t slots = 1;  ///< the number of distinct inputs
};

struct SampleResult {
  Timing timing;
  std::optional<Accuracy> accuracy;  ///< set only for a check input
  std::optional<Failure> fault;      ///< why the output is wrong
  /// Set for a variant's first answer to the first check input, and for a wrong answer to either.
  std::optional<Thumbnails> thumbnails;
  bool wants_new_process = false;  ///< whether another sample in this replicate would be costly
  std::int64_t waits = 0;          ///< the slices that ended while the variant was not computing
};

/// A capability of benches whose variants stay loaded in workers. Such a variant passes through
/// stages, and is called many times on inputs that the bench supplies.
class Stages {
 public:
  virtual ~Stages() = default;

  /// Returns the most inputs that one sample can rotate through.
  [[nodiscard]] virtual std::size_t max_slots() const = 0;
  /// Whether an answer can be checked even if a later call of the same sample overwrites it.
  [[nodiscard]] virtual bool may_reuse_slots() const = 0;
  /// Whether the variant's clock can be stopped and restarted at almost no cost.
  [[nodiscard]] virtual bool can_pause_clock(std::size_t variant) const = 0;

  /// Runs `load`, `plan` or `prepare`.
  virtual Timing run_stage(std::size_t variant, Stage stage) = 0;
  /// Asks which precision and parameters the variant used, and gets the reference answers for them.
  virtual Notes end_warmup(std::size_t variant) = 0;
  /// Checks a warm variant on the workload's hard inputs, unless that has been done already.
  /// Returns how many it passed.
  virtual std::size_t try_hard_inputs(std::size_t variant) = 0;
  /// Kills the variant's worker, if it has one.
  virtual void stop_worker(std::size_t variant) = 0;
};

/// One variant's part in a round of sliced calls.
struct Turn {
  std::size_t variant = 0;
  Seconds slice{};
};

/// A capability of benches that can suspend a call, so that slow calls take turns in short slices.
class Slices {
 public:
  virtual ~Slices() = default;

  /// Returns why this variant, once warm, cannot be sliced in a group of this size, or an empty
  /// string if it can. The text continues a sentence that starts with the variant's name.
  [[nodiscard]] virtual std::string obstacle_to_slicing(std::size_t variant,
                                                        std::size_t group_size) const = 0;
  /// Calls each variant once, on the first input. A variant's Failure is returned as its fault.
  virtual std::vector<SampleResult> sample_in_slices(std::span<const Turn> turns) = 0;
};

/// Variants are numbered as in the plan. A member that takes a variant throws a Failure if that
/// variant fails. A Failure from any other member fails the whole case.
class Bench {
 public:
  virtual ~Bench() = default;

  /// Returns the time spent on the case, not counting reference answers and hard inputs.
  virtual Seconds spent() = 0;
  /// Discards whatever could carry a bias into the next replicate, such as processes and buffers.
  virtual void begin_replicate() = 0;
  /// Makes the variant ready for samples. A bench with stages is asked once in each replicate, and
  /// any other only once.
  virtual void start(std::size_t variant) = 0;
  virtual void set_inputs(const SampleInputs& inputs) = 0;
  /// Takes one sample. A worker's first sample must be on a check input.
  virtual SampleResult sample(std::size_t variant, const protocol::TakeSample& request) = 0;
  /// Ends a timed round, and returns the failure of each variant whose answer in it was wrong.
  virtual std::map<std::size_t, Failure> end_round() = 0;
  /// Ends the variant's part in a replicate, and returns its memory use and notes.
  virtual protocol::Usage finish(std::size_t variant) = 0;
  /// Returns a shell command that reproduces the failure, or an empty string if none can.
  [[nodiscard]] virtual std::string debug_command(std::size_t variant,
                                                  const Failure& failure) const = 0;

  /// Returns null unless the bench has this capability.
  virtual Stages* stages() { return nullptr; }
  /// Returns null unless the bench has this capability.
  virtual Slices* slices() { return nullptr; }
};

}  // namespace decodebench::method
