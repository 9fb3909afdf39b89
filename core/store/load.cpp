// Finds runs in a store, and loads them as records.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/error.hpp"
#include "core/store/json_column.hpp"
#include "core/store/rows.hpp"
#include "core/store/store.hpp"

namespace decodebench::store {
namespace {

using Remarks = std::vector<std::string>;

template <class Enum>
Enum read_enum(const Statement& row, const char* column, std::span<const std::string_view> names) {
  const std::string name = row.text(column);
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError(fmt::format("the store is damaged: '{}' is no {}", name, column));
  return static_cast<Enum>(found - names.begin());
}

/// Moves a task's numbers out of the counters, reversing ResultRecord::all_counters.
TaskRecord extract_task(Numbers& counters, const std::string& favourite) {
  const auto extract = [&](const char* name) {
    const auto node = counters.extract(name);
    return node ? std::optional<std::int64_t>(std::llround(node.mapped())) : std::nullopt;
  };
  const std::optional<std::int64_t> believed = extract("believed");
  return {extract("task").value_or(0),
          extract("trials").value_or(0),
          extract("terminated") == 1,
          extract("failed_trials"),
          believed ? std::optional(*believed != 0) : std::nullopt,
          favourite};
}

void load_samples(const Database& database, std::int64_t id, ResultRecord& result) {
  for (Statement row = database.query(
           "SELECT * FROM raw_samples WHERE result_id = ? ORDER BY replicate, round", {id});
       row.step();) {
    result.samples.push_back({.replicate = row.integer("replicate"),
                              .round = row.integer("round"),
                              .position = row.integer("position"),
                              .calls = row.integer("calls"),
                              .started = Seconds(row.real("started_s")),
                              .timing = {.wall = Seconds(row.real("wall_s")),
                                         .device = row.seconds_or_none("device_s")}});
  }
  auto sample = result.samples.begin();
  for (Statement row = database.query(
           "SELECT * FROM raw_sample_metrics WHERE result_id = ? ORDER BY replicate, round", {id});
       row.step();) {
    sample = std::find_if(sample, result.samples.end(), [&](const Sample& candidate) {
      return candidate.replicate == row.integer("replicate") &&
             candidate.round == row.integer("round");
    });
    if (sample == result.samples.end()) break;
    sample->timing.metrics[row.text("name")] = {row.real("value"), row.text("unit")};
  }
  for (Statement row = database.query(
           "SELECT * FROM raw_cold_times WHERE result_id = ? ORDER BY replicate, stage", {id});
       row.step();) {
    result.cold.push_back(
        {row.integer("replicate"), row.text("stage"), Seconds(row.real("wall_s"))});
  }
  for (Statement row = database.query("SELECT * FROM raw_metrics WHERE result_id = ?", {id});
       row.step();) {
    (row.text("kind") == "span" ? result.spans : result.counters)[row.text("name")] =
        row.real_or_none("value").value_or(std::numeric_limits<double>::quiet_NaN());
  }
  for (Statement row =
           database.query("SELECT * FROM raw_layers WHERE result_id = ? ORDER BY position", {id});
       row.step();) {
    result.layers.emplace_back(row.text("name"), row.real_or_none("wall_s").value_or(NAN));
  }
  for (Statement row = database.query("SELECT * FROM raw_profiles WHERE result_id = ?", {id});
       row.step();)
    result.profile[row.text("stack")] = row.real("wall_s");
}

void load_task_trials(const Database& database, std::int64_t result, TaskRecord& task) {
  for (Statement row = database.query(
           "SELECT * FROM raw_task_trials WHERE result_id = ? ORDER BY position", {result});
       row.step();) {
    task.tried.emplace_back(from_column<Values>(row.text("setting")), row.real("speedup"));
  }
}

std::optional<Thumbnails> load_thumbnails(const Database& database, std::int64_t result) {
  Statement row = database.query("SELECT * FROM raw_thumbnails WHERE result_id = ?", {result});
  if (!row.step()) return std::nullopt;
  const auto png = [&](const char* column) {
    Statement picture =
        database.query("SELECT png FROM raw_pictures WHERE id = ?", {row.integer_or_none(column)});
    return picture.step() ? picture.text("png") : "";
  };
  return Thumbnails{png("output"),         png("expected"),
                    png("difference"),     row.real("largest_difference"),
                    png("full_output"),    png("full_expected"),
                    png("full_difference")};
}

ResultRecord load_result(const Database& database, const Statement& row) {
  ResultRecord result;
  result.variant = row.text("variant");
  result.baseline = row.integer("is_baseline") != 0;
  result.series = row.text("series");
  result.use = row.text("use");
  result.plugin_hash = row.text("plugin_hash");
  result.options = from_column<Values>(row.text("options"));
  result.env = from_column<Texts>(row.text("env"));
  result.inherited_env = from_column<Texts>(row.text("inherited"));
  result.threads = row.integer_or_none("threads");
  result.start_up = row.seconds_or_none("start_up_s");
  result.debug_command = row.text("debug_command");
  result.mismatch = {row.text("input_kind"), row.text("wrong_output"),
                     from_column<std::vector<std::int64_t>>(row.text("wrong_index"))};
  result.excluded = row.integer("excluded") != 0;
  result.device = row.text("device");
  result.device_identity = from_column<Texts>(row.text("device_identity"));
  result.status = read_status(row);
  result.message = row.text("message");
  result.log = row.text("log");
  result.precision = row.text("precision");
  result.used = from_column<Values>(row.text("used"));
  result.remarks = from_column<Remarks>(row.text("remarks"));
  result.hard_inputs = row.integer_or_none("hard_inputs");
  result.input_ring = row.integer_or_none("input_ring");
  result.peak_bytes = row.integer_or_none("peak_bytes");
  result.peak_bytes_per_s = row.real_or_none("peak_bytes_per_s");
  result.working_bytes = row.integer_or_none("working_bytes");
  if (const std::optional<double> error = row.real_or_none("error")) {
    result.accuracy = {*error, row.real("worst_element"), row.real("tolerance"),
                       row.real_or_none("exact_error"), row.real_or_none("psnr_db")};
  }
  load_samples(database, row.integer("id"), result);
  if (const auto median = row.seconds_or_none("median_s"); median && result.samples.empty()) {
    result.reported = {*median,
                       row.seconds_or_none("mean_s"),
                       row.seconds_or_none("min_s"),
                       row.seconds_or_none("max_s"),
                       row.seconds_or_none("reported_deviation_s"),
                       row.integer("reported_count")};
  }
  return result;
}

CaseRecord load_case(const Database& database, const Statement& row, Store::Detail detail,
                     bool is_task) {
  CaseRecord record;
  record.position = row.integer("position");
  record.name = row.text("name");
  record.identity = row.text("identity");
  record.workload = row.text("workload");
  record.parameters = from_column<Values>(row.text("parameters"));
  record.settings = from_column<Values>(row.text("settings"));
  record.fingerprints = from_column<Texts>(row.text("fingerprints"));
  record.remarks = from_column<Remarks>(row.text("remarks"));
  record.machine = read_machine(row);
  record.flop = row.real_or_none("flop");
  record.bytes = row.real_or_none("bytes");
  record.amounts = from_column<Numbers>(row.text("amounts"));
  record.weight = row.real("weight");
  record.threshold_percent = row.real("threshold_percent");
  record.fine_tolerance = row.real("fine_tolerance");
  record.stopped_by = read_enum<Stop>(row, "stopped_by", stop_names);
  record.progress = {row.integer("replicates"), row.integer_or_none("partner"),
                     row.integer("partner_since"), Seconds(row.real("spent_s"))};
  for (Statement result = database.query(
           "SELECT * FROM raw_results WHERE case_id = ? ORDER BY position", {row.integer("id")});
       result.step();) {
    ResultRecord& loaded = record.results.emplace_back(load_result(database, result));
    if (is_task && loaded.counters.contains("task")) {
      load_task_trials(
          database, result.integer("id"),
          loaded.task.emplace(extract_task(loaded.counters, result.text("favourite"))));
    }
    if (detail == Store::Detail::thumbnails)
      loaded.thumbnails = load_thumbnails(database, result.integer("id"));
  }
  return record;
}

Tuning load_tuning(const Database& database, const Statement& header) {
  Tuning tuning{.variant = header.text("variant"), .length = header.seconds_or_none("length_s")};
  const auto rows = [&](const char* table) {
    return database.query(
        fmt::format("SELECT * FROM {} WHERE tuning_id = ? ORDER BY position", table),
        {header.integer("id")});
  };
  for (Statement row = rows("raw_tuning_steps"); row.step();) {
    tuning.curve.push_back({row.integer("trials"), Seconds(row.real("weighted_s"))});
  }
  for (Statement row = rows("raw_tuning_costs"); row.step();) {
    tuning.profile.push_back({row.text("name"), Seconds(row.real("wall_s"))});
  }
  return tuning;
}

std::optional<Sharding> load_sharding(const Database& database, const RunRecord& run) {
  std::optional<Sharding> sharding;
  for (Statement row = database.query("SELECT * FROM raw_shards WHERE run_id = ?", {run.id});
       row.step();) {
    if (!sharding) sharding = {row.text("campaign"), row.integer("count")};
    const std::string uuid = row.text("uuid");
    sharding->parts[row.integer("number")] = {
        uuid, uuid == run.uuid ? run.is_complete() : row.integer("complete") != 0};
  }
  return sharding;
}

/// Parses the N of "latest~N". Plain "latest" gives 0.
std::optional<std::int64_t> parse_latest_offset(std::string_view reference) {
  if (reference == "latest") return 0;
  if (!reference.starts_with("latest~")) return std::nullopt;
  const std::optional<std::int64_t> steps =
      parse_integer(reference.substr(reference.find('~') + 1));
  return steps && *steps >= 0 ? steps : std::nullopt;
}

/// Returns the `id` column of every row.
std::vector<std::int64_t> read_ids(Statement rows) {
  std::vector<std::int64_t> ids;
  while (rows.step()) ids.push_back(rows.integer("id"));
  return ids;
}

}  // namespace

RunRecord read_run(const Statement& row) {
  RunRecord run;
  run.id = row.integer("id");
  run.uuid = row.text("uuid");
  run.name = row.text("name");
  run.label = row.text("label");
  run.state = read_enum<RunState>(row, "state", state_names);
  run.started_at = row.text("started_at");
  run.finished_at = row.text("finished_at");
  run.command = row.text("command");
  run.slower_than = row.text("slower_than");
  run.revision = row.text("revision");
  run.commit = read_commit(row);
  run.tool_version = row.text("tool_version");
  run.method_version = row.integer("method_version");
  run.planned_comparisons = row.integer("planned_comparisons");
  if (const std::optional<double> low = row.real_or_none("target_low_percent")) {
    run.target = {*low, row.real_or_none("target_high_percent"), row.integer("allow_coarser") != 0};
  }
  run.remarks = from_column<Remarks>(row.text("remarks"));
  if (std::string format = row.text("imported_from"); !format.empty()) {
    run.kind = ImportedRun{std::move(format)};
    return run;
  }
  if (std::string outcome = row.text("tuning_outcome"); !outcome.empty())
    run.kind = TuningRun{.outcome = std::move(outcome)};
  run.mutable_measured() = {.campaign_path = row.text("campaign_path"),
                            .seed = row.integer("seed")};
  return run;
}

std::optional<Commit> read_commit(const Statement& row) {
  if (row.text("commit_hash").empty()) return std::nullopt;
  return Commit{row.text("commit_hash"), row.text("commit_subject"), row.text("committed_at"),
                row.integer("depth")};
}

Machine read_machine(const Statement& row) {
  return {row.text("host"), row.text("cpu"), row.integer("cores"), row.integer("memory_bytes"),
          row.text("system")};
}

Status read_status(const Statement& row) { return read_enum<Status>(row, "status", status_names); }

std::int64_t Store::find_run(const std::string& reference) const {
  std::int64_t id = 0;
  if (const std::optional<std::int64_t> steps = parse_latest_offset(reference)) {
    id = database_.number("SELECT id AS value FROM raw_runs ORDER BY id DESC LIMIT 1 OFFSET ?",
                          {*steps});
  } else {
    if (reference.find_first_not_of("0123456789") == std::string::npos) {
      id = database_.number("SELECT id AS value FROM raw_runs WHERE id = ?",
                            {parse_integer(reference)});
    }
    if (id == 0) {
      id = database_.number("SELECT max(id) AS value FROM raw_runs WHERE label = ?", {reference});
    }
    // A shorter UUID prefix would too often be a mistyped id.
    if (id == 0 && reference.size() >= 8) {
      id = database_.number(
          "SELECT CASE count(*) WHEN 1 THEN max(id) END AS value FROM raw_runs "
          "WHERE uuid >= ?1 AND uuid < ?1 || '~'",
          {reference});
    }
    if (id == 0) id = run_at_revision(reference).value_or(0);
  }
  if (id == 0) {
    throw InputError(fmt::format("{} has no run '{}'; 'decodebench runs' lists those it has",
                                 database_.path().c_str(), reference));
  }
  return id;
}

std::optional<std::int64_t> Store::run_at_revision(const std::string& prefix) const {
  const std::string matching = R"sql(
    FROM raw_runs WHERE revision = ?1 OR commit_hash = ?1
                     OR (length(?1) >= 7 AND instr(revision, ?1) = 1) )sql";
  const std::string count_commits =
      "SELECT count(DISTINCT coalesce(commit_hash, replace(revision, '-dirty', ''))) AS value";
  if (database_.number(count_commits + matching, {prefix}) != 1) return std::nullopt;
  const std::string best_first = "ORDER BY revision LIKE '%-dirty', state != 'complete', id DESC";
  return database_.number("SELECT id AS value" + matching + best_first, {prefix});
}

std::vector<std::int64_t> Store::all_runs() const {
  return read_ids(database_.query("SELECT id FROM raw_runs ORDER BY id"));
}

std::vector<std::int64_t> Store::sharded_runs(const std::string& campaign) const {
  return read_ids(database_.query(
      "SELECT DISTINCT run_id AS id FROM raw_shards WHERE campaign = ? ORDER BY 1 DESC",
      {campaign}));
}

std::set<std::string> Store::case_identities(const std::string& workload) const {
  std::set<std::string> identities;
  for (Statement row = database_.query("SELECT DISTINCT identity FROM raw_cases WHERE workload = ?",
                                       {workload});
       row.step();) {
    identities.insert(row.text("identity"));
  }
  return identities;
}

std::int64_t Store::sample_count(std::int64_t run) const {
  return database_.number(
      "SELECT sum(samples) AS value FROM raw_results JOIN raw_cases AS c ON c.id = case_id "
      "WHERE run_id = ?",
      {run});
}

std::optional<std::int64_t> Store::run_with_uuid(const std::string& uuid) const {
  const std::int64_t id =
      database_.number("SELECT id AS value FROM raw_runs WHERE uuid = ?", {uuid});
  return id == 0 ? std::nullopt : std::optional(id);
}

RunRecord Store::load_run(std::int64_t id, Detail detail) const {
  const Transaction snapshot(database_, Transaction::Kind::read);
  Statement header = database_.query("SELECT * FROM raw_runs WHERE id = ?", {id});
  if (!header.step()) {
    throw InputError(fmt::format("{} has no run {}", database_.path().c_str(), id));
  }
  RunRecord run = read_run(header);
  if (run.is_measured()) run.mutable_measured().sharding = load_sharding(database_, run);
  if (detail == Detail::header) return run;
  if (run.is_measured()) run.mutable_measured().campaign_text = header.text("campaign_text");
  for (Statement row = database_.query("SELECT * FROM raw_plugins WHERE run_id = ?", {id});
       row.step();) {
    run.mutable_measured().plugins.push_back(
        {row.text("name"), row.text("version"), row.text("path"), row.text("hash")});
  }
  for (Statement row =
           database_.query("SELECT * FROM raw_tunings WHERE run_id = ? ORDER BY id", {id});
       row.step();) {
    if (auto* tuned = std::get_if<TuningRun>(&run.kind))
      tuned->tuning = load_tuning(database_, row);
    if (auto* imported = std::get_if<ImportedRun>(&run.kind))
      imported->tunings.push_back(load_tuning(database_, row));
  }
  for (Statement row = database_.query(
           "SELECT raw_cases.*, host, cpu, cores, memory_bytes, system FROM raw_cases "
           "JOIN raw_machines ON raw_machines.id = machine_id WHERE run_id = ? ORDER BY position",
           {id});
       row.step();) {
    run.cases.push_back(load_case(database_, row, detail, !run.tunings().empty()));
  }
  return run;
}

std::vector<std::int64_t> Store::resumable_runs(const RunRecord& planned) const {
  std::vector<std::int64_t> ids;
  for (Statement row = database_.query(
           "SELECT id, state FROM raw_runs WHERE (campaign_path = ?1 OR campaign_text = ?2) "
           "AND (?3 = '' OR label = ?3) ORDER BY id DESC",
           {planned.measured().campaign_path, planned.measured().campaign_text, planned.label});
       row.step();) {
    if (ids.empty() || row.text("state") != "complete") ids.push_back(row.integer("id"));
  }
  return ids;
}

std::optional<CaseRecord> Store::latest_case(const std::string& series) const {
  Statement row = database_.query(
      "SELECT raw_cases.*, host, cpu, cores, memory_bytes, system FROM raw_cases "
      "JOIN raw_machines ON raw_machines.id = machine_id WHERE raw_cases.id = "
      "(SELECT case_id FROM raw_results WHERE series = ? AND status = 'ok' "
      " ORDER BY started_at DESC, id DESC LIMIT 1)",
      {series});
  if (!row.step()) return std::nullopt;
  return load_case(database_, row, Detail::samples, false);
}

}  // namespace decodebench::store
