// Writes a history as JSON and as CSV.
#include <algorithm>

#include "reports/data/csv.hpp"
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {
namespace {

using analysis::History;
using analysis::SeriesHistory;
using store::Change;

Json point_json(const store::Point& point) {
  return {{"run", point.run},
          {"started_at", point.started_at},
          {"label", text_or_null(point.label)},
          {"revision", text_or_null(point.revision)},
          {"subject", text_or_null(point.subject())},
          {"plugin_hash", text_or_null(point.plugin_hash)},
          {"status", name_of(point.status)},
          {"samples", point.samples},
          {"median_s", point.median},
          {"baseline", text_or_null(point.baseline)},
          {"speedup", point.speedup},
          {"speedup_low", point.speedup_low},
          {"speedup_high", point.speedup_high}};
}

Json series_identity_json(const store::Series& series) {
  return {{"series", series.identity},
          {"campaign", series.campaign},
          {"case", series.case_name},
          {"workload", series.workload},
          {"parameters", series.parameters},
          {"variant", series.variant},
          {"options", series.options},
          {"env", series.env},
          {"device", text_or_null(series.device)}};
}

Json series_json(const SeriesHistory& trend) {
  const std::vector<store::Point>& points = trend.series.points;
  Json json = series_identity_json(trend.series);
  json["machine"] = machine_json(trend.series.machine);
  json["basis"] = trend.by_speedup ? "speedup" : "time";
  json["order"] = trend.by_commit ? "commit" : "date";
  json["best"] = trend.best ? point_json(points[*trend.best]) : Json();
  json["best_speedup"] = trend.best_speedup ? point_json(points[*trend.best_speedup]) : Json();
  json["change_points"] = Json::array();
  for (const Change& change : trend.changes) {
    const store::Point& point = points[change.point];
    json["change_points"] +=
        Json{{"run", point.run},
             {"started_at", point.started_at},
             {"revision", text_or_null(point.revision)},
             {"subject", text_or_null(point.subject())},
             {"earliest_run", points[change.earliest].run},
             {"earliest_revision", text_or_null(points[change.earliest].revision)},
             {"previous_run", change.previous_run},
             {"previous_revision", text_or_null(change.previous_revision)},
             {"improvement_percent", change.improvement_percent},
             {"proved", change.is_proved},
             {"before_s", change.time_before},
             {"after_s", change.time_after},
             {"speedup_before", change.speedup_before},
             {"speedup_after", change.speedup_after}};
  }
  json["has_older"] = trend.series.has_older;
  for (const store::Point& point : points) json["points"].push_back(point_json(point));
  return json;
}

}  // namespace

std::string csv_of(const History& history) {
  Csv csv({"series",     "campaign",   "case",    "variant",     "device",       "host",
           "run",        "started_at", "label",   "revision",    "status",       "samples",
           "median_s",   "baseline",   "speedup", "speedup_low", "speedup_high", "change_point",
           "parameters", "options",    "subject"});
  for (const SeriesHistory& trend : history) {
    Json row = series_identity_json(trend.series);
    row["host"] = trend.series.machine.host;
    for (std::size_t i = 0; i < trend.series.points.size(); ++i) {
      row.update(point_json(trend.series.points[i]));
      row["change_point"] = std::ranges::count(trend.changes, i, &Change::point) > 0;
      csv.add_fields(row);
    }
  }
  return csv.contents();
}

std::string json_of(const History& history) {
  Json list = Json::array();
  for (const SeriesHistory& trend : history) list += series_json(trend);
  return dump({{"schema", json_schema}, {"series", std::move(list)}});
}

}  // namespace decodebench::reports
