// The store: one SQLite file that holds every run with all of its samples.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/records/run.hpp"
#include "core/records/trial.hpp"
#include "core/store/listings.hpp"
#include "core/store/user_query.hpp"

namespace decodebench::store {

/// One step of a bisection: the run that raced two commits, or why they could not be raced.
struct BisectionStep {
  std::string older;
  std::string newer;
  std::optional<std::int64_t> run;
  std::string obstacle;
};

/// An open store. Opening upgrades an older store, or a temporary copy of it if the file must not
/// change. Each write is one transaction.
class Store {
 public:
  static bool exists(const std::filesystem::path& path);
  /// Opens a store for writing. Refuses a read-only or damaged store, and leaves it untouched.
  static Store create_or_open(const std::filesystem::path& path);
  /// Opens an existing store. This and the next two functions throw an InputError if there is none.
  static Store open(const std::filesystem::path& path);
  /// Never changes the file, even to upgrade it.
  static Store open_unmodified(const std::filesystem::path& path);
  static Store open_for_writing(const std::filesystem::path& path);
  static std::optional<Store> open_if_exists(const std::filesystem::path& path) {
    return exists(path) ? std::optional(open(path)) : std::nullopt;
  }

  /// Stores a run with all of its cases, unless a run with its UUID exists. Returns its id.
  std::int64_t add_run(const RunRecord& run);
  /// Stores a run in place of any run with its UUID, and reuses that run's id.
  std::int64_t replace_run(const RunRecord& run);
  /// Inserts or updates one case of a run.
  void save_case(std::int64_t run, const CaseRecord& record);
  void end_run(std::int64_t run, RunState state, const std::string& finished_at);
  /// Marks the run as running, and deletes any unfinished replicate so that it is measured again.
  void reopen_run(std::int64_t run);
  /// Sets a run's label. An empty label removes it.
  void label_run(std::int64_t run, const std::string& label);
  /// Deletes runs. Their ids are never used again.
  void delete_runs(const std::vector<std::int64_t>& runs);

  /// Returns the id of the run that `reference` names. It is an id, "latest", "latest~N", a label
  /// (meaning its newest run), or a prefix of a UUID or of a revision.
  [[nodiscard]] std::int64_t find_run(const std::string& reference) const;
  /// Returns the newest run of the revision with this prefix, preferring runs that had no
  /// uncommitted changes and are complete. Returns nullopt unless exactly one commit matches.
  [[nodiscard]] std::optional<std::int64_t> run_at_revision(const std::string& prefix) const;
  [[nodiscard]] std::optional<std::int64_t> run_with_uuid(const std::string& uuid) const;
  enum class Detail : std::uint8_t { header, samples, thumbnails };
  /// Loads a run. Each level of detail includes the levels before it.
  [[nodiscard]] RunRecord load_run(std::int64_t id, Detail detail = Detail::samples) const;
  /// Lists the matching runs, with the most recently stored first.
  [[nodiscard]] std::vector<RunListing> list_runs(const Filter& filter, std::int64_t limit) const;
  /// Lists the matching series, each with up to `points` of its latest points. They are sorted by
  /// their latest run, newest first, and then by their position in that run.
  [[nodiscard]] std::vector<Series> list_series(const Filter& filter, std::int64_t points) const;
  [[nodiscard]] UserQuery query(const std::string& sql) const { return {database_, sql}; }
  /// Finds the runs with the same campaign file or text, and with the same label if one is set.
  /// Returns the latest of them, followed by the unfinished runs, newest first.
  [[nodiscard]] std::vector<std::int64_t> resumable_runs(const RunRecord& planned) const;
  /// Returns the ids of all runs, in the order in which they were stored.
  [[nodiscard]] std::vector<std::int64_t> all_runs() const;
  /// Returns this campaign's shards and the runs that were merged from them, newest first.
  [[nodiscard]] std::vector<std::int64_t> sharded_runs(const std::string& campaign) const;
  [[nodiscard]] std::set<std::string> case_identities(const std::string& workload) const;
  [[nodiscard]] std::int64_t sample_count(std::int64_t run) const;
  /// Returns the case that holds the newest `ok` result of a series.
  [[nodiscard]] std::optional<CaseRecord> latest_case(const std::string& series) const;

  /// Returns each revision whose commit is not yet recorded, paired with its campaign's path.
  [[nodiscard]] std::set<std::pair<std::string, std::string>> revisions_without_commit() const;
  /// Records the commits of these revisions, and recomputes the change points of every stale
  /// series. add_run and replace_run leave this to their caller, who may have many runs to store.
  void refresh_changes(const std::map<std::string, Commit>& commits = {});

  [[nodiscard]] std::vector<BisectionStep> bisection_steps(const std::string& search) const;
  void add_bisection_step(const std::string& search, const BisectionStep& step);
  /// Records that the run proves its commit slower than `parent`, so that histories show it.
  void record_regression(std::int64_t run, const std::string& parent);
  /// Deletes the steps of every bisection whose key has this prefix.
  void delete_bisections(const std::string& prefix);

  /// Stores a trial, unless its setting has been stored already.
  void add_trial(const TuningSubject& subject, const Trial& trial);
  /// Returns the subject's trials in the order in which they were made.
  [[nodiscard]] std::vector<Trial> trials_of(const TuningSubject& subject) const;
  void delete_trials(const TuningSubject& subject);
  /// Stores a winner in place of the subject's previous winner. It is deleted with its run.
  void save_winner(const TuningSubject& subject, const Winner& winner);
  [[nodiscard]] std::optional<Winner> winner_of(const TuningSubject& subject) const;
  /// Copies another store's trials, and its winners unless this store's are at least as new. The
  /// other store's runs must have been copied already.
  void copy_tunings_from(const Store& other);

 private:
  Store(const std::filesystem::path& path, Database::Mode mode, bool may_upgrade = true);
  [[nodiscard]] std::vector<Series> read_series(const Filter& filter, std::int64_t points) const;
  /// Marks the run's series as needing their change points recomputed.
  void mark_stale(std::optional<std::int64_t> run);

  Database database_;
};

}  // namespace decodebench::store
