#include "core/store/save.hpp"

#include <fmt/format.h>

#include "core/base/hash.hpp"
#include "core/stats/descriptive.hpp"
#include "core/stats/verdict.hpp"
#include "core/store/json_column.hpp"

namespace decodebench::store {
namespace {

using Row = std::vector<std::pair<std::string_view, Cell>>;

Cell text_or_null(const std::string& text) { return text.empty() ? Cell(std::nullopt) : text; }

/// Inserts the row, or updates the row with the same `key` columns, and returns its id. Table and
/// column names go into the SQL unescaped, so they must be literals from this file.
std::int64_t upsert(const Database& database, std::string_view table, std::string_view key,
                    const Row& row) {
  std::vector<std::string_view> names;
  std::vector<std::string> updates;
  std::vector<Cell> values;
  for (const auto& [name, value] : row) {
    names.push_back(name);
    updates.push_back(fmt::format("{0} = excluded.{0}", name));
    values.push_back(value);
  }
  const std::vector<char> placeholders(row.size(), '?');
  return database.number(
      fmt::format("INSERT INTO {} ({}) VALUES ({}) ON CONFLICT ({}) DO UPDATE SET {} "
                  "RETURNING id AS value",
                  table, fmt::join(names, ", "), fmt::join(placeholders, ", "), key,
                  fmt::join(updates, ", ")),
      values);
}

void put_samples(const Database& database, std::int64_t id, const ResultRecord& result) {
  // Replicates before the newest stored replicate are complete, and need not be written again.
  const std::int64_t newest =
      database.number("SELECT max(replicate) AS value FROM raw_samples WHERE result_id = ?", {id});
  // A race that abandons slices starts again, so its sliced replicates must be deleted.
  if (std::ranges::count(result.samples, newest, &Sample::replicate) == 0) {
    std::set<std::int64_t> replicates;
    for (const Sample& item : result.samples) replicates.insert(item.replicate);
    database.execute(
        "DELETE FROM raw_samples WHERE result_id = ? "
        "AND replicate NOT IN (SELECT value FROM json_each(?))",
        {id, fmt::format("[{}]", fmt::join(replicates, ","))});
  }
  Statement sample(
      database,
      "INSERT OR IGNORE INTO raw_samples (result_id, replicate, round, position, calls, "
      "started_s, wall_s, device_s, clock_hz, throttled) VALUES (?,?,?,?,?,?,?,?,?,?)");
  Statement metric_row(database, "INSERT OR IGNORE INTO raw_sample_metrics VALUES (?,?,?,?,?,?)");
  for (const Sample& item : result.samples) {
    if (item.replicate < newest) continue;
    const Timing& timing = item.timing;
    sample
        .with({id, item.replicate, item.round, item.position, item.calls, item.started.count(),
               timing.wall.count(), timing.device, timing.metric("clock_hz"), timing.throttled()})
        .step();
    for (const auto& [name, metric] : timing.metrics)
      metric_row.with({id, item.replicate, item.round, name, metric.value, metric.unit}).step();
  }
  Statement cold(database,
                 "INSERT OR REPLACE INTO raw_cold_times (result_id, replicate, stage, wall_s) "
                 "VALUES (?,?,?,?)");
  for (const ColdTime& item : result.cold) {
    if (item.replicate < newest) continue;
    cold.with({id, item.replicate, item.stage, item.time.count()}).step();
  }
}

void put_metrics(const Database& database, std::int64_t id, const ResultRecord& result) {
  Statement metric(
      database,
      "INSERT OR REPLACE INTO raw_metrics (result_id, kind, name, value) VALUES (?,?,?,?)");
  for (const auto& [name, value] : result.all_counters())
    metric.with({id, "counter", name, value}).step();
  for (const auto& [name, value] : result.spans) metric.with({id, "span", name, value}).step();
  if (result.layers.empty()) return;
  Statement layer(database, "INSERT OR REPLACE INTO raw_layers VALUES (?,?,?,?)");
  std::int64_t position = 0;
  for (const auto& [name, value] : result.layers) layer.with({id, position++, name, value}).step();
}

void put_profile(const Database& database, std::int64_t id, const Numbers& profile) {
  Statement row(database, "INSERT OR REPLACE INTO raw_profiles VALUES (?,?,?)");
  for (const auto& [stack, seconds] : profile) row.with({id, stack, seconds}).step();
}

void put_task_trials(const Database& database, std::int64_t id, const TaskRecord& task) {
  Statement trial(database, "INSERT OR REPLACE INTO raw_task_trials VALUES (?,?,?,?)");
  std::int64_t position = 0;
  for (const auto& [setting, speedup] : task.tried)
    trial.with({id, position++, to_column(setting), speedup}).step();
}

void put_thumbnails(const Database& database, std::int64_t id, const Thumbnails& thumbnails) {
  const auto picture = [&](const std::string& png) -> Cell {
    if (png.empty()) return std::nullopt;
    const std::string hash = hash_parts({png});
    database.execute("INSERT OR IGNORE INTO raw_pictures (hash, png) VALUES (?,?)",
                     {hash, Blob{png}});
    return database.number("SELECT id AS value FROM raw_pictures WHERE hash = ?", {hash});
  };
  database.execute(
      "INSERT OR REPLACE INTO raw_thumbnails "
      "(result_id, output, expected, difference, largest_difference, full_output, full_expected, "
      "full_difference) VALUES (?,?,?,?,?,?,?,?)",
      {id, picture(thumbnails.output), picture(thumbnails.expected), picture(thumbnails.difference),
       thumbnails.largest_difference, picture(thumbnails.full_output),
       picture(thumbnails.full_expected), picture(thumbnails.full_difference)});
}

/// Computes the columns that let a history or a query avoid reading the samples.
Row derived_columns(const RunRecord& run, const CaseRecord& item, const ResultRecord& result) {
  const auto member = [](const auto& value, auto field) {
    return value ? Cell(*value.*field) : std::nullopt;
  };
  const std::optional<Times> times = stats::times_of(result);
  const std::optional<stats::Speedup> speedup = stats::judge(run, item, result);
  const auto interval = speedup ? speedup->interval : std::nullopt;
  const std::optional<stats::Estimate> time =
      stats::estimate_median_time(result, run.is_measured());
  return {{"started_at", run.started_at},
          {"time_error", member(time, &stats::Estimate::standard_error)},
          {"reported_deviation_s", member(result.reported, &Times::deviation)},
          {"reported_count", member(result.reported, &Times::count)},
          {"samples", std::ssize(result.samples)},
          {"median_s", member(times, &Times::median)},
          {"mean_s", member(times, &Times::mean)},
          {"min_s", member(times, &Times::min)},
          {"max_s", member(times, &Times::max)},
          {"speedup", member(speedup, &stats::Speedup::value)},
          {"speedup_low", member(interval, &stats::Interval::low)},
          {"speedup_high", member(interval, &stats::Interval::high)},
          {"verdict", speedup ? Cell(name_of(speedup->verdict)) : std::nullopt}};
}

/// Inserts or updates a result. `row` holds the columns that do not come from `result` alone.
void put_result(const Database& database, Row row, const ResultRecord& result) {
  const auto accuracy = [&](auto member) {
    return result.accuracy ? Cell(*result.accuracy.*member) : std::nullopt;
  };
  row.insert(row.end(), {{"variant", result.variant},
                         {"is_baseline", result.baseline},
                         {"series", result.series},
                         {"use", result.use},
                         {"plugin_hash", text_or_null(result.plugin_hash)},
                         {"options", to_column(result.options)},
                         {"env", to_column(result.env)},
                         {"inherited", to_column(result.inherited_env)},
                         {"threads", result.threads},
                         {"start_up_s", result.start_up},
                         {"debug_command", text_or_null(result.debug_command)},
                         {"hard_inputs", result.hard_inputs},
                         {"input_kind", text_or_null(result.mismatch.input_kind)},
                         {"wrong_output", text_or_null(result.mismatch.output)},
                         {"wrong_index", to_column(result.mismatch.index)},
                         {"excluded", result.excluded},
                         {"device", result.device},
                         {"device_identity", to_column(result.device_identity)},
                         {"status", name_of(result.status)},
                         {"message", text_or_null(result.message)},
                         {"log", text_or_null(result.log)},
                         {"precision", text_or_null(result.precision)},
                         {"used", to_column(result.used)},
                         {"remarks", to_column(result.remarks)},
                         {"favourite", text_or_null(result.task ? result.task->favourite : "")},
                         {"input_ring", result.input_ring},
                         {"peak_bytes", result.peak_bytes},
                         {"peak_bytes_per_s", result.peak_bytes_per_s},
                         {"working_bytes", result.working_bytes},
                         {"error", accuracy(&Accuracy::error)},
                         {"worst_element", accuracy(&Accuracy::worst_element)},
                         {"tolerance", accuracy(&Accuracy::tolerance)},
                         {"exact_error", accuracy(&Accuracy::exact_error)},
                         {"psnr_db", accuracy(&Accuracy::psnr_db)}});
  const std::int64_t id = upsert(database, "raw_results", "case_id, position", row);
  put_samples(database, id, result);
  put_metrics(database, id, result);
  if (!result.profile.empty()) put_profile(database, id, result.profile);
  if (result.task) put_task_trials(database, id, *result.task);
  if (result.thumbnails) put_thumbnails(database, id, *result.thumbnails);
}

void put_tuning(const Database& database, std::int64_t run, const Tuning& tuning) {
  const std::int64_t id =
      upsert(database, "raw_tunings", "run_id, variant",
             {{"run_id", run}, {"variant", tuning.variant}, {"length_s", tuning.length}});
  std::int64_t position = 0;
  for (const Tuning::Step& step : tuning.curve) {
    database.execute(
        "INSERT INTO raw_tuning_steps (tuning_id, position, trials, weighted_s) VALUES (?,?,?,?)",
        {id, position++, step.trials, step.weighted_time});
  }
  for (const Tuning::Cost& cost : tuning.profile) {
    database.execute(
        "INSERT INTO raw_tuning_costs (tuning_id, position, name, wall_s) VALUES (?,?,?,?)",
        {id, position++, cost.name, cost.time});
  }
}

}  // namespace

void put_case(const Database& database, const RunRecord& run, std::int64_t run_id,
              const CaseRecord& record) {
  const Machine& machine = record.machine;
  const std::int64_t machine_id =
      upsert(database, "raw_machines", "host, cpu, cores, memory_bytes, system",
             {{"host", machine.host},
              {"cpu", machine.cpu},
              {"cores", machine.cores},
              {"memory_bytes", machine.memory_bytes},
              {"system", machine.system}});
  const std::int64_t id = upsert(database, "raw_cases", "run_id, position",
                                 {{"run_id", run_id},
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
                                  {"amounts", to_column(record.amounts)},
                                  {"weight", record.weight},
                                  {"threshold_percent", record.threshold_percent},
                                  {"fine_tolerance", record.fine_tolerance},
                                  {"stopped_by", text_or_null(name_of(record.stopped_by))},
                                  {"replicates", record.progress.replicates},
                                  {"partner", record.progress.partner},
                                  {"partner_since", record.progress.partner_since},
                                  {"spent_s", record.progress.spent.count()}});
  std::int64_t position = 0;
  for (const ResultRecord& result : record.results) {
    Row row = derived_columns(run, record, result);
    row.insert(row.end(), {{"case_id", id}, {"position", position++}});
    put_result(database, std::move(row), result);
  }
}

std::int64_t put_run(const Database& database, const RunRecord& run,
                     std::optional<std::int64_t> wanted) {
  const MeasuredRun& measured = run.measured();
  const Target target = run.target.value_or(Target{});
  const Commit commit = run.commit.value_or(Commit{});
  const std::int64_t id =
      upsert(database, "raw_runs", "uuid",
             {{"id", wanted},
              {"uuid", run.uuid},
              {"name", run.name},
              {"label", text_or_null(run.label)},
              {"state", name_of(run.state)},
              {"started_at", run.started_at},
              {"finished_at", text_or_null(run.finished_at)},
              {"command", text_or_null(run.command)},
              {"slower_than", text_or_null(run.slower_than)},
              {"campaign_path", text_or_null(measured.campaign_path)},
              {"campaign_text", text_or_null(measured.campaign_text)},
              {"revision", text_or_null(run.revision)},
              {"commit_hash", text_or_null(commit.hash)},
              {"commit_subject", text_or_null(commit.subject)},
              {"committed_at", text_or_null(commit.committed_at)},
              {"depth", commit.depth},
              {"tool_version", run.tool_version},
              {"seed", measured.seed},
              {"method_version", run.method_version},
              {"planned_comparisons", run.planned_comparisons},
              {"target_low_percent", run.target ? Cell(target.low_percent) : std::nullopt},
              {"target_high_percent", target.high_percent},
              {"allow_coarser", target.allow_coarser},
              {"remarks", to_column(run.remarks)},
              {"imported_from", run.is_measured() ? Cell(std::nullopt) : run.as_import()->format},
              {"tuning_outcome",
               run.as_tuning() != nullptr ? Cell(run.as_tuning()->outcome) : std::nullopt}});
  for (const PluginRecord& plugin : measured.plugins) {
    database.execute(
        "INSERT INTO raw_plugins (run_id, path, name, version, hash) VALUES (?,?,?,?,?)",
        {id, plugin.path, plugin.name, plugin.version, plugin.hash});
  }
  for (const CaseRecord& record : run.cases) put_case(database, run, id, record);
  for (const Tuning& tuning : run.tunings()) put_tuning(database, id, tuning);
  if (!measured.sharding) return id;
  for (const auto& [number, part] : measured.sharding->parts) {
    database.execute(
        "INSERT INTO raw_shards (run_id, number, count, campaign, uuid, complete) "
        "VALUES (?,?,?,?,?,?)",
        {id, number, measured.sharding->count, measured.sharding->campaign, part.uuid,
         part.complete});
  }
  return id;
}

}  // namespace decodebench::store
