#include "core/store/schema.hpp"

#include <fmt/core.h>

#include <array>

#include "core/base/error.hpp"

namespace decodebench::store {
namespace {

constexpr std::int64_t application_id = 0x44434231;  // "DCB1"

// docs/store.md describes these tables. Times are in seconds, for one call.
constexpr std::string_view version_1 = R"sql(
CREATE TABLE runs (
  id                  INTEGER PRIMARY KEY AUTOINCREMENT,
  uuid                TEXT NOT NULL UNIQUE,
  name                TEXT NOT NULL,
  label               TEXT,
  state               TEXT NOT NULL,
  started_at          TEXT NOT NULL,
  finished_at         TEXT,
  command             TEXT,
  campaign_path       TEXT,
  campaign_text       TEXT,
  revision            TEXT,
  tool_version        TEXT NOT NULL,
  seed                INTEGER,
  method_version      INTEGER NOT NULL,
  planned_comparisons INTEGER NOT NULL,
  target_low_percent  REAL,
  target_high_percent REAL,
  allow_coarser       INTEGER NOT NULL,
  remarks             TEXT NOT NULL  -- JSON array
);
CREATE INDEX runs_by_label ON runs (label);

CREATE TABLE plugins (
  run_id  INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  path    TEXT NOT NULL,
  name    TEXT NOT NULL,
  version TEXT NOT NULL,
  hash    TEXT NOT NULL,
  PRIMARY KEY (run_id, path)
) WITHOUT ROWID;

CREATE TABLE machines (
  id           INTEGER PRIMARY KEY,
  host         TEXT NOT NULL,
  cpu          TEXT NOT NULL,
  cores        INTEGER NOT NULL,
  memory_bytes INTEGER NOT NULL,
  system       TEXT NOT NULL,
  UNIQUE (host, cpu, cores, memory_bytes, system)
);

CREATE TABLE cases (
  id                INTEGER PRIMARY KEY,
  run_id            INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position          INTEGER NOT NULL,
  machine_id        INTEGER NOT NULL REFERENCES machines,
  name              TEXT NOT NULL,
  identity          TEXT NOT NULL,
  workload          TEXT NOT NULL,
  parameters        TEXT NOT NULL,  -- JSON object
  settings          TEXT NOT NULL,  -- JSON object
  fingerprints      TEXT NOT NULL,  -- JSON object
  remarks           TEXT NOT NULL,  -- JSON array
  flop              REAL,
  bytes             REAL,
  weight            REAL NOT NULL,
  threshold_percent REAL NOT NULL,
  fine_tolerance    REAL NOT NULL,
  stopped_by        TEXT,
  replicates        INTEGER NOT NULL,  -- this and the next three: CaseProgress
  partner           INTEGER,
  partner_since     INTEGER NOT NULL,
  spent_s           REAL NOT NULL,
  UNIQUE (run_id, position)
);

CREATE TABLE results (
  id              INTEGER PRIMARY KEY,
  case_id         INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  position        INTEGER NOT NULL,
  variant         TEXT NOT NULL,
  is_baseline     INTEGER NOT NULL,
  series          TEXT NOT NULL,
  use             TEXT NOT NULL,
  plugin_hash     TEXT,
  options         TEXT NOT NULL,  -- JSON object
  env             TEXT NOT NULL,  -- JSON object
  device          TEXT NOT NULL,
  device_identity TEXT NOT NULL,  -- JSON object
  status          TEXT NOT NULL,
  message         TEXT,
  log             TEXT,
  precision       TEXT,
  used            TEXT NOT NULL,  -- JSON object
  remarks         TEXT NOT NULL,  -- JSON array
  input_ring      INTEGER,
  peak_bytes      INTEGER,
  working_bytes   INTEGER,
  error           REAL,
  worst_element   REAL,
  tolerance       REAL,
  exact_error     REAL,
  psnr_db         REAL,
  UNIQUE (case_id, position)
);
CREATE INDEX results_by_series ON results (series);

CREATE TABLE samples (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  replicate INTEGER NOT NULL,
  round     INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  calls     INTEGER NOT NULL,
  started_s REAL,
  wall_s    REAL NOT NULL,
  device_s  REAL,
  clock_hz  REAL,
  throttled INTEGER NOT NULL,
  PRIMARY KEY (result_id, replicate, round)
) WITHOUT ROWID;

CREATE TABLE cold_times (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  replicate INTEGER NOT NULL,
  stage     TEXT NOT NULL,
  wall_s    REAL NOT NULL,
  PRIMARY KEY (result_id, replicate, stage)
) WITHOUT ROWID;

CREATE TABLE metrics (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  kind      TEXT NOT NULL,  -- 'counter' or 'span'
  name      TEXT NOT NULL,
  value     REAL,           -- NULL for NaN
  PRIMARY KEY (result_id, kind, name)
) WITHOUT ROWID;
)sql";

}  // namespace

std::span<const std::string_view> migrations() {
  static constexpr std::array steps{version_1};
  return steps;
}

std::int64_t schema_version(const Database& database, std::size_t newest) {
  // One statement, so that all three come from one moment even while another process creates them.
  Statement row = database.query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) AS objects "
      "FROM pragma_application_id, pragma_user_version");
  row.step();
  const std::int64_t id = row.integer("application_id");
  const std::int64_t version = row.integer("user_version");
  const bool blank = id == 0 && version == 0 && row.integer("objects") == 0;
  if (!blank && (id != application_id || version < 1)) {
    throw InputError(fmt::format("{} is another program's database; name a store with --db",
                                 database.path().c_str()));
  }
  if (version > static_cast<std::int64_t>(newest)) {
    throw InputError(fmt::format(
        "{} is a version {} store, and this decodebench knows only up to {}; upgrade decodebench",
        database.path().c_str(), version, newest));
  }
  return version;
}

void migrate(const Database& database, std::span<const std::string_view> steps) {
  if (schema_version(database, steps.size()) == std::ssize(steps)) return;
  Transaction transaction(database, Transaction::Kind::write);
  // Read again under the lock: another process may have got here first.
  const auto done = static_cast<std::size_t>(schema_version(database, steps.size()));
  for (const std::string_view step : steps.subspan(done)) database.script(std::string(step));
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                              application_id, steps.size()));
  transaction.commit();
}

}  // namespace decodebench::store
