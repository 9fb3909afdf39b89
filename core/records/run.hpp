// What is known about a run and its cases.
#pragma once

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

/// How far a case has come: what a resumed run starts from.
struct CaseProgress {
  std::int64_t replicates = 0;  ///< that are whole
  /// Where variants race the baseline in turn: the place of the one whose turn it is.
  std::optional<std::int64_t> partner;
  /// The replicate at which that turn began, or at which the race started again without slices.
  std::int64_t partner_since = 0;
  Seconds spent{};  ///< of the budget
};

/// Why a case's measuring ended.
enum class Stop : std::uint8_t {
  not_yet,
  precision,
  time_budget,
  iterations,
  replicates,
  failure,
  skipped,   ///< by the campaign
  declined,  ///< by the workload
  trials,    ///< a tuning's task that was not raced
  imported
};
inline constexpr std::array<std::string_view, 10> stop_names{
    "",        "precision", "time_budget", "iterations", "replicates",
    "failure", "skipped",   "declined",    "trials",     "imported"};
inline std::string name_of(Stop stop) {
  return std::string(stop_names.at(static_cast<std::size_t>(stop)));
}

/// How a case's remark starts if its calls were slow enough for slices, but did not get them.
inline constexpr std::string_view whole_calls_remark = "Whole calls were paired, and not slices";

struct CaseRecord {
  std::int64_t position = 0;  ///< in the campaign
  std::string name;
  std::string identity;  ///< equal for cases that do the same work, whatever their names
  std::string workload;
  Values parameters;
  Values settings;
  Texts fingerprints;  ///< such as the hashes of the weights and of the input file
  std::vector<std::string> remarks;
  Machine machine;
  std::optional<double> flop;
  std::optional<double> bytes;
  Numbers amounts;  ///< that one call makes, such as "images"
  double weight = 1;
  double threshold_percent = 1;
  double fine_tolerance = 0;  ///< errors below this are rounding, and make no variant coarser
  Stop stopped_by = Stop::not_yet;
  std::vector<ResultRecord> results;
  CaseProgress progress;

  [[nodiscard]] bool is_finished() const { return stopped_by != Stop::not_yet; }
};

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

/// The search that led to one variant's results. Its tasks are the run's cases.
struct Tuning {
  struct Step {
    std::int64_t trials = 0;
    Seconds weighted_time{};  ///< the best so far
  };
  struct Cost {
    std::string name;
    Seconds time{};
  };
  std::string variant;
  std::vector<Step> curve;
  std::vector<Cost> profile;  ///< where the search's own time went
  std::optional<Seconds> length;
};

/// A run that is one shard of a campaign, or that was merged from some.
struct Sharding {
  struct Part {
    std::string uuid;  ///< of the shard's own run
    bool complete = false;

    bool operator==(const Part&) const = default;
  };

  std::string campaign;  ///< a hash of all that the shards must agree on
  std::int64_t count = 0;
  std::map<std::int64_t, Part> parts;  ///< by number, from 1

  /// Absent or unfinished.
  [[nodiscard]] std::vector<std::int64_t> missing() const {
    std::vector<std::int64_t> numbers;
    for (std::int64_t number = 1; number <= count; ++number) {
      if (!parts.contains(number) || !parts.at(number).complete) numbers.push_back(number);
    }
    return numbers;
  }
};

/// A campaign that we measured. Only then are the samples paired, and the outputs checked.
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

/// Made by `tune`: the cases are tasks, and only some of them were raced.
struct TuningRun : MeasuredRun {
  Tuning tuning;
  std::string outcome;  ///< a sentence that says what was stored
};

/// Only an import can be `partial`.
enum class RunState : std::uint8_t { running, complete, interrupted, partial };
inline constexpr std::array<std::string_view, 4> state_names{"running", "complete", "interrupted",
                                                             "partial"};
inline std::string name_of(RunState state) {
  return std::string(state_names.at(static_cast<std::size_t>(state)));
}

/// What git knows of a revision.
struct Commit {
  std::string hash;
  std::string subject;
  std::string committed_at;  ///< ISO 8601, UTC
  std::int64_t depth = 0;    ///< the commits that it reaches; 0 where a shallow clone hides them
};

struct RunRecord {
  std::int64_t id = 0;  ///< within one store
  std::string uuid;
  std::string name;
  std::string label;
  RunState state = RunState::running;
  std::string started_at;  ///< ISO 8601, UTC
  std::string finished_at;
  std::string command;
  std::string revision;
  std::string tool_version;
  std::int64_t method_version = 0;
  std::int64_t planned_comparisons = 0;
  std::optional<Target> target;
  std::vector<std::string> remarks;
  std::vector<CaseRecord> cases;

  /// Those of every device that its cases used.
  [[nodiscard]] std::set<std::string> device_cautions() const {
    std::set<std::string> all;
    for (const CaseRecord& item : cases) {
      for (const auto& result : item.results) {
        for (std::string& one : decodebench::device_cautions(result.device, result.device_identity))
          all.insert(std::move(one));
      }
    }
    return all;
  }
  std::variant<MeasuredRun, ImportedRun, TuningRun> kind;
  std::optional<Commit> commit;  ///< of `revision`
  /// The parent commit, if a bisection has proved by this run that `commit` is slower than it.
  std::string slower_than = {};

  /// These two are null for a run of another kind.
  [[nodiscard]] const ImportedRun* as_import() const { return std::get_if<ImportedRun>(&kind); }
  [[nodiscard]] const TuningRun* as_tuning() const { return std::get_if<TuningRun>(&kind); }
  [[nodiscard]] bool measured_here() const { return as_import() == nullptr; }
  /// Empty for an import.
  [[nodiscard]] const MeasuredRun& measured() const {
    static const MeasuredRun none;
    if (as_tuning() != nullptr) return *as_tuning();
    return measured_here() ? std::get<MeasuredRun>(kind) : none;
  }
  /// Not for an import.
  MeasuredRun& edit_measured() {
    return as_tuning() != nullptr ? std::get<TuningRun>(kind) : std::get<MeasuredRun>(kind);
  }
  [[nodiscard]] std::span<const Tuning> tunings() const {
    if (as_tuning() != nullptr) return {&as_tuning()->tuning, 1};
    return measured_here() ? std::span<const Tuning>() : as_import()->tunings;
  }

  [[nodiscard]] bool is_complete() const { return state == RunState::complete; }
  [[nodiscard]] bool is_shard() const {
    const std::optional<Sharding>& shards = measured().sharding;
    return shards && shards->parts.size() == 1 && shards->parts.begin()->second.uuid == uuid;
  }
};

}  // namespace decodebench
