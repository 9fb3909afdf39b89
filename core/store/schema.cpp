#include "core/store/schema.hpp"

#include <array>

namespace decodebench::store {
namespace {

// The raw_ tables are private. The views are a contract, which docs/store.md spells out: they may
// gain columns, and they use nothing that the sqlite3 program lacks. Times are seconds per call.
constexpr std::string_view version_1 = R"sql(
CREATE TABLE raw_runs (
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
  remarks             TEXT NOT NULL,  -- JSON array
  imported_from       TEXT
);
CREATE INDEX runs_by_label ON raw_runs (label);

CREATE TABLE raw_plugins (
  run_id  INTEGER NOT NULL REFERENCES raw_runs ON DELETE CASCADE,
  path    TEXT NOT NULL,
  name    TEXT NOT NULL,
  version TEXT NOT NULL,
  hash    TEXT NOT NULL,
  PRIMARY KEY (run_id, path)
) WITHOUT ROWID;

CREATE TABLE raw_machines (
  id           INTEGER PRIMARY KEY,
  host         TEXT NOT NULL,
  cpu          TEXT NOT NULL,
  cores        INTEGER NOT NULL,
  memory_bytes INTEGER NOT NULL,
  system       TEXT NOT NULL,
  UNIQUE (host, cpu, cores, memory_bytes, system)
);

CREATE TABLE raw_cases (
  id                INTEGER PRIMARY KEY,
  run_id            INTEGER NOT NULL REFERENCES raw_runs ON DELETE CASCADE,
  position          INTEGER NOT NULL,
  machine_id        INTEGER NOT NULL REFERENCES raw_machines,
  name              TEXT NOT NULL,
  identity          TEXT NOT NULL,
  workload          TEXT NOT NULL,
  parameters        TEXT NOT NULL,  -- JSON object
  settings          TEXT NOT NULL,  -- JSON object
  fingerprints      TEXT NOT NULL,  -- JSON object
  remarks           TEXT NOT NULL,  -- JSON array
  flop              REAL,
  bytes             REAL,
  amounts           TEXT NOT NULL,  -- JSON object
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

CREATE TABLE raw_results (
  id              INTEGER PRIMARY KEY,
  case_id         INTEGER NOT NULL REFERENCES raw_cases ON DELETE CASCADE,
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
  -- The rest follow from the samples and the run. They are kept so that a history or a query need
  -- read no samples. Where there are none, the times are another tool's.
  started_at      TEXT NOT NULL,
  samples         INTEGER NOT NULL,
  median_s        REAL,
  mean_s          REAL,
  min_s           REAL,
  max_s           REAL,
  speedup         REAL,
  speedup_low     REAL,
  speedup_high    REAL,
  verdict         TEXT,
  UNIQUE (case_id, position)
);
CREATE INDEX results_by_series ON raw_results (series, started_at);

CREATE TABLE raw_samples (
  result_id INTEGER NOT NULL REFERENCES raw_results ON DELETE CASCADE,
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

CREATE TABLE raw_cold_times (
  result_id INTEGER NOT NULL REFERENCES raw_results ON DELETE CASCADE,
  replicate INTEGER NOT NULL,
  stage     TEXT NOT NULL,
  wall_s    REAL NOT NULL,
  PRIMARY KEY (result_id, replicate, stage)
) WITHOUT ROWID;

CREATE TABLE raw_metrics (
  result_id INTEGER NOT NULL REFERENCES raw_results ON DELETE CASCADE,
  kind      TEXT NOT NULL,  -- 'counter' or 'span'
  name      TEXT NOT NULL,
  value     REAL,           -- NULL for NaN
  PRIMARY KEY (result_id, kind, name)
) WITHOUT ROWID;

-- Check inputs are fixed, so run after run gives the same few files.
CREATE TABLE raw_pictures (
  id   INTEGER PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  png  BLOB NOT NULL
);

CREATE TABLE raw_thumbnails (
  result_id          INTEGER PRIMARY KEY REFERENCES raw_results ON DELETE CASCADE,
  output             INTEGER NOT NULL,  -- this and the next two: raw_pictures.id
  expected           INTEGER NOT NULL,
  difference         INTEGER NOT NULL,
  largest_difference REAL NOT NULL
);

CREATE TABLE raw_tunings (
  id       INTEGER PRIMARY KEY,
  run_id   INTEGER NOT NULL REFERENCES raw_runs ON DELETE CASCADE,
  variant  TEXT NOT NULL,
  length_s REAL,
  UNIQUE (run_id, variant)
);

CREATE TABLE raw_tuning_steps (
  tuning_id  INTEGER NOT NULL REFERENCES raw_tunings ON DELETE CASCADE,
  position   INTEGER NOT NULL,
  trials     INTEGER NOT NULL,
  weighted_s REAL NOT NULL,
  PRIMARY KEY (tuning_id, position)
) WITHOUT ROWID;

CREATE TABLE raw_tuning_costs (
  tuning_id INTEGER NOT NULL REFERENCES raw_tunings ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  name      TEXT NOT NULL,
  wall_s    REAL NOT NULL,
  PRIMARY KEY (tuning_id, position)
) WITHOUT ROWID;

CREATE TABLE raw_shards (
  run_id   INTEGER NOT NULL REFERENCES raw_runs ON DELETE CASCADE,
  number   INTEGER NOT NULL,
  count    INTEGER NOT NULL,
  campaign TEXT NOT NULL,
  uuid     TEXT NOT NULL,
  complete INTEGER NOT NULL,  -- in a merged run; a shard's own run has its state
  PRIMARY KEY (run_id, number)
) WITHOUT ROWID;

CREATE TABLE raw_subjects (
  key         TEXT PRIMARY KEY,
  name        TEXT NOT NULL,
  workload    TEXT NOT NULL,
  variant     TEXT NOT NULL,
  device      TEXT NOT NULL,
  plugin_hash TEXT NOT NULL,
  host        TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE raw_trials (
  id       INTEGER PRIMARY KEY,
  subject  TEXT NOT NULL REFERENCES raw_subjects,
  setting  TEXT NOT NULL,  -- JSON object
  tried_at TEXT NOT NULL,
  status   TEXT NOT NULL,
  message  TEXT,
  wall_s   REAL,
  speedup  REAL,
  UNIQUE (subject, setting)
);

CREATE TABLE raw_winners (
  subject TEXT PRIMARY KEY REFERENCES raw_subjects,
  run_id  INTEGER NOT NULL REFERENCES raw_runs ON DELETE CASCADE,
  options TEXT NOT NULL,  -- JSON object
  tasks   TEXT NOT NULL,  -- JSON object
  speedup REAL NOT NULL
) WITHOUT ROWID;

CREATE VIEW trials AS
SELECT id, subject, name AS task, workload, variant, device, plugin_hash, host, tried_at, setting,
       status, message, wall_s, speedup
FROM raw_trials JOIN raw_subjects ON key = subject;

CREATE VIEW winners AS
SELECT run_id, subject, name AS case_name, workload, variant, device, plugin_hash, host, options,
       tasks, speedup
FROM raw_winners JOIN raw_subjects ON key = subject;

CREATE VIEW runs AS
SELECT id, uuid, name, label, state, started_at, finished_at, revision, imported_from, command,
       campaign_path, campaign_text, seed, tool_version, method_version, target_low_percent,
       target_high_percent
FROM raw_runs;

CREATE VIEW plugins AS SELECT run_id, name, version, path, hash FROM raw_plugins;

CREATE VIEW cases AS
SELECT c.id, run_id, name, identity, workload, parameters, settings, flop, weight,
       threshold_percent, stopped_by, nullif(host, '') AS host, nullif(cpu, '') AS cpu,
       nullif(cores, 0) AS cores, nullif(system, '') AS system, amounts
FROM raw_cases AS c JOIN raw_machines AS m ON m.id = machine_id;

CREATE VIEW results AS
SELECT r.id, run_id, case_id, run.name AS campaign, label, r.started_at, revision,
       c.name AS case_name, parameters, variant, is_baseline, series, options,
       nullif(device, '') AS device, plugin_hash, status, message, samples, median_s, mean_s, min_s,
       max_s, peak_bytes, working_bytes, flop, precision, error, psnr_db
FROM raw_results AS r JOIN raw_cases AS c ON c.id = case_id JOIN raw_runs AS run ON run.id = run_id;

CREATE VIEW comparisons AS
SELECT r.id AS result_id, run_id, run.name AS campaign, label, r.started_at, revision,
       c.name AS case_name, parameters, b.variant AS baseline, r.variant, r.series,
       b.median_s AS baseline_median_s, r.median_s, r.speedup, r.speedup_low, r.speedup_high,
       100 * (1 - 1 / r.speedup) AS improvement_percent, r.verdict
FROM raw_results AS r JOIN raw_results AS b ON b.case_id = r.case_id AND b.is_baseline
     JOIN raw_cases AS c ON c.id = r.case_id JOIN raw_runs AS run ON run.id = run_id
WHERE r.speedup IS NOT NULL;

CREATE VIEW samples AS
SELECT result_id, run_id, c.name AS case_name, variant, status, replicate, round, s.position, calls,
       started_s, wall_s, device_s, clock_hz, throttled
FROM raw_samples AS s JOIN raw_results AS r ON r.id = result_id
     JOIN raw_cases AS c ON c.id = case_id;

CREATE VIEW cold_times AS
SELECT result_id, run_id, c.name AS case_name, variant, replicate, stage, wall_s
FROM raw_cold_times JOIN raw_results AS r ON r.id = result_id JOIN raw_cases AS c ON c.id = case_id;

CREATE VIEW metrics AS
SELECT result_id, run_id, c.name AS case_name, variant, kind, m.name, value
FROM raw_metrics AS m JOIN raw_results AS r ON r.id = result_id
     JOIN raw_cases AS c ON c.id = case_id;

CREATE VIEW tuning_curves AS
SELECT run_id, variant, trials, weighted_s
FROM raw_tuning_steps JOIN raw_tunings ON id = tuning_id;

CREATE VIEW tuning_profiles AS
SELECT run_id, variant, name, wall_s, 100 * wall_s / length_s AS percent
FROM raw_tuning_costs JOIN raw_tunings ON id = tuning_id;
)sql";

// raw_samples keeps clock_hz and throttled, for the `samples` view.
constexpr std::string_view version_2 = R"sql(
CREATE TABLE raw_sample_metrics (
  result_id INTEGER NOT NULL,
  replicate INTEGER NOT NULL,
  round     INTEGER NOT NULL,
  name      TEXT NOT NULL,
  value     REAL NOT NULL,
  unit      TEXT NOT NULL,
  PRIMARY KEY (result_id, replicate, round, name),
  FOREIGN KEY (result_id, replicate, round) REFERENCES raw_samples ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO raw_sample_metrics
SELECT result_id, replicate, round, 'clock_hz', clock_hz, 'Hz' FROM raw_samples WHERE clock_hz NOTNULL
UNION ALL SELECT result_id, replicate, round, 'throttled', throttled, '' FROM raw_samples
WHERE result_id IN (SELECT result_id FROM raw_samples WHERE throttled);

CREATE VIEW sample_metrics AS
SELECT result_id, run_id, c.name AS case_name, variant, replicate, round, m.name, value, unit
FROM raw_sample_metrics AS m JOIN raw_results AS r ON r.id = result_id
     JOIN raw_cases AS c ON c.id = case_id;

-- Version 1 has these two only as the last of the remarks.
ALTER TABLE raw_runs ADD COLUMN tuning_outcome TEXT;
UPDATE raw_runs SET tuning_outcome = coalesce(json_extract(remarks, '$[#-1]'), '')
WHERE imported_from ISNULL AND id IN (SELECT run_id FROM raw_tunings);
ALTER TABLE raw_results ADD COLUMN favourite TEXT;
UPDATE raw_results SET favourite = replace(json_extract(remarks, '$[#-1]'), ' (not kept)', '')
WHERE NOT is_baseline AND case_id IN (
  SELECT c.id FROM raw_cases AS c JOIN raw_runs AS run ON run.id = run_id
  WHERE tuning_outcome NOTNULL AND stopped_by != 'trials');

ALTER TABLE raw_results ADD COLUMN inherited TEXT NOT NULL DEFAULT '{}';  -- JSON object
ALTER TABLE raw_results ADD COLUMN threads INTEGER;
ALTER TABLE raw_results ADD COLUMN start_up_s REAL;
ALTER TABLE raw_results ADD COLUMN debug_command TEXT;
ALTER TABLE raw_results ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0;
ALTER TABLE raw_results ADD COLUMN reported_deviation_s REAL;
ALTER TABLE raw_results ADD COLUMN reported_count INTEGER;
ALTER TABLE raw_results ADD COLUMN time_error REAL;  -- the standard error of log(median_s)

DROP VIEW results;
CREATE VIEW results AS
SELECT r.id, run_id, case_id, run.name AS campaign, label, r.started_at, revision,
       c.name AS case_name, parameters, variant, is_baseline, series, options,
       nullif(device, '') AS device, plugin_hash, status, message, samples, median_s, mean_s, min_s,
       max_s, peak_bytes, working_bytes, flop, precision, error, psnr_db, threads,
       inherited AS inherited_env, debug_command
FROM raw_results AS r JOIN raw_cases AS c ON c.id = case_id JOIN raw_runs AS run ON run.id = run_id;
)sql";

constexpr std::string_view version_3 = R"sql(
ALTER TABLE raw_runs ADD COLUMN commit_hash TEXT;  -- this and the next three: Commit
ALTER TABLE raw_runs ADD COLUMN commit_subject TEXT;
ALTER TABLE raw_runs ADD COLUMN committed_at TEXT;
ALTER TABLE raw_runs ADD COLUMN depth INTEGER;

DROP VIEW runs;
CREATE VIEW runs AS
SELECT id, uuid, name, label, state, started_at, finished_at, revision, imported_from, command,
       campaign_path, campaign_text, seed, tool_version, method_version, target_low_percent,
       target_high_percent, commit_subject, committed_at
FROM raw_runs;

-- SQL cannot find these, so they are kept, and found again for each series that has become stale.
CREATE TABLE raw_changes (
  series              TEXT NOT NULL,
  run_id              INTEGER NOT NULL REFERENCES raw_runs ON DELETE CASCADE,
  previous_run_id     INTEGER NOT NULL,
  case_name           TEXT NOT NULL,
  variant             TEXT NOT NULL,
  basis               TEXT NOT NULL,
  improvement_percent REAL NOT NULL,
  before_s            REAL NOT NULL,
  after_s             REAL NOT NULL
);
CREATE INDEX changes_by_series ON raw_changes (series);
CREATE TABLE raw_stale_series (series TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO raw_stale_series SELECT DISTINCT series FROM raw_results;

CREATE VIEW change_points AS
SELECT series, run.name AS campaign, case_name, variant, run_id, run.started_at, run.revision,
       run.commit_subject AS subject, previous_run_id, previous.revision AS previous_revision, basis,
       improvement_percent, before_s, after_s
FROM raw_changes JOIN raw_runs AS run ON run.id = run_id
     JOIN raw_runs AS previous ON previous.id = previous_run_id;

CREATE TABLE raw_bisection_steps (
  id       INTEGER PRIMARY KEY,
  search   TEXT NOT NULL,
  older    TEXT NOT NULL,
  newer    TEXT NOT NULL,
  run_id   INTEGER REFERENCES raw_runs ON DELETE CASCADE,
  obstacle TEXT NOT NULL
);
)sql";

constexpr std::string_view version_4 = R"sql(
ALTER TABLE raw_results ADD COLUMN peak_bytes_per_s REAL;
ALTER TABLE raw_thumbnails ADD COLUMN full_output INTEGER;  -- this and the next two: raw_pictures.id
ALTER TABLE raw_thumbnails ADD COLUMN full_expected INTEGER;
ALTER TABLE raw_thumbnails ADD COLUMN full_difference INTEGER;

CREATE TABLE raw_layers (
  result_id INTEGER NOT NULL REFERENCES raw_results ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  name      TEXT NOT NULL,
  wall_s    REAL,  -- NULL for NaN
  PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE VIEW layer_times AS
SELECT result_id, run_id, c.name AS case_name, variant, l.position, l.name, wall_s
FROM raw_layers AS l JOIN raw_results AS r ON r.id = result_id
     JOIN raw_cases AS c ON c.id = case_id;

-- As a tuning's run saw them. raw_trials goes on growing, and may be forgotten.
CREATE TABLE raw_task_trials (
  result_id INTEGER NOT NULL REFERENCES raw_results ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  setting   TEXT NOT NULL,  -- JSON object
  speedup   REAL NOT NULL,
  PRIMARY KEY (result_id, position)
) WITHOUT ROWID;
)sql";

constexpr std::string_view version_5 = R"sql(
-- The parent commit, if `bisect` has proved by this run that the run's own commit is slower than it.
ALTER TABLE raw_runs ADD COLUMN slower_than TEXT;
ALTER TABLE raw_changes ADD COLUMN previous_revision TEXT;  -- if it is not that of previous_run_id

DROP VIEW change_points;
CREATE VIEW change_points AS
SELECT series, run.name AS campaign, case_name, variant, run_id, run.started_at, run.revision,
       run.commit_subject AS subject, previous_run_id,
       coalesce(previous_revision, previous.revision) AS previous_revision, basis,
       improvement_percent, before_s, after_s
FROM raw_changes JOIN raw_runs AS run ON run.id = run_id
     JOIN raw_runs AS previous ON previous.id = previous_run_id;
)sql";

constexpr std::string_view version_6 = R"sql(
ALTER TABLE raw_results ADD COLUMN hard_inputs INTEGER;
ALTER TABLE raw_results ADD COLUMN input_kind TEXT;  -- this and the next two: Mismatch
ALTER TABLE raw_results ADD COLUMN wrong_output TEXT;
ALTER TABLE raw_results ADD COLUMN wrong_index TEXT NOT NULL DEFAULT '[]';  -- JSON array

CREATE TABLE raw_profiles (
  result_id INTEGER NOT NULL REFERENCES raw_results ON DELETE CASCADE,
  stack     TEXT NOT NULL,  -- functions, outermost first, joined by ';'
  wall_s    REAL NOT NULL,
  PRIMARY KEY (result_id, stack)
);

CREATE VIEW profiles AS
SELECT result_id, run_id, c.name AS case_name, variant, stack, wall_s
FROM raw_profiles JOIN raw_results AS r ON r.id = result_id
     JOIN raw_cases AS c ON c.id = case_id;
)sql";

}  // namespace

std::span<const std::string_view> migrations() {
  static constexpr std::array steps{version_1, version_2, version_3,
                                    version_4, version_5, version_6};
  return steps;
}

}  // namespace decodebench::store
