// Writes a run's summary as JSON and as CSV.
#include <algorithm>

#include "reports/data/csv.hpp"
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {
namespace {

using namespace analysis;

Json overall_json(const Overall& overall) {
  Json json{{"variant", overall.variant}, {"baseline", text_or_null(overall.baseline)}};
  add_speedup(json, overall.speedup);
  if (overall.conflicting_total)
    json["reason"] = "the mean of the speedups and the summed times disagree";
  json["target_met"] = overall.target_met;
  json["target_reason"] = text_or_null(overall.target_reason);
  json["cases"] = overall.cases;
  json["cases_compared"] = overall.compared;
  json["cases_right"] = overall.right;
  json["cases_faster"] = overall.faster;
  json["share_faster"] = overall.share_faster();
  json["failures"] = overall.failures;
  json["weighted_s"] = overall.speedup ? Json(overall.weighted_time) : Json();
  json["baseline_weighted_s"] = overall.speedup ? Json(overall.baseline_weighted_time) : Json();
  return json;
}

Json case_json(const CaseRecord& record) {
  return {{"name", record.name},
          {"identity", record.identity},
          {"workload", record.workload},
          {"parameters", record.parameters},
          {"settings", record.settings},
          {"fingerprints", record.fingerprints},
          {"stopped_by", text_or_null(name_of(record.stopped_by))},
          {"remarks", record.remarks},
          {"machine", machine_json(record.machine)}};
}

/// Writes a count without a decimal point if it fits in 64 bits.
Json count_or_null(const std::optional<double>& count) {
  return count && *count < 0x1p63 ? Json(static_cast<std::int64_t>(*count)) : Json(count);
}

std::string input_kind_of(const ResultRecord& result) {
  const std::string& kind = result.mismatch.input_kind;
  return kind.empty() && result.status == Status::wrong ? "ordinary" : kind;
}

Json result_json(const CaseRecord& item, const ResultSummary& result) {
  const ResultRecord& record = result.record;
  Json metrics = Json::object();
  for (const auto& [name, median] : result.metrics)
    metrics[name] = {{"median", median.value},
                     {"mean", result.metric_means.at(name)},
                     {"unit", text_or_null(median.unit)}};
  Json layers = Json::array();
  for (const auto& [name, seconds] : record.layers)
    layers += Json{{"name", name}, {"wall_s", seconds}};
  return {
      {"case", item.name},
      {"parameters", item.parameters},
      {"variant", record.variant},
      {"device", text_or_null(record.device)},
      {"status", name_of(record.status)},
      {"message", text_or_null(record.message)},
      {"hard_inputs", record.hard_inputs},
      {"input_kind", text_or_null(input_kind_of(record))},
      {"wrong_output", text_or_null(record.mismatch.output)},
      {"first_wrong_index", record.mismatch.output.empty() ? Json() : Json(record.mismatch.index)},
      {"samples", record.samples.size()},
      {"median_s", member_or_null(result.times, &Times::median)},
      {"mean_s", member_or_null(result.times, &Times::mean)},
      {"p95_s", member_or_null(result.quantiles, &Quantiles::p95)},
      {"min_s", member_or_null(result.times, &Times::min)},
      {"max_s", member_or_null(result.times, &Times::max)},
      {"device_median_s", result.device_median},
      {"cold_s", result.cold_seconds},
      {"peak_bytes", record.peak_bytes},
      {"working_bytes", record.working_bytes},
      {"flop", count_or_null(item.flop)},
      {"flop_per_s", result.flop_per_s},
      {"bytes", count_or_null(item.bytes)},
      {"bytes_per_s", result.bytes_per_s},
      {"peak_bytes_per_s", record.peak_bytes_per_s},
      {"share_of_peak", result.share_of_peak},
      {"per_second", result.per_second},
      {"case_weight", item.weight},
      {"weighted_s", result.times ? Json(item.weight * result.times->median) : Json()},
      {"replicates", result.replicates},
      {"calls_per_sample", record.samples.empty() ? Json() : Json(record.samples[0].calls)},
      {"input_ring", record.input_ring},
      {"throttled_samples", result.throttled_samples},
      {"sliced_samples", result.sliced_samples},
      {"sample_metrics", metrics},
      {"precision", text_or_null(record.precision)},
      {"error", member_or_null(record.accuracy, &Accuracy::error)},
      {"worst_element", member_or_null(record.accuracy, &Accuracy::worst_element)},
      {"tolerance", member_or_null(record.accuracy, &Accuracy::tolerance)},
      {"psnr_db", member_or_null(record.accuracy, &Accuracy::psnr_db)},
      {"used", record.used},
      {"use", record.use},
      {"options", record.options},
      {"env", record.env},
      {"inherited_env", record.inherited_env},
      {"threads", record.threads},
      {"debug_command", text_or_null(record.debug_command)},
      {"plugin_hash", text_or_null(record.plugin_hash)},
      {"device_identity", record.device_identity},
      {"series", text_or_null(record.series)},
      {"spans_s", record.spans},
      {"layers", layers},
      {"counters", record.all_counters()},
      {"remarks", record.remarks},
      {"log", text_or_null(record.log)}};
}

Json comparison_json(const CaseSummary& item, const ResultSummary& result) {
  Json json{
      {"case", item.record.name}, {"baseline", item.baseline}, {"variant", result.record.variant}};
  add_speedup(json, result.speedup);
  json["replicates"] = result.speedup->estimate.replicates;
  json["coarser"] = result.coarser;
  json["second_baseline"] = nullptr;
  if (result.second_speedup) {
    json["second_baseline"] = {{"baseline", item.second_baseline}};
    add_speedup(json["second_baseline"], result.second_speedup);
  }
  add_profile(json, item, result);
  json["metrics"] = Json::object();
  for (const auto& [name, ratio] : result.metric_ratios) {
    json["metrics"][name] = {{"ratio", ratio.value},
                             {"ratio_low", member_or_null(ratio.interval, &stats::Interval::low)},
                             {"ratio_high", member_or_null(ratio.interval, &stats::Interval::high)},
                             {"verdict", metric_verdict(ratio)}};
  }
  return json;
}

Json total_json(const Total& total) {
  return {{"variant", total.variant},
          {"cases", total.cases},
          {"cases_timed", total.timed},
          {"weighted_s", total.timed > 0 ? Json(total.weighted_time) : Json()},
          {"flop_per_s", total.flop_per_s}};
}

Json tuning_json(const Tuning& tuning, const Total& total) {
  Json json{{"variant", tuning.variant},      {"trials", total.trials},
            {"terminated", total.terminated}, {"weighted_s", total.weighted_time},
            {"length_s", tuning.length},      {"curve", Json::array()},
            {"profile", Json::array()}};
  for (const Tuning::Step& step : tuning.curve) {
    json["curve"] += Json{{"trials", step.trials}, {"weighted_s", step.weighted_time}};
  }
  for (const Tuning::Cost& cost : tuning.profile)
    json["profile"] += Json{{"name", cost.name}, {"wall_s", cost.time}};
  return json;
}

Json group_json(const MachineGroup& group, const Summary& summary) {
  Json json{{"kind", group.kind},
            {"hosts", group.hosts},
            {"cases", Json::array()},
            {"overall", Json::array()}};
  for (const CaseSummary& item : std::span(summary.cases).subspan(group.first, group.count))
    json["cases"] += item.record.name;
  for (const Overall& overall : group.overall) json["overall"] += overall_json(overall);
  return json;
}

}  // namespace

std::string json_of(const Summary& summary) {
  Json document{{"schema", json_schema}, {"run", run_json(summary.run)}};
  for (const char* list :
       {"overall", "results", "comparisons", "totals", "tunings", "cases", "machines", "plugins"}) {
    document[list] = Json::array();
  }
  document["device_cautions"] = summary.device_cautions;
  for (const Overall& overall : summary.overall) document["overall"] += overall_json(overall);
  for (const MachineGroup& group : summary.machines)
    document["machines"] += group_json(group, summary);
  for (const CaseSummary& item : summary.cases) {
    document["cases"] += case_json(item.record);
    for (const ResultSummary& result : item.results) {
      document["results"] += result_json(item.record, result);
      if (result.speedup) document["comparisons"] += comparison_json(item, result);
    }
  }
  for (const Total& total : summary.totals) document["totals"] += total_json(total);
  for (const Tuning& tuning : summary.run.tunings()) {
    const auto total = std::ranges::find(summary.totals, tuning.variant, &Total::variant);
    if (total != summary.totals.end()) document["tunings"] += tuning_json(tuning, *total);
  }
  for (const PluginRecord& plugin : summary.run.measured().plugins) {
    document["plugins"] += Json{{"name", plugin.name},
                                {"version", plugin.version},
                                {"path", plugin.path},
                                {"hash", plugin.hash}};
  }
  return dump(document);
}

std::string csv_of(const Summary& summary) {
  Csv csv({"run",        "case",        "variant",       "baseline",
           "device",     "status",      "samples",       "median_s",
           "mean_s",     "p95_s",       "min_s",         "max_s",
           "speedup",    "speedup_low", "speedup_high",  "improvement_percent",
           "verdict",    "peak_bytes",  "working_bytes", "flop",
           "flop_per_s", "case_weight", "weighted_s",    "precision",
           "error",      "psnr_db",     "parameters",    "options",
           "message",    "per_second",  "bytes_per_s",   "share_of_peak"});
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      Json row = result_json(item.record, result);
      row["run"] = summary.run.id;
      row["baseline"] = item.baseline;
      add_speedup(row, result.speedup);
      csv.add_fields(row);
    }
  }
  return csv.contents();
}

}  // namespace decodebench::reports
