#include "reports/json_writing.hpp"
#include "reports/render.hpp"

namespace decodebench::reports {
namespace {

/// A member of something that may be absent.
template <class T, class Member>
Json member_or_null(const std::optional<T>& held, Member member) {
  return held ? Json(*held.*member) : Json();
}

Json run_json(const RunRecord& run) {
  Json target;
  if (run.target) {
    target = {{"low_percent", run.target->low_percent},
              {"high_percent", run.target->high_percent},
              {"allow_coarser", run.target->allow_coarser}};
  }
  return {{"id", run.id},
          {"uuid", run.uuid},
          {"name", run.name},
          {"label", text_or_null(run.label)},
          {"state", run.state},
          {"started_at", run.started_at},
          {"finished_at", text_or_null(run.finished_at)},
          {"command", text_or_null(run.command)},
          {"campaign", text_or_null(run.campaign_path)},
          {"revision", text_or_null(run.revision)},
          {"version", run.tool_version},
          {"seed", run.seed},
          {"method_version", run.method_version},
          {"planned_comparisons", run.planned_comparisons},
          {"target", target},
          {"remarks", run.remarks}};
}

void add_speedup(Json& json, const std::optional<Speedup>& speedup) {
  using stats::Interval;
  const Speedup held = speedup.value_or(Speedup{});
  json["speedup"] = member_or_null(speedup, &Speedup::value);
  json["speedup_low"] = member_or_null(held.interval, &Interval::low);
  json["speedup_high"] = member_or_null(held.interval, &Interval::high);
  json["improvement_percent"] = member_or_null(speedup, &Speedup::improvement_percent);
  json["improvement_low_percent"] = member_or_null(held.improvement_interval, &Interval::low);
  json["improvement_high_percent"] = member_or_null(held.improvement_interval, &Interval::high);
  json["verdict"] = speedup ? Json(name_of(held.verdict)) : Json();
  json["reason"] = text_or_null(held.reason);
}

Json overall_json(const Overall& overall) {
  Json json{{"variant", overall.variant}, {"baseline", text_or_null(overall.baseline)}};
  add_speedup(json, overall.speedup);
  json["target_met"] = overall.target_met;
  json["target_reason"] = text_or_null(overall.target_reason);
  json["cases"] = overall.cases;
  json["cases_compared"] = overall.compared;
  json["failures"] = overall.failures;
  json["weighted_s"] = overall.speedup ? Json(overall.weighted_time) : Json();
  json["baseline_weighted_s"] = overall.speedup ? Json(overall.baseline_weighted_time) : Json();
  return json;
}

Json case_json(const CaseRecord& record) {
  const Machine& machine = record.machine;
  return {{"name", record.name},
          {"identity", record.identity},
          {"workload", record.workload},
          {"parameters", record.parameters},
          {"settings", record.settings},
          {"fingerprints", record.fingerprints},
          {"stopped_by", text_or_null(record.stopped_by)},
          {"remarks", record.remarks},
          {"machine",
           {{"host", machine.host},
            {"cpu", machine.cpu},
            {"cores", machine.cores},
            {"memory_bytes", machine.memory_bytes},
            {"system", machine.system}}}};
}

/// A count, written without a decimal point where it fits.
Json count_or_null(const std::optional<double>& count) {
  return count && *count < 0x1p63 ? Json(static_cast<std::int64_t>(*count)) : Json(count);
}

Json result_json(const CaseRecord& item, const ResultSummary& result) {
  const ResultRecord& record = result.record;
  return {{"case", item.name},
          {"parameters", item.parameters},
          {"variant", record.variant},
          {"device", record.device},
          {"status", name_of(record.status)},
          {"message", text_or_null(record.message)},
          {"samples", record.samples.size()},
          {"median_s", member_or_null(result.times, &Times::median)},
          {"mean_s", member_or_null(result.times, &Times::mean)},
          {"p95_s", member_or_null(result.times, &Times::p95)},
          {"min_s", member_or_null(result.times, &Times::min)},
          {"max_s", member_or_null(result.times, &Times::max)},
          {"device_median_s", member_or_null(result.times, &Times::device_median)},
          {"cold_s", result.cold_seconds},
          {"peak_bytes", record.peak_bytes},
          {"working_bytes", record.working_bytes},
          {"flop", count_or_null(item.flop)},
          {"flop_per_s", member_or_null(result.times, &Times::flop_per_s)},
          {"replicates", result.replicates},
          {"calls_per_sample", record.samples.empty() ? Json() : Json(record.samples[0].calls)},
          {"input_ring", record.input_ring},
          {"throttled_samples", result.throttled_samples},
          {"precision", text_or_null(record.precision)},
          {"error", member_or_null(record.accuracy, &Accuracy::error)},
          {"worst_element", member_or_null(record.accuracy, &Accuracy::worst_element)},
          {"tolerance", member_or_null(record.accuracy, &Accuracy::tolerance)},
          {"psnr_db", member_or_null(record.accuracy, &Accuracy::psnr_db)},
          {"used", record.used},
          {"use", record.use},
          {"options", record.options},
          {"env", record.env},
          {"plugin_hash", text_or_null(record.plugin_hash)},
          {"device_identity", record.device_identity},
          {"series", record.series},
          {"spans_s", record.spans},
          {"counters", record.counters},
          {"remarks", record.remarks},
          {"log", text_or_null(record.log)}};
}

Json comparison_json(const CaseSummary& item, const ResultSummary& result) {
  Json json{
      {"case", item.record.name}, {"baseline", item.baseline}, {"variant", result.record.variant}};
  add_speedup(json, result.speedup);
  json["replicates"] = member_or_null(result.speedup, &Speedup::replicates);
  json["coarser"] = result.coarser;
  return json;
}

}  // namespace

std::string render_json(const Summary& summary) {
  Json document{{"schema", json_schema}, {"run", run_json(summary.run)}};
  for (const char* list : {"overall", "results", "comparisons", "cases", "plugins"}) {
    document[list] = Json::array();
  }
  for (const Overall& overall : summary.overall) document["overall"] += overall_json(overall);
  for (const CaseSummary& item : summary.cases) {
    document["cases"] += case_json(item.record);
    for (const ResultSummary& result : item.results) {
      document["results"] += result_json(item.record, result);
      if (result.speedup) document["comparisons"] += comparison_json(item, result);
    }
  }
  for (const PluginRecord& plugin : summary.run.plugins) {
    document["plugins"] += Json{{"name", plugin.name},
                                {"version", plugin.version},
                                {"path", plugin.path},
                                {"hash", plugin.hash}};
  }
  return dump(document);
}

std::string render_json(std::span<const store::RunListing> runs) {
  Json list = Json::array();
  for (const store::RunListing& listing : runs) {
    Json json = run_json(listing.run);
    json["host"] = listing.host;
    json["cases"] = listing.cases;
    json["variants"] = listing.variants;
    json["failures"] = listing.failures;
    list.push_back(std::move(json));
  }
  return dump({{"schema", json_schema}, {"runs", list}});
}

}  // namespace decodebench::reports
