// Opens a store, and adds, changes and deletes its runs. load.cpp and listings.cpp read them.
#include "core/store/store.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/store/migrate.hpp"
#include "core/store/rows.hpp"
#include "core/store/save.hpp"
#include "core/store/schema.hpp"

namespace decodebench::store {

namespace {

std::filesystem::path existing(const std::filesystem::path& path) {
  if (Store::exists(path)) return path;
  throw InputError(fmt::format(
      "there is no store at {}; 'decodebench run CAMPAIGN' makes one, and --db names another",
      path.c_str()));
}

}  // namespace

Store::Store(const std::filesystem::path& path, Database::Mode mode, bool may_upgrade)
    : database_(path, mode) {
  const bool is_older = schema_version(database_, migrations().size()) < std::ssize(migrations());
  if (is_older && (!may_upgrade || database_.is_read_only())) database_.switch_to_copy();
  // For a larger store, checking every page would take longer than a short campaign.
  constexpr std::uintmax_t largest_checked = 128U << 20U;
  std::error_code ignored;
  if (mode == Database::Mode::create &&
      std::filesystem::file_size(path, ignored) <= largest_checked) {
    database_.check_integrity();
  }
  migrate(database_, migrations());
  database_.allow_checkpoint();
  if (is_older) refresh_changes();
}

Store Store::create_or_open(const std::filesystem::path& path) {
  Store store(path, Database::Mode::create);
  store.database_.choose_journal();
  return store;
}

bool Store::exists(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error) && std::filesystem::file_size(path, error) != 0;
}

Store Store::open_for_writing(const std::filesystem::path& path) {
  return exists(path) ? create_or_open(path) : open(path);
}

Store Store::open(const std::filesystem::path& path) {
  return {existing(path), Database::Mode::existing};
}

Store Store::open_unmodified(const std::filesystem::path& path) {
  return {existing(path), Database::Mode::existing, false};
}

std::int64_t Store::add_run(const RunRecord& run) {
  Transaction transaction(database_, Transaction::Kind::write);
  if (const std::optional<std::int64_t> stored = run_with_uuid(run.uuid)) return *stored;
  const std::int64_t id = put_run(database_, run, std::nullopt);
  if (run.state != RunState::running) mark_stale(id);
  transaction.commit();
  return id;
}

std::int64_t Store::replace_run(const RunRecord& run) {
  Transaction transaction(database_, Transaction::Kind::write);
  const std::optional<std::int64_t> old = run_with_uuid(run.uuid);
  mark_stale(old);
  database_.execute("DELETE FROM raw_runs WHERE id = ?", {old});
  const std::int64_t id = put_run(database_, run, old);
  mark_stale(id);
  transaction.commit();
  return id;
}

void Store::label_run(std::int64_t run, const std::string& label) {
  database_.execute("UPDATE raw_runs SET label = nullif(?, '') WHERE id = ?", {label, run});
}

void Store::delete_runs(const std::vector<std::int64_t>& runs) {
  Transaction transaction(database_, Transaction::Kind::write);
  for (const std::int64_t run : runs) {
    mark_stale(run);
    database_.execute("DELETE FROM raw_runs WHERE id = ?", {run});
  }
  database_.script(R"sql(
    DELETE FROM raw_pictures WHERE id NOT IN (
      SELECT output FROM raw_thumbnails UNION SELECT expected FROM raw_thumbnails
      UNION SELECT difference FROM raw_thumbnails
      UNION SELECT coalesce(full_output, 0) FROM raw_thumbnails
      UNION SELECT coalesce(full_expected, 0) FROM raw_thumbnails
      UNION SELECT coalesce(full_difference, 0) FROM raw_thumbnails);
    DELETE FROM raw_machines WHERE id NOT IN (SELECT machine_id FROM raw_cases))sql");
  transaction.commit();
  refresh_changes();
}

void Store::save_case(std::int64_t run, const CaseRecord& record) {
  Transaction transaction(database_, Transaction::Kind::write);
  Statement header = database_.query("SELECT * FROM raw_runs WHERE id = ?", {run});
  if (!header.step()) {
    throw InputError(fmt::format("run {} has been deleted from {}", run, database_.path().c_str()));
  }
  const RunRecord stored = read_run(header);
  header.step();
  put_case(database_, stored, run, record);
  transaction.commit();
}

void Store::reopen_run(std::int64_t run) {
  Transaction transaction(database_, Transaction::Kind::write);
  for (const char* table : {"raw_samples", "raw_cold_times"}) {
    database_.execute(fmt::format(R"sql(
      WITH unfinished AS (
        SELECT raw_results.id, replicates FROM raw_cases JOIN raw_results ON case_id = raw_cases.id
        WHERE run_id = ? AND stopped_by IS NULL)
      DELETE FROM {} WHERE result_id IN (SELECT id FROM unfinished)
        AND replicate >= (SELECT replicates FROM unfinished WHERE id = result_id))sql",
                                  table),
                      {run});
  }
  database_.execute("UPDATE raw_runs SET state = 'running', finished_at = NULL WHERE id = ?",
                    {run});
  transaction.commit();
}

void Store::end_run(std::int64_t run, RunState state, const std::string& finished_at) {
  database_.execute("UPDATE raw_runs SET state = ?, finished_at = ? WHERE id = ?",
                    {name_of(state), finished_at, run});
  mark_stale(run);
  refresh_changes();
}

}  // namespace decodebench::store
