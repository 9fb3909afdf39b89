// What a race needs of the machine. The real one has processes and a clock; the tests' has neither.
#pragma once

#include <optional>
#include <span>

#include "core/protocol/messages.hpp"

namespace decodebench::method {

/// The inputs of one round.
struct SampleInputs {
  /// What becomes of the answers, beyond a look for values that are missing or not finite.
  enum class Purpose : std::uint8_t {
    warm_up,
    timed,  ///< they are compared with each other
    check,  ///< the inputs are the case's check inputs in turn, from number `seed`
    replay  ///< the seed is taken as it is, and the reference answers it
  };
  Purpose purpose = Purpose::warm_up;
  std::uint64_t seed = 0;
  std::size_t slots = 1;
};

struct SampleResult {
  Timing timing;
  std::optional<Accuracy> accuracy;  ///< on a check input
  std::optional<Failure> fault;      ///< why the output is wrong
  /// For the variant's first answer to the first check input, and for a wrong answer to either.
  std::optional<Thumbnails> thumbnails;
  std::int64_t waits = 0;  ///< the slices that ended while the variant was not computing
};

/// One variant's part in a round of sliced calls.
struct Turn {
  std::size_t variant = 0;
  Seconds slice{};
};

/// Variants are numbered as in the plan. A member that takes one throws a Failure when that variant
/// has failed. A Failure from any other member is the whole case's.
class Bench {
 public:
  virtual ~Bench() = default;

  /// Time spent on the case, without that spent on reference answers.
  virtual Seconds spent() = 0;
  /// False if each call is a process of its own, which has no stages.
  [[nodiscard]] virtual bool has_workers() const { return true; }
  /// The most inputs that a sample can rotate through.
  [[nodiscard]] virtual std::size_t max_slots() const = 0;
  /// Whether an answer can be checked though a later call of the same sample overwrites it.
  [[nodiscard]] virtual bool may_reuse_slots() const = 0;
  /// Whether the variant's clock can be stopped and started at next to no cost.
  [[nodiscard]] virtual bool can_pause_clock(std::size_t variant) const = 0;

  /// Ends all workers, and makes new buffers.
  virtual void begin_replicate() = 0;
  virtual void set_inputs(const SampleInputs& inputs) = 0;

  /// Starts the variant's worker, which opens the variant.
  virtual void start(std::size_t variant) = 0;
  virtual Timing run_stage(std::size_t variant, Stage stage) = 0;
  /// A worker's first must be on a check input.
  virtual SampleResult sample(std::size_t variant, const protocol::TakeSample& request) = 0;
  /// Why this variant, once warm, cannot take turns within a call with so many in all, as the end
  /// of a sentence about it; empty if it can.
  [[nodiscard]] virtual std::string obstacle_to_slicing(std::size_t variant,
                                                        std::size_t group_size) const = 0;
  /// One call of each, on the first input. A variant's Failure is its outcome's fault.
  virtual std::vector<SampleResult> sample_in_slices(std::span<const Turn> turns) = 0;
  /// After a timed round: the variants whose answers in it were wrong.
  virtual std::map<std::size_t, Failure> end_round() = 0;
  /// Asks what the variant really used, and gets the reference answers for that.
  virtual Notes end_warmup(std::size_t variant) = 0;
  /// Closes the variant.
  virtual protocol::Usage finish(std::size_t variant) = 0;
  /// Ends the variant's worker, if it has one.
  virtual void stop_worker(std::size_t variant) = 0;
  /// The command that repeats what its last worker did; empty if none could.
  [[nodiscard]] virtual std::string debug_command(std::size_t variant,
                                                  const Failure& failure) const = 0;
};

}  // namespace decodebench::method
