// The record of one variant's result on one case. The runner fills it in, the store saves it, and
// reports read it. Records hold only observations: verdicts are computed from them each time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/units.hpp"
#include "core/base/value.hpp"

namespace decodebench {

enum class Status : std::uint8_t { ok, skipped, wrong, error, crashed, timeout, out_of_memory };
inline constexpr std::array<std::string_view, 7> status_names{
    "ok", "skipped", "wrong", "error", "crashed", "timeout", "out_of_memory"};
inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}
inline bool is_failure(Status status) { return status != Status::ok && status != Status::skipped; }

enum class Stage : std::uint8_t { load, plan, prepare, run };
inline constexpr std::array<std::string_view, 4> stage_names{"load", "plan", "prepare", "run"};
inline std::string_view name_of(Stage stage) {
  return stage_names.at(static_cast<std::size_t>(stage));
}

/// Returns warnings that a device's times mislead, if its identity has one of the keys that
/// plugin.h defines for that purpose.
inline std::vector<std::string> device_cautions(const std::string& device, const Texts& identity) {
  std::vector<std::string> all;
  if (identity.contains("software"))
    all.push_back("The driver of " + device + " runs on the CPU, so its times are no GPU's.");
  if (identity.contains("validated"))
    all.push_back("On " + device + ", a validation layer checked each call, and that takes time.");
  return all;
}

/// A value that was observed during a sample, such as its page faults or the clock rate.
struct Metric {
  double value = 0;
  std::string unit;  ///< The unit is empty for a count or a flag.

  bool operator==(const Metric&) const = default;
};
using Metrics = std::map<std::string, Metric>;

/// The name of the metric for how long a command may have waited for a free core.
inline constexpr const char* core_wait_metric = "core_wait_s";

/// The measurements of one timed span, divided by the number of calls in it.
struct Timing {
  Seconds wall{};
  std::optional<Seconds> device;  ///< The time by the device's own clock.
  Metrics metrics;
  Seconds began{};    ///< The start of the span, on the steady clock. It is not stored.
  Seconds untimed{};  ///< The untimed work per call, on its arguments and result. It is not stored.

  [[nodiscard]] std::optional<double> metric(const std::string& name) const {
    return metrics.contains(name) ? std::optional(metrics.at(name).value) : std::nullopt;
  }
  [[nodiscard]] bool throttled() const { return metric("throttled").value_or(0) != 0; }
  /// Returns whether the call ran in time slices that alternated with the other variants' slices.
  [[nodiscard]] bool sliced() const { return metrics.contains("slices"); }
};

/// One timing of a variant. Two variants' samples are paired if they share a replicate and a round.
struct Sample {
  std::int64_t replicate = 0;
  std::int64_t round = 0;
  std::int64_t position = 0;  ///< The variant's place in the order of the round.
  std::int64_t calls = 1;
  Seconds started{};  ///< The time since the case began.
  Timing timing;
};

/// The time that a new worker took for "load", "plan", "prepare" or its "first_call".
struct ColdTime {
  std::int64_t replicate = 0;
  std::string stage;
  Seconds time{};
};

/// The worst errors among a variant's checks against the reference.
struct Accuracy {
  double error = 0;  ///< The relative L2 error.
  double worst_element = 0;
  double tolerance = 0;
  /// The relative L2 error against the answer without approximation, if that could be computed.
  std::optional<double> exact_error;
  /// The PSNR against the same answer. It is absent if the output has no range or is exactly equal.
  std::optional<double> psnr_db;
};

/// Says on which input a variant failed and, if its values were wrong, where.
struct Mismatch {
  std::string input_kind;           ///< The kind of hard input. It is empty for an ordinary input.
  std::string output;               ///< The output that has the first wrong value, if one is known.
  std::vector<std::int64_t> index;  ///< That value's coordinates.
};

/// Summary statistics of the time of one call.
struct Times {
  Seconds median{};
  std::optional<Seconds> mean;
  std::optional<Seconds> min;
  std::optional<Seconds> max;
  /// The standard deviation and the count come only from another tool that saved no samples.
  std::optional<Seconds> deviation = {};
  std::int64_t count = 0;
};

/// Small PNG images of a variant's answer to one check input.
struct Thumbnails {
  std::string output;
  std::string expected;  ///< The reference's answer, without approximation if that was available.
  std::string difference;
  double largest_difference = 0;  ///< A fraction of the output's range.
  /// The same three images at full size. They are empty if the thumbnails are full-size already, or
  /// if they were not saved.
  std::string full_output = {};
  std::string full_expected = {};
  std::string full_difference = {};
};

/// The progress of a tuning on one task, whether `tune` or another tool did the tuning.
struct TaskRecord {
  std::int64_t number = 0;
  std::int64_t trials = 0;
  bool terminated = false;
  // Only `tune` fills in the remaining fields.
  std::optional<std::int64_t> failed_trials;
  /// Whether the tuned setting won its race against the baseline, which otherwise stays in use.
  std::optional<bool> believed;
  std::string favourite;  ///< The setting that was raced against the baseline, if any.
  /// The settings that gave correct output, each with its speedup over the default setting.
  std::vector<std::pair<Values, double>> tried = {};
};

/// The start of a result's remark that says why it could not be profiled.
inline constexpr std::string_view no_profile_remark = "no profile: ";
/// A result's remark that its profile found no difference from the baseline's code.
inline constexpr std::string_view same_code_remark =
    "The functions that it ran have the same machine code on both sides, so a change comes from "
    "their data, or from where they lie in memory.";

inline std::string innermost_function(const std::string& stack) {
  return stack.substr(stack.rfind(';') + 1);
}

/// Sums a profile by function, leaving out the functions that each one calls.
inline Numbers self_times(const Numbers& profile) {
  Numbers by_function;
  for (const auto& [stack, amount] : profile) by_function[innermost_function(stack)] += amount;
  return by_function;
}

struct ResultRecord {
  std::string variant;  ///< The variant's name in the campaign.
  bool baseline = false;
  std::string series;  ///< A hash that is equal for results that a history may compare.
  std::string use;     ///< The variant's name in its plugin.
  std::string plugin_hash;
  Values options;
  Texts env;
  Texts inherited_env;  ///< The maths libraries' settings in the runner's own environment.
  std::string device;
  Texts device_identity;

  Status status = Status::skipped;
  std::string message;
  std::string log;            ///< The end of the last worker's output.
  std::string debug_command;  ///< A command line that reproduces the failure.
  Mismatch mismatch;
  /// Whether the matrix excluded the variant, as opposed to its declining.
  bool excluded = false;
  std::string precision;
  Values used;  ///< The values that the variant really used for its adjustable parameters.
  std::vector<std::string> remarks;
  std::optional<std::int64_t> hard_inputs;  ///< How many it passed, if it was tried on any.
  std::optional<std::int64_t> input_ring;
  /// The most threads that any worker had at its end.
  std::optional<std::int64_t> threads;
  std::optional<Seconds> start_up;  ///< The last worker's time from launch to its first stage.
  std::optional<std::int64_t> peak_bytes;
  std::optional<std::int64_t> working_bytes;
  std::optional<Accuracy> accuracy;
  Numbers counters;   ///< The variant's counters at the end of the last replicate.
  Numbers spans;      ///< The seconds that one warm call spent in each kind of span.
  NumberList layers;  ///< The seconds that one warm call spent in each layer.
  /// From --profile, the seconds of one call in each call stack. A stack is its functions,
  /// outermost first, joined by ";".
  Numbers profile;
  /// The device's bandwidth in a plain copy, counting both reads and writes.
  std::optional<double> peak_bytes_per_s;
  std::vector<ColdTime> cold;
  std::vector<Sample> samples;    ///< The samples, sorted by replicate and then by round.
  std::optional<Times> reported;  ///< The figures from another tool that saved no samples.
  std::optional<Thumbnails> thumbnails;
  std::optional<TaskRecord> task;

  /// Returns the counters plus the task's numbers, as the `metrics` view and the JSON show them.
  [[nodiscard]] Numbers all_counters() const {
    Numbers all = counters;
    if (!task) return all;
    all.insert(
        {{"task", task->number}, {"trials", task->trials}, {"terminated", task->terminated}});
    if (task->failed_trials) all.emplace("failed_trials", *task->failed_trials);
    if (task->believed) all.emplace("believed", *task->believed);
    return all;
  }
};

}  // namespace decodebench
