// Keeps the `change_points` view up to date.
#include "core/store/store.hpp"
#include "core/store/trend.hpp"

namespace decodebench::store {

void Store::mark_stale(std::optional<std::int64_t> run) {
  database_.execute(
      "INSERT OR IGNORE INTO raw_stale_series SELECT series FROM results WHERE run_id = ?", {run});
}

std::set<std::pair<std::string, std::string>> Store::revisions_without_commit() const {
  std::set<std::pair<std::string, std::string>> revisions;
  for (Statement row = database_.query("SELECT DISTINCT revision, campaign_path FROM raw_runs "
                                       "WHERE revision NOTNULL AND commit_hash ISNULL");
       row.step();)
    revisions.emplace(row.text("revision"), row.text("campaign_path"));
  return revisions;
}

void Store::refresh_changes(const std::map<std::string, Commit>& commits) {
  if (commits.empty() && database_.number("SELECT count(*) AS value FROM raw_stale_series") == 0)
    return;
  if (database_.is_read_only()) database_.switch_to_copy();
  Transaction transaction(database_, Transaction::Kind::write);
  for (const auto& [revision, commit] : commits) {
    database_.execute(
        "UPDATE raw_runs SET commit_hash = ?, commit_subject = ?, committed_at = ?, depth = ? "
        "WHERE revision = ?",
        {commit.hash, commit.subject, commit.committed_at, commit.depth, revision});
    database_.execute(
        "INSERT OR IGNORE INTO raw_stale_series SELECT series FROM results WHERE revision = ?",
        {revision});
  }
  database_.script("DELETE FROM raw_changes WHERE series IN (SELECT series FROM raw_stale_series)");
  // A change needs two runs on either side, unless a bisection has proved it.
  std::vector<std::string> stale;
  for (Statement row = database_.query(R"sql(
         SELECT series FROM raw_stale_series AS stale
         WHERE EXISTS (SELECT 1 FROM raw_results WHERE series = stale.series LIMIT 1 OFFSET 3)
            OR EXISTS (SELECT 1 FROM results JOIN raw_runs AS run ON run.id = run_id
                       WHERE series = stale.series AND slower_than NOTNULL))sql");
       row.step();)
    stale.push_back(row.text("series"));
  for (const std::string& identity : stale) {
    for (Series& series : read_series({.series = identity}, default_history_points)) {
      const Trend trend = trend_of(std::move(series));
      const std::vector<Point>& points = trend.series.points;
      for (const Change& change : trend.changes) {
        database_.execute(
            "INSERT INTO raw_changes VALUES (?,?,?,?,?,?,?,?,?,?)",
            {identity, points[change.point].run, change.previous_run, trend.series.case_name,
             trend.series.variant, trend.by_speedup || change.is_proved ? "speedup" : "time",
             change.improvement_percent, change.time_before, change.time_after,
             change.is_proved ? Cell(change.previous_revision) : std::nullopt});
      }
    }
  }
  database_.script("DELETE FROM raw_stale_series");
  transaction.commit();
}

}  // namespace decodebench::store
