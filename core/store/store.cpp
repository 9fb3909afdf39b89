// Opening a store, and writing to it. load.cpp reads.
#include "core/store/store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/store/json_column.hpp"
#include "core/store/schema.hpp"

namespace decodebench::store {
namespace {

using Row = std::vector<std::pair<std::string_view, Cell>>;

Cell text_or_null(const std::string& text) { return text.empty() ? Cell(std::nullopt) : text; }

/// Inserts the row, or updates the one with the same `key` columns. Returns its id. Table and
/// column names come from this file alone.
std::int64_t put(const Database& database, std::string_view table, std::string_view key,
                 const Row& row) {
  std::vector<std::string_view> names;
  std::vector<std::string> updates;
  std::vector<Cell> values;
  for (const auto& [name, value] : row) {
    names.push_back(name);
    updates.push_back(fmt::format("{0} = excluded.{0}", name));
    values.push_back(value);
  }
  const std::vector<char> marks(row.size(), '?');
  return database.number(
      fmt::format("INSERT INTO {} ({}) VALUES ({}) ON CONFLICT ({}) DO UPDATE SET {} "
                  "RETURNING id AS value",
                  table, fmt::join(names, ", "), fmt::join(marks, ", "), key,
                  fmt::join(updates, ", ")),
      values);
}

void put_samples(const Database& database, std::int64_t id, const ResultRecord& result) {
  // Earlier replicates are whole in the store already.
  const std::int64_t newest =
      database.number("SELECT max(replicate) AS value FROM samples WHERE result_id = ?", {id});
  Statement sample(
      database,
      "INSERT OR IGNORE INTO samples (result_id, replicate, round, position, calls, "
      "started_s, wall_s, device_s, clock_hz, throttled) VALUES (?,?,?,?,?,?,?,?,?,?)");
  for (const Sample& item : result.samples) {
    if (item.replicate < newest) continue;
    const Timing& timing = item.timing;
    sample
        .with({id, item.replicate, item.round, item.position, item.calls, item.started.count(),
               timing.wall.count(), timing.device ? Cell(timing.device->count()) : std::nullopt,
               timing.clock_hz, timing.throttled})
        .step();
  }
  Statement cold(database,
                 "INSERT OR REPLACE INTO cold_times (result_id, replicate, stage, wall_s) "
                 "VALUES (?,?,?,?)");
  for (const ColdTime& item : result.cold) {
    if (item.replicate < newest) continue;
    cold.with({id, item.replicate, item.stage, item.time.count()}).step();
  }
}

void put_metrics(const Database& database, std::int64_t id, const ResultRecord& result) {
  Statement metric(
      database, "INSERT OR REPLACE INTO metrics (result_id, kind, name, value) VALUES (?,?,?,?)");
  for (const auto& [name, value] : result.counters)
    metric.with({id, "counter", name, value}).step();
  for (const auto& [name, value] : result.spans) metric.with({id, "span", name, value}).step();
}

void put_result(const Database& database, std::int64_t case_id, std::int64_t position,
                const ResultRecord& result) {
  const auto accuracy = [&](auto member) {
    return result.accuracy ? Cell(*result.accuracy.*member) : std::nullopt;
  };
  const std::int64_t id = put(database, "results", "case_id, position",
                              {{"case_id", case_id},
                               {"position", position},
                               {"variant", result.variant},
                               {"is_baseline", result.baseline},
                               {"series", result.series},
                               {"use", result.use},
                               {"plugin_hash", text_or_null(result.plugin_hash)},
                               {"options", to_column(result.options)},
                               {"env", to_column(result.env)},
                               {"device", result.device},
                               {"device_identity", to_column(result.device_identity)},
                               {"status", name_of(result.status)},
                               {"message", text_or_null(result.message)},
                               {"log", text_or_null(result.log)},
                               {"precision", text_or_null(result.precision)},
                               {"used", to_column(result.used)},
                               {"remarks", to_column(result.remarks)},
                               {"input_ring", result.input_ring},
                               {"peak_bytes", result.peak_bytes},
                               {"working_bytes", result.working_bytes},
                               {"error", accuracy(&Accuracy::error)},
                               {"worst_element", accuracy(&Accuracy::worst_element)},
                               {"tolerance", accuracy(&Accuracy::tolerance)},
                               {"exact_error", accuracy(&Accuracy::exact_error)},
                               {"psnr_db", accuracy(&Accuracy::psnr_db)}});
  put_samples(database, id, result);
  put_metrics(database, id, result);
}

void put_case(const Database& database, std::int64_t run, const CaseRecord& record) {
  const Machine& machine = record.machine;
  const std::int64_t machine_id =
      put(database, "machines", "host, cpu, cores, memory_bytes, system",
          {{"host", machine.host},
           {"cpu", machine.cpu},
           {"cores", machine.cores},
           {"memory_bytes", machine.memory_bytes},
           {"system", machine.system}});
  const std::int64_t id = put(database, "cases", "run_id, position",
                              {{"run_id", run},
                               {"position", record.position},
                               {"machine_id", machine_id},
                               {"name", record.name},
                               {"identity", record.identity},
                               {"workload", record.workload},
                               {"parameters", to_column(record.parameters)},
                               {"settings", to_column(record.settings)},
                               {"fingerprints", to_column(record.fingerprints)},
                               {"remarks", to_column(record.remarks)},
                               {"flop", record.flop},
                               {"bytes", record.bytes},
                               {"weight", record.weight},
                               {"threshold_percent", record.threshold_percent},
                               {"fine_tolerance", record.fine_tolerance},
                               {"stopped_by", text_or_null(record.stopped_by)},
                               {"replicates", record.progress.replicates},
                               {"partner", record.progress.partner},
                               {"partner_since", record.progress.partner_since},
                               {"spent_s", record.progress.spent.count()}});
  std::int64_t position = 0;
  for (const ResultRecord& result : record.results) put_result(database, id, position++, result);
}

}  // namespace

Store::Store(const std::filesystem::path& path, Database::Mode mode) : database_(path, mode) {
  schema_version(database_, migrations().size());
  if (mode == Database::Mode::create) database_.require_sound();
  migrate(database_, migrations());
  database_.adopt();
}

Store Store::create_or_open(const std::filesystem::path& path) {
  Store store(path, Database::Mode::create);
  store.database_.use_write_ahead_log();
  return store;
}

bool Store::exists(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error) && std::filesystem::file_size(path, error) != 0;
}

Store Store::open(const std::filesystem::path& path) {
  if (!exists(path)) {
    throw InputError(fmt::format(
        "there is no store at {}; 'decodebench run CAMPAIGN' makes one, and --db names another",
        path.c_str()));
  }
  return {path, Database::Mode::existing};
}

std::int64_t Store::add_run(const RunRecord& run) {
  Transaction transaction(database_, Transaction::Kind::write);
  const Target target = run.target.value_or(Target{});
  const std::int64_t id =
      put(database_, "runs", "uuid",
          {{"uuid", run.uuid},
           {"name", run.name},
           {"label", text_or_null(run.label)},
           {"state", run.state},
           {"started_at", run.started_at},
           {"finished_at", text_or_null(run.finished_at)},
           {"command", text_or_null(run.command)},
           {"campaign_path", text_or_null(run.campaign_path)},
           {"campaign_text", text_or_null(run.campaign_text)},
           {"revision", text_or_null(run.revision)},
           {"tool_version", run.tool_version},
           {"seed", run.seed},
           {"method_version", run.method_version},
           {"planned_comparisons", run.planned_comparisons},
           {"target_low_percent", run.target ? Cell(target.low_percent) : std::nullopt},
           {"target_high_percent", target.high_percent},
           {"allow_coarser", target.allow_coarser},
           {"remarks", to_column(run.remarks)}});
  for (const PluginRecord& plugin : run.plugins) {
    database_.execute("INSERT INTO plugins (run_id, path, name, version, hash) VALUES (?,?,?,?,?)",
                      {id, plugin.path, plugin.name, plugin.version, plugin.hash});
  }
  for (const CaseRecord& record : run.cases) put_case(database_, id, record);
  transaction.commit();
  return id;
}

void Store::save_case(std::int64_t run, const CaseRecord& record) {
  Transaction transaction(database_, Transaction::Kind::write);
  put_case(database_, run, record);
  transaction.commit();
}

void Store::reopen_run(std::int64_t run) {
  Transaction transaction(database_, Transaction::Kind::write);
  for (const char* table : {"samples", "cold_times"}) {
    database_.execute(fmt::format(R"sql(
      WITH unfinished AS (SELECT results.id, replicates FROM cases JOIN results ON case_id = cases.id
                          WHERE run_id = ? AND stopped_by IS NULL)
      DELETE FROM {} WHERE result_id IN (SELECT id FROM unfinished)
        AND replicate >= (SELECT replicates FROM unfinished WHERE id = result_id))sql",
                                  table),
                      {run});
  }
  database_.execute("UPDATE runs SET state = 'running', finished_at = NULL WHERE id = ?", {run});
  transaction.commit();
}

void Store::end_run(std::int64_t run, const std::string& state, const std::string& finished_at) {
  database_.execute("UPDATE runs SET state = ?, finished_at = ? WHERE id = ?",
                    {state, finished_at, run});
}

}  // namespace decodebench::store
