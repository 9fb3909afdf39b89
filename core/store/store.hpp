// Every run, with all of its samples, in one SQLite file.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/records/run.hpp"
#include "core/records/trial.hpp"
#include "core/store/listings.hpp"
#include "core/store/user_query.hpp"

namespace decodebench::store {

/// One race of a search for a slow commit, or the reason that there was none.
struct BisectionStep {
  std::string older;
  std::string newer;
  std::optional<std::int64_t> run;
  std::string obstacle;
};

/// Opening brings an older store up to date; or, if it must stay as it is, a private copy of it.
/// Each write is one transaction.
class Store {
 public:
  static bool exists(const std::filesystem::path& path);
  /// For writing. Refuses a read-only or damaged store, and leaves it untouched.
  static Store create_or_open(const std::filesystem::path& path);
  /// These three throw an InputError if there is none.
  static Store open(const std::filesystem::path& path);
  static Store open_untouched(const std::filesystem::path& path);
  static Store open_to_change(const std::filesystem::path& path);
  static std::optional<Store> open_if_there(const std::filesystem::path& path) {
    return exists(path) ? std::optional(open(path)) : std::nullopt;
  }

  /// Stores the run with all of its cases, unless one has its UUID already. Returns its id.
  std::int64_t add_run(const RunRecord& run);
  /// The same, in place of the run with its UUID, whose id it takes.
  std::int64_t replace_run(const RunRecord& run);
  /// Brings one of the run's cases up to date.
  void save_case(std::int64_t run, const CaseRecord& record);
  void end_run(std::int64_t run, RunState state, const std::string& finished_at);
  /// Marks the run as running, and drops any replicate that was cut short, to be measured again.
  void reopen_run(std::int64_t run);
  /// An empty label removes it.
  void label_run(std::int64_t run, const std::string& label);
  /// Their ids are never used again.
  void delete_runs(const std::vector<std::int64_t>& runs);

  /// `reference` is an id, "latest", "latest~N", a label (its newest run), or the start of a UUID
  /// or of a revision.
  [[nodiscard]] std::int64_t find_run(const std::string& reference) const;
  /// The newest, preferring one that is whole and had no uncommitted changes. None if several
  /// revisions start so.
  [[nodiscard]] std::optional<std::int64_t> run_at_revision(const std::string& start) const;
  [[nodiscard]] std::optional<std::int64_t> run_with_uuid(const std::string& uuid) const;
  enum class Detail : std::uint8_t { header, samples, thumbnails };
  /// Each level of detail includes those before it.
  [[nodiscard]] RunRecord load_run(std::int64_t id, Detail detail = Detail::samples) const;
  /// The last to be stored comes first.
  [[nodiscard]] std::vector<RunListing> list_runs(const Filter& filter, std::int64_t limit) const;
  /// In the order of their latest runs and their places there, each with its latest points.
  [[nodiscard]] std::vector<Series> list_series(const Filter& filter, std::int64_t points) const;
  [[nodiscard]] UserQuery query(const std::string& sql) const { return {database_, sql}; }
  /// Of the runs with this one's campaign file or text, and its label if it has one: the latest,
  /// and then the unfinished ones, newest first.
  [[nodiscard]] std::vector<std::int64_t> resumable_runs(const RunRecord& like) const;
  /// In the order in which they were stored.
  [[nodiscard]] std::vector<std::int64_t> all_runs() const;
  /// The shards of this campaign, and the runs merged from such; the newest first.
  [[nodiscard]] std::vector<std::int64_t> sharded_runs(const std::string& campaign) const;
  [[nodiscard]] std::set<std::string> case_identities(const std::string& workload) const;
  [[nodiscard]] std::int64_t sample_count(std::int64_t run) const;
  /// The newest result of the series that came out `ok`.
  [[nodiscard]] std::optional<ResultRecord> latest_result(const std::string& series) const;

  /// Each with a campaign's path.
  [[nodiscard]] std::set<std::pair<std::string, std::string>> revisions_without_commit() const;
  /// Notes these commits, by revision, and finds the change points of the series that have changed.
  /// add_run and replace_run leave that to their caller, who may have many runs.
  void refresh_changes(const std::map<std::string, Commit>& commits = {});

  [[nodiscard]] std::vector<BisectionStep> bisection_steps(const std::string& search) const;
  void add_bisection_step(const std::string& search, const BisectionStep& step);
  /// Notes that the run proves its commit slower than this parent, for histories to show.
  void add_proof(std::int64_t run, const std::string& parent);
  /// Those whose keys start so.
  void forget_bisections(const std::string& start);

  /// A setting that is there already stays as it is.
  void add_trial(const TuningSubject& subject, const Trial& trial);
  /// In the order in which they were made.
  [[nodiscard]] std::vector<Trial> trials_of(const TuningSubject& subject) const;
  void forget_trials(const TuningSubject& subject);
  /// In place of any before it. It lasts as long as its run.
  void keep_winner(const TuningSubject& subject, const Winner& winner);
  [[nodiscard]] std::optional<Winner> winner_of(const TuningSubject& subject) const;
  /// Adds the other's trials, and its winners where ours are older. Its runs must be here already.
  void take_tunings(const Store& other);

 private:
  Store(const std::filesystem::path& path, Database::Mode mode, bool may_change = true);
  [[nodiscard]] std::vector<Series> read_series(const Filter& filter, std::int64_t points) const;
  void mark_stale(std::optional<std::int64_t> run);

  Database database_;
};

}  // namespace decodebench::store
