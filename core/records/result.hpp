// What is known about one variant on one case. The runner fills these records in, the store keeps
// them, and reports read them. They hold observations only: verdicts are derived each time.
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

/// Why a device's times mislead, from the identities that plugin.h names for that.
inline std::vector<std::string> device_cautions(const std::string& device, const Texts& identity) {
  std::vector<std::string> all;
  if (identity.contains("software"))
    all.push_back("The driver of " + device + " runs on the CPU, so its times are no GPU's.");
  if (identity.contains("validated"))
    all.push_back("On " + device + ", a validation layer checked each call, and that takes time.");
  return all;
}

/// Something that was observed of a sample, such as its page faults or the clock rate.
struct Metric {
  double value = 0;
  std::string unit;  ///< empty for a count or a flag

  bool operator==(const Metric&) const = default;
};
using Metrics = std::map<std::string, Metric>;

/// The metric that says how much of a command's time may have gone on waiting for a core.
inline constexpr const char* core_wait_metric = "core_wait_s";

/// One timed span, divided by its calls.
struct Timing {
  Seconds wall{};
  std::optional<Seconds> device;  ///< by the device's own clock
  Metrics metrics;
  Seconds began{};  ///< on the steady clock; not stored
  Seconds
      aside{};  ///< spent on each call off the clock, for its arguments and its result; not stored

  [[nodiscard]] std::optional<double> metric(const std::string& name) const {
    return metrics.contains(name) ? std::optional(metrics.at(name).value) : std::nullopt;
  }
  [[nodiscard]] bool throttled() const { return metric("throttled").value_or(0) != 0; }
  /// Whether it took turns with its rivals within the call.
  [[nodiscard]] bool sliced() const { return metrics.contains("slices"); }
};

/// Samples of two variants are a pair when they share a replicate and a round.
struct Sample {
  std::int64_t replicate = 0;
  std::int64_t round = 0;
  std::int64_t position = 0;  ///< within the round
  std::int64_t calls = 1;
  Seconds started{};  ///< since the case began
  Timing timing;
};

/// A stage ("load", "plan", "prepare") or the "first_call", in a new worker.
struct ColdTime {
  std::int64_t replicate = 0;
  std::string stage;
  Seconds time{};
};

/// The worst of a variant's checks against the reference.
struct Accuracy {
  double error = 0;  ///< relative L2
  double worst_element = 0;
  double tolerance = 0;
  /// Relative L2 against the answer without approximation; none if that could not be computed.
  std::optional<double> exact_error;
  std::optional<double> psnr_db;  ///< likewise; none without a range, or for an equal answer
};

/// The times of one call.
struct Times {
  Seconds median{};
  std::optional<Seconds> mean;
  std::optional<Seconds> min;
  std::optional<Seconds> max;
  /// These two are for another tool's figures, where it gives them and keeps no samples.
  std::optional<Seconds> deviation = {};
  std::int64_t count = 0;
};

/// Small PNG files of the answer to one check input.
struct Thumbnails {
  std::string output;
  std::string expected;  ///< the reference's, without approximation where that could be had
  std::string difference;
  double largest_difference = 0;  ///< as a share of the output's range
  /// The same three at their own size. They are empty where the small ones have that size, or where
  /// they were not kept.
  std::string full_output = {};
  std::string full_expected = {};
  std::string full_difference = {};
};

/// How far a tuning, ours or another tool's, came on one task.
struct TaskRecord {
  std::int64_t number = 0;
  std::int64_t trials = 0;
  bool terminated = false;
  // The rest are known only for a tuning of ours.
  std::optional<std::int64_t> failed_trials;
  std::optional<bool> believed;  ///< if not, the baseline stays in use
  std::string favourite;         ///< the setting that was raced, if any was
  /// The settings that were right, each with its speedup over the default.
  std::vector<std::pair<Values, double>> tried = {};
};

struct ResultRecord {
  std::string variant;  ///< the campaign's name for it
  bool baseline = false;
  std::string series;  ///< equal for results that history may compare
  std::string use;     ///< the plugin's name for it
  std::string plugin_hash;
  Values options;
  Texts env;
  Texts inherited;  ///< the maths libraries' settings in the runner's own environment
  std::string device;
  Texts device_identity;

  Status status = Status::skipped;
  std::string message;
  std::string log;            ///< the end of its last worker's output
  std::string debug_command;  ///< that repeats its failure
  bool excluded = false;      ///< skipped by the campaign's matrix, and not by its own choice
  std::string precision;
  Values used;  ///< adjustable parameters, as the variant really used them
  std::vector<std::string> remarks;
  std::optional<std::int64_t> input_ring;
  std::optional<std::int64_t> threads;  ///< the most that a worker had at its end
  std::optional<Seconds> start_up;      ///< of its last worker, up to the first stage
  std::optional<std::int64_t> peak_bytes;
  std::optional<std::int64_t> working_bytes;
  std::optional<Accuracy> accuracy;
  Numbers counters;                        ///< at the end of the last replicate
  Numbers spans;                           ///< seconds in one warm call
  NumberList layers;                       ///< likewise
  std::optional<double> peak_bytes_per_s;  ///< that its device reads and writes in a plain copy
  std::vector<ColdTime> cold;
  std::vector<Sample> samples;    ///< by replicate, then round
  std::optional<Times> reported;  ///< by another tool, which kept no samples
  std::optional<Thumbnails> thumbnails;
  std::optional<TaskRecord> task;

  /// With the task's, which the `metrics` view and the JSON give as counters.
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
