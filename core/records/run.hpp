// The records of a run and of its cases.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <variant>

#include "core/records/result.hpp"

namespace decodebench {

struct Machine {
  std::string host;
  std::string cpu;
  std::int64_t cores = 0;
  std::int64_t memory_bytes = 0;
  std::string system;

  bool operator==(const Machine&) const = default;
};

/// The progress of a case's measuring, from which a resumed run continues.
struct CaseProgress {
  std::int64_t replicates = 0;  ///< The number of finished replicates.
  /// If the variants race the baseline one at a time, this is the index of the current variant.
  std::optional<std::int64_t> partner;
  /// The replicate at which that variant began, or at which the race restarted without slices.
  std::int64_t partner_since = 0;
  Seconds spent{};  ///< The part of the time budget that has been used.
};

/// The reason why the measuring of a case ended.
enum class Stop : std::uint8_t {
  not_yet,
  precision,
  time_budget,
  iterations,
  replicates,
  failure,
  skipped,   ///< The campaign skips the case.
  declined,  ///< The workload declined the case.
  trials,    ///< The case is a tuning's task, which had trials but no race.
  imported,
  verdict  ///< The case is a suite's benchmark, and its verdict was beyond doubt.
};
inline constexpr std::array<std::string_view, 11> stop_names{
    "",        "precision", "time_budget", "iterations", "replicates", "failure",
    "skipped", "declined",  "trials",      "imported",   "verdict"};
inline std::string name_of(Stop stop) {
  return std::string(stop_names.at(static_cast<std::size_t>(stop)));
}

/// The start of a case's remark that its calls were slow enough for slices, but ran whole.
inline constexpr std::string_view whole_calls_remark = "Whole calls were paired, and not slices";

/// The key in a case's settings that names its framework, if the case is a benchmark of a suite.
inline constexpr const char* framework_key = "measure.framework";
/// The key in a case's settings that names a variant over which speedups are given too.
inline constexpr const char* second_baseline_key = "measure.second_baseline";
/// The shipped workload whose cases are problems in KernelBench's format.
inline constexpr const char* modules_workload = "torch_modules";

struct CaseRecord {
  std::int64_t position = 0;  ///< The case's index in the campaign.
  std::string name;
  std::string identity;  ///< A hash that is equal for cases that do the same work under any name.
  std::string workload;
  Values parameters;
  Values settings;
  Texts fingerprints;  ///< Hashes of content, such as the weights and the input file.
  std::vector<std::string> remarks;
  Machine machine;
  std::optional<double> flop;
  std::optional<double> bytes;
  Numbers amounts;  ///< The quantities that one call produces, such as "images".
  double weight = 1;
  double threshold_percent = 1;
  double fine_tolerance = 0;  ///< Errors below this are rounding, and never make a variant coarser.
  Stop stopped_by = Stop::not_yet;
  std::vector<ResultRecord> results;
  CaseProgress progress;

  [[nodiscard]] bool is_benchmark() const { return settings.contains(framework_key); }
  [[nodiscard]] bool is_finished() const { return stopped_by != Stop::not_yet; }
  /// Returns the baseline's result, or null if the case has none.
  [[nodiscard]] const ResultRecord* baseline() const {
    const auto found = std::ranges::find(results, true, &ResultRecord::baseline);
    return found == results.end() ? nullptr : &*found;
  }
};

/// The improvement over the baseline that a campaign aims for.
struct Target {
  double low_percent = 0;
  std::optional<double> high_percent;
  bool allow_coarser = false;
};

struct PluginRecord {
  std::string name;
  std::string version;
  std::string path;
  std::string hash;
};

/// The history of the search that tuned one variant. The search's tasks are the run's cases.
struct Tuning {
  struct Step {
    std::int64_t trials = 0;
    Seconds weighted_time{};  ///< The weighted sum of the tasks' best times so far.
  };
  struct Cost {
    std::string name;
    Seconds time{};
  };
  std::string variant;
  std::vector<Step> curve;
  std::vector<Cost> profile;  ///< A breakdown of the search's own time.
  std::optional<Seconds> length;
};

/// Describes a run that is one shard of a campaign, or that was merged from shards.
struct Sharding {
  struct Part {
    std::string uuid;  ///< The UUID of the shard's own run.
    bool complete = false;

    bool operator==(const Part&) const = default;
  };

  std::string campaign;  ///< A hash of everything that the shards must agree on.
  std::int64_t count = 0;
  std::map<std::int64_t, Part> parts;  ///< The shards by their numbers, which start at 1.

  /// Returns the numbers of the shards that are absent or unfinished.
  [[nodiscard]] std::vector<std::int64_t> missing() const {
    std::vector<std::int64_t> numbers;
    for (std::int64_t number = 1; number <= count; ++number) {
      if (!parts.contains(number) || !parts.at(number).complete) numbers.push_back(number);
    }
    return numbers;
  }
};

/// A run that decodebench measured. Only such runs have paired samples and checked outputs.
struct MeasuredRun {
  std::string campaign_path;
  std::string campaign_text;
  std::int64_t seed = 0;
  std::vector<PluginRecord> plugins;
  std::optional<Sharding> sharding;
};

struct ImportedRun {
  std::string format;
  std::vector<Tuning> tunings;
};

/// A run of `tune`. Its cases are tuning tasks, and only some of them were raced.
struct TuningRun : MeasuredRun {
  Tuning tuning;
  std::string outcome;  ///< A sentence that says which settings were stored.
};

/// The state of a run. Only an import can be `partial`.
enum class RunState : std::uint8_t { running, complete, interrupted, partial };
inline constexpr std::array<std::string_view, 4> state_names{"running", "complete", "interrupted",
                                                             "partial"};
inline std::string name_of(RunState state) {
  return std::string(state_names.at(static_cast<std::size_t>(state)));
}

/// A git commit.
struct Commit {
  std::string hash;
  std::string subject;
  std::string committed_at;  ///< An ISO 8601 timestamp in UTC.
  /// The number of commits reachable from this commit, or 0 in a shallow clone.
  std::int64_t depth = 0;
};

struct RunRecord {
  std::int64_t id = 0;  ///< The id is unique only within one store.
  std::string uuid;
  std::string name;
  std::string label;
  RunState state = RunState::running;
  std::string started_at;  ///< An ISO 8601 timestamp in UTC.
  std::string finished_at;
  std::string command;
  std::string revision;
  std::string tool_version;
  std::int64_t method_version = 0;
  std::int64_t planned_comparisons = 0;
  std::optional<Target> target;
  std::vector<std::string> remarks;
  std::vector<CaseRecord> cases;
  std::variant<MeasuredRun, ImportedRun, TuningRun> kind;
  std::optional<Commit> commit;  ///< The commit that `revision` names.
  /// The parent commit, if a bisection used this run to prove that `commit` is slower than it.
  std::string slower_than = {};

  /// Returns the warnings for every device that the run used.
  [[nodiscard]] std::set<std::string> device_cautions() const {
    std::set<std::string> all;
    for (const CaseRecord& item : cases) {
      for (const auto& result : item.results) {
        for (std::string& caution :
             decodebench::device_cautions(result.device, result.device_identity))
          all.insert(std::move(caution));
      }
    }
    return all;
  }

  /// `as_import` and `as_tuning` return null for a run of another kind.
  [[nodiscard]] const ImportedRun* as_import() const { return std::get_if<ImportedRun>(&kind); }
  [[nodiscard]] const TuningRun* as_tuning() const { return std::get_if<TuningRun>(&kind); }
  [[nodiscard]] bool is_measured() const { return as_import() == nullptr; }
  /// Returns the details of a measured run or a tuning. They are empty for an import.
  [[nodiscard]] const MeasuredRun& measured() const {
    static const MeasuredRun none;
    if (as_tuning() != nullptr) return *as_tuning();
    return is_measured() ? std::get<MeasuredRun>(kind) : none;
  }
  /// Returns the same details for changing. The run must not be an import.
  MeasuredRun& mutable_measured() {
    return as_tuning() != nullptr ? std::get<TuningRun>(kind) : std::get<MeasuredRun>(kind);
  }
  [[nodiscard]] std::span<const Tuning> tunings() const {
    if (as_tuning() != nullptr) return {&as_tuning()->tuning, 1};
    return is_measured() ? std::span<const Tuning>() : as_import()->tunings;
  }

  [[nodiscard]] bool is_complete() const { return state == RunState::complete; }
  [[nodiscard]] bool is_shard() const {
    const std::optional<Sharding>& shards = measured().sharding;
    return shards && shards->parts.size() == 1 && shards->parts.begin()->second.uuid == uuid;
  }
};

}  // namespace decodebench
