#include "reports/data/json.hpp"

#include <cmath>

#include "core/analysis/profiles.hpp"
#include "reports/data/reason.hpp"

namespace decodebench::reports {

Json run_json(const RunRecord& run) {
  Json target;
  if (run.target) {
    target = {{"low_percent", run.target->low_percent},
              {"high_percent", run.target->high_percent},
              {"allow_coarser", run.target->allow_coarser}};
  }
  Json shards;
  if (run.measured().sharding)
    shards = {{"count", run.measured().sharding->count},
              {"missing", run.measured().sharding->missing()}};
  return {{"id", run.id},
          {"uuid", run.uuid},
          {"name", run.name},
          {"label", text_or_null(run.label)},
          {"state", name_of(run.state)},
          {"started_at", run.started_at},
          {"finished_at", text_or_null(run.finished_at)},
          {"command", text_or_null(run.command)},
          {"campaign", text_or_null(run.measured().campaign_path)},
          {"revision", text_or_null(run.revision)},
          {"subject", member_or_null(run.commit, &Commit::subject)},
          {"version", run.tool_version},
          {"imported_from", run.is_measured() ? Json() : Json(run.as_import()->format)},
          {"seed", run.is_measured() ? Json(run.measured().seed) : Json()},
          {"method_version", run.method_version},
          {"planned_comparisons", run.planned_comparisons},
          {"target", target},
          {"shards", shards},
          {"remarks", run.remarks}};
}

Json machine_json(const Machine& machine) {
  const auto positive_or_null = [](std::int64_t count) { return count > 0 ? Json(count) : Json(); };
  return {{"host", text_or_null(machine.host)},
          {"cpu", text_or_null(machine.cpu)},
          {"cores", positive_or_null(machine.cores)},
          {"memory_bytes", positive_or_null(machine.memory_bytes)},
          {"system", text_or_null(machine.system)}};
}

void add_speedup(Json& json, const std::optional<Speedup>& speedup) {
  using stats::Interval;
  const auto interval = speedup ? speedup->interval : std::nullopt;
  const auto improvement = speedup ? speedup->improvement_interval() : std::nullopt;
  json["speedup"] = member_or_null(speedup, &Speedup::value);
  json["speedup_low"] = member_or_null(interval, &Interval::low);
  json["speedup_high"] = member_or_null(interval, &Interval::high);
  json["improvement_percent"] = speedup ? Json(speedup->improvement_percent()) : Json();
  json["improvement_low_percent"] = member_or_null(improvement, &Interval::low);
  json["improvement_high_percent"] = member_or_null(improvement, &Interval::high);
  json["verdict"] = speedup ? Json(name_of(speedup->verdict)) : Json();
  const auto median = speedup ? speedup->estimate.overruled_median : std::nullopt;
  json["overruled_median_speedup"] = median ? Json(std::exp(*median)) : Json();
  json["reason"] = text_or_null(speedup ? inconclusive_reason(*speedup) : "");
}

void add_profile(Json& json, const analysis::CaseSummary& item,
                 const analysis::ResultSummary& result) {
  const Numbers& before = item.result_of(item.baseline)->record.profile;
  if (before.empty() || result.record.profile.empty()) return;
  for (const analysis::FunctionTimes& times :
       analysis::changed_functions(before, result.record.profile))
    json["profile"] += Json{
        {"function", times.function}, {"baseline_s", times.before}, {"variant_s", times.after}};
}

}  // namespace decodebench::reports
