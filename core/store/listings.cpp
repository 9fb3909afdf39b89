// Lists the runs and series that match a filter.
#include <fmt/core.h>

#include <algorithm>

#include "core/store/json_column.hpp"
#include "core/store/rows.hpp"
#include "core/store/store.hpp"

namespace decodebench::store {
namespace {

/// Builds a WHERE clause. Its SQL comes only from this file, and users' values are always bound.
struct Conditions {
  std::string sql = "1";
  std::vector<Cell> values;

  /// Adds a condition with `text` bound to every placeholder. Does nothing if `text` is empty.
  void add(std::string_view condition, const std::string& text) {
    if (text.empty()) return;
    add_all(condition, std::vector<Cell>(std::ranges::count(condition, '?'), text));
  }
  void add_all(std::string_view condition, const std::vector<Cell>& cells) {
    sql += fmt::format(" AND ({})", condition);
    values.insert(values.end(), cells.begin(), cells.end());
  }
};

/// Returns the conditions on the table aliased `run`. `dated` is the table whose started_at column
/// is compared, chosen so that an index applies.
Conditions run_conditions(const Filter& filter, std::string_view dated) {
  Conditions all;
  all.add("matches_loosely(run.name, ?)", filter.campaign);
  all.add("matches_glob(run.label, ?)", filter.label);
  if (!filter.revision.empty()) {
    all.add_all("instr(run.revision, ?) = 1 OR instr(run.revision, nullif(?, '')) = 1",
                {filter.revision, filter.commit});
  }
  all.add(fmt::format("{}.started_at >= ?", dated), filter.since);
  all.add(fmt::format("{}.started_at <= ?", dated), filter.until);
  return all;
}

/// Returns the conditions on a result `r`, its case `c` and its machine `m`.
Conditions result_conditions(const Filter& filter) {
  Conditions all;
  all.add("matches_loosely(c.name, ?)", filter.case_name);
  all.add("matches_loosely(m.host, ?) OR matches_loosely(m.cpu, ?)", filter.machine);
  all.add("matches_glob(r.variant, ?)", filter.variant);
  all.add("instr(r.series, ?) = 1", filter.series);
  for (const auto& [name, text] : filter.parameters) {
    const std::optional<std::int64_t> bytes = parse_bytes(text);
    const std::optional<double> real = parse_real(text);
    all.add_all(R"sql(EXISTS (
      SELECT 1 FROM (SELECT * FROM json_each(c.parameters) UNION ALL
                     SELECT * FROM json_each(r.options))
      WHERE key = ? AND CASE WHEN type = 'text' THEN matches_glob(value, ?)
                             WHEN type IN ('true', 'false') THEN value = ?
                             ELSE value = ? END))sql",
                {name, text, parse_bool(text), real ? Cell(real) : Cell(bytes)});
  }
  return all;
}

void load_points(const Database& database, const Filter& filter, std::int64_t limit,
                 Series& series) {
  Conditions where = run_conditions(filter, "r");
  where.add_all("r.series = ? AND r.status != 'skipped'", {series.identity});
  const std::string sql = fmt::format(R"sql(
    SELECT run.id, r.started_at, label, revision, r.plugin_hash, r.status, r.samples, r.median_s,
           r.speedup, r.speedup_low, r.speedup_high, b.variant, b.series, r.time_error,
           commit_hash, commit_subject, committed_at, depth, r.variant AS own_name, imported_from,
           slower_than
    FROM raw_results AS r CROSS JOIN raw_cases AS c ON c.id = r.case_id
      CROSS JOIN raw_runs AS run ON run.id = c.run_id
      LEFT JOIN raw_results AS b ON b.case_id = r.case_id AND b.is_baseline AND b.id != r.id
    WHERE {} ORDER BY r.started_at DESC, r.id DESC)sql",
                                      where.sql);
  for (Statement row = database.query(sql, where.values); row.step();) {
    if (std::ssize(series.points) == limit) {
      series.has_older = true;
      break;
    }
    // Only the newer side of revision races changes its variant's name within a measured series.
    if (row.text("own_name") != series.variant && row.text("imported_from").empty())
      series.variant = "each commit";
    series.points.push_back(
        {row.integer("id"), row.text("started_at"), row.text("label"), row.text("revision"),
         row.text("plugin_hash"), read_status(row), row.integer("samples"),
         row.seconds_or_none("median_s"), row.real_or_none("speedup"),
         row.real_or_none("speedup_low"), row.real_or_none("speedup_high"), row.text("variant"),
         row.text("series"), row.real("time_error"), read_commit(row), row.text("slower_than")});
  }
  std::ranges::reverse(series.points);
}

}  // namespace

std::vector<RunListing> Store::list_runs(const Filter& filter, std::int64_t limit) const {
  Conditions where = run_conditions(filter, "run");
  if (const Conditions inner = result_conditions(filter); !inner.values.empty()) {
    where.add_all(fmt::format(R"sql(EXISTS (
      SELECT 1 FROM raw_cases AS c JOIN raw_machines AS m ON m.id = machine_id
        JOIN raw_results AS r ON case_id = c.id WHERE run_id = run.id AND {}))sql",
                              inner.sql),
                  inner.values);
  }
  where.values.emplace_back(limit);
  const std::string sql = fmt::format(R"sql(
    SELECT run.*,
      (SELECT group_concat(DISTINCT host) FROM cases WHERE run_id = run.id) AS hosts,
      (SELECT count(*) FROM raw_cases WHERE run_id = run.id) AS case_count,
      (SELECT count(DISTINCT variant) FROM results WHERE run_id = run.id) AS variant_count,
      (SELECT count(*) FROM results
       WHERE run_id = run.id AND status NOT IN ('ok', 'skipped')) AS failure_count
    FROM raw_runs AS run WHERE {} ORDER BY id DESC LIMIT ?)sql",
                                      where.sql);
  std::vector<RunListing> listings;
  for (Statement row = database_.query(sql, where.values); row.step();) {
    listings.push_back({read_run(row), row.text("hosts"), row.integer("case_count"),
                        row.integer("variant_count"), row.integer("failure_count")});
  }
  return listings;
}

std::vector<Series> Store::list_series(const Filter& filter, std::int64_t points) const {
  const Transaction snapshot(database_, Transaction::Kind::read);
  return read_series(filter, points);
}

std::vector<Series> Store::read_series(const Filter& filter, std::int64_t points) const {
  Conditions where = result_conditions(filter);
  where.values.insert(where.values.begin(), {filter.series, filter.series + "~"});
  // The query skips along the index from each series to the next, however many results each has.
  const std::string sql = fmt::format(R"sql(
    WITH RECURSIVE every (series) AS (
      SELECT min(series) FROM raw_results WHERE series >= ?
      UNION ALL
      SELECT (SELECT min(series) FROM raw_results WHERE series > every.series) FROM every
      WHERE series < ?)
    SELECT r.series, run.name AS campaign, c.name, workload, parameters, settings, fingerprints,
           variant, options, env, device, threshold_percent, m.*
    FROM every CROSS JOIN raw_results AS r ON r.id = (
        SELECT id FROM raw_results WHERE series = every.series
        ORDER BY started_at DESC, id DESC LIMIT 1)
      CROSS JOIN raw_cases AS c ON c.id = case_id CROSS JOIN raw_runs AS run ON run.id = run_id
      CROSS JOIN raw_machines AS m ON m.id = machine_id
    WHERE {} ORDER BY r.started_at DESC, run.id DESC, c.position, r.position)sql",
                                      where.sql);
  std::vector<Series> all;
  for (Statement row = database_.query(sql, where.values); row.step();) {
    Series series{row.text("series"),
                  row.text("campaign"),
                  row.text("name"),
                  row.text("workload"),
                  from_column<Values>(row.text("parameters")),
                  from_column<Values>(row.text("settings")),
                  from_column<Texts>(row.text("fingerprints")),
                  row.text("variant"),
                  from_column<Values>(row.text("options")),
                  from_column<Texts>(row.text("env")),
                  row.text("device"),
                  read_machine(row),
                  row.real("threshold_percent")};
    load_points(database_, filter, points, series);
    if (!series.points.empty()) all.push_back(std::move(series));
  }
  return all;
}

}  // namespace decodebench::store
