// Every run, with all of its samples, in one SQLite file.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/base/records.hpp"
#include "core/store/sqlite.hpp"

namespace decodebench::store {

struct RunListing {
  RunRecord run;  ///< without its cases, plugins and campaign text
  std::string host;
  std::int64_t cases = 0;
  std::int64_t variants = 0;
  std::int64_t failures = 0;
};

/// Opening brings an older store up to date. Each write is one transaction.
class Store {
 public:
  static bool exists(const std::filesystem::path& path);
  /// For writing. Refuses a read-only or damaged store, and leaves it untouched.
  static Store create_or_open(const std::filesystem::path& path);
  /// Throws an InputError if there is none.
  static Store open(const std::filesystem::path& path);

  /// Stores the run with all of its cases, and returns its id.
  std::int64_t add_run(const RunRecord& run);
  /// Brings one of the run's cases up to date. Samples are only ever added.
  void save_case(std::int64_t run, const CaseRecord& record);
  void end_run(std::int64_t run, const std::string& state, const std::string& finished_at);
  /// Marks the run as running, and drops any replicate that was cut short, to be measured again.
  void reopen_run(std::int64_t run);

  /// `reference` is an id, "latest", "latest~N", a label (its newest run) or the start of a UUID.
  [[nodiscard]] std::int64_t find_run(const std::string& reference) const;
  [[nodiscard]] RunRecord load_run(std::int64_t id) const;
  /// The newest first.
  [[nodiscard]] std::vector<RunListing> list_runs(std::int64_t limit) const;
  /// Of the runs with this one's campaign file or text, and its label if it has one: the latest,
  /// and then the unfinished ones, newest first.
  [[nodiscard]] std::vector<std::int64_t> resumable_runs(const RunRecord& like) const;
  /// The newest result of the series that came out `ok`.
  [[nodiscard]] std::optional<ResultRecord> latest_result(const std::string& series) const;

 private:
  Store(const std::filesystem::path& path, Database::Mode mode);

  Database database_;
};

}  // namespace decodebench::store
