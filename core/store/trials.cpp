// Stores the tuner's trials and winners.
#include <algorithm>

#include "core/base/timestamps.hpp"
#include "core/store/json_column.hpp"
#include "core/store/store.hpp"

namespace decodebench::store {
namespace {

constexpr const char* insert_trial = R"sql(
  INSERT OR IGNORE INTO raw_trials (subject, setting, tried_at, status, message, wall_s, speedup)
  VALUES (?,?,?,?,nullif(?, ''),?,?))sql";

void put_subject(const Database& database, const TuningSubject& subject) {
  database.execute(
      "INSERT OR IGNORE INTO raw_subjects "
      "(key, name, workload, variant, device, plugin_hash, host) VALUES (?,?,?,?,?,?,?)",
      {subject.key, subject.name, subject.workload, subject.variant, subject.device,
       subject.plugin_hash, subject.host});
}

}  // namespace

void Store::add_trial(const TuningSubject& subject, const Trial& trial) {
  Transaction transaction(database_, Transaction::Kind::write);
  put_subject(database_, subject);
  const bool timed = trial.status == Status::ok;
  database_.execute(
      insert_trial,
      {subject.key, to_column(trial.setting), timestamp_now(), name_of(trial.status), trial.message,
       timed ? Cell(trial.time) : std::nullopt, timed ? Cell(trial.speedup) : std::nullopt});
  transaction.commit();
}

std::vector<Trial> Store::trials_of(const TuningSubject& subject) const {
  std::vector<Trial> trials;
  for (Statement row =
           database_.query("SELECT * FROM raw_trials WHERE subject = ? ORDER BY id", {subject.key});
       row.step();) {
    const auto* const status = std::ranges::find(status_names, row.text("status"));
    trials.push_back({from_column<Values>(row.text("setting")),
                      status == status_names.end()
                          ? Status::error
                          : static_cast<Status>(status - status_names.begin()),
                      row.text("message"), Seconds(row.real("wall_s")), row.real("speedup")});
  }
  return trials;
}

void Store::delete_trials(const TuningSubject& subject) {
  database_.execute("DELETE FROM raw_trials WHERE subject = ?", {subject.key});
}

void Store::save_winner(const TuningSubject& subject, const Winner& winner) {
  Transaction transaction(database_, Transaction::Kind::write);
  put_subject(database_, subject);
  database_.execute(
      "INSERT OR REPLACE INTO raw_winners (subject, run_id, options, tasks, speedup) "
      "VALUES (?,?,?,?,?)",
      {subject.key, winner.run, to_column(winner.options), to_column(winner.tasks),
       winner.speedup});
  transaction.commit();
}

std::optional<Winner> Store::winner_of(const TuningSubject& subject) const {
  Statement row = database_.query("SELECT * FROM raw_winners WHERE subject = ?", {subject.key});
  if (!row.step()) return std::nullopt;
  return Winner{from_column<Values>(row.text("options")), from_column<Values>(row.text("tasks")),
                row.real("speedup"), row.integer("run_id")};
}

void Store::copy_tunings_from(const Store& other) {
  const auto read_subject = [](const Statement& row) {
    return TuningSubject{row.text("key"),     row.text("name"),   row.text("workload"),
                         row.text("variant"), row.text("device"), row.text("plugin_hash"),
                         row.text("host")};
  };
  const Database& source = other.database_;
  if (source.number("SELECT count(*) AS value FROM raw_subjects") == 0) return;
  Transaction transaction(database_, Transaction::Kind::write);
  for (Statement row = source.query("SELECT * FROM raw_subjects"); row.step();)
    put_subject(database_, read_subject(row));
  for (Statement row = source.query("SELECT * FROM raw_trials ORDER BY id"); row.step();) {
    database_.execute(insert_trial, {row.text("subject"), row.text("setting"), row.text("tried_at"),
                                     row.text("status"), row.text("message"),
                                     row.real_or_none("wall_s"), row.real_or_none("speedup")});
  }
  for (Statement row = source.query("SELECT * FROM raw_winners JOIN raw_runs ON id = run_id");
       row.step();) {
    database_.execute(R"sql(
      INSERT OR REPLACE INTO raw_winners (subject, run_id, options, tasks, speedup)
      SELECT ?1, id, ?3, ?4, ?5 FROM raw_runs AS new WHERE uuid = ?2 AND NOT EXISTS (
        SELECT 1 FROM raw_winners JOIN raw_runs AS old ON old.id = run_id
        WHERE subject = ?1 AND old.started_at >= new.started_at))sql",
                      {row.text("subject"), row.text("uuid"), row.text("options"),
                       row.text("tasks"), row.real("speedup")});
  }
  transaction.commit();
}

}  // namespace decodebench::store
