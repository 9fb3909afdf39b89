// Writes a summary in the layout of rocm-ninodes' results, for the scripts that read that layout.
#include "core/analysis/pooled_means.hpp"
#include "core/base/timestamps.hpp"
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {
namespace {

using namespace analysis;

void add_times(Json& json, const std::optional<Times>& times,
               const std::optional<Seconds>& deviation) {
  json["average_time"] = member_or_null(times, &Times::mean);
  json["median_time"] = member_or_null(times, &Times::median);
  json["min_time"] = member_or_null(times, &Times::min);
  json["max_time"] = member_or_null(times, &Times::max);
  json["std_dev"] = deviation;
}

Json side_json(const Summary& summary, const std::string& variant, const PooledMeans::Side& side) {
  Json cases = Json::array();
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(variant);
    if (result == nullptr || !result->times) continue;
    Json parameters{{"name", item.record.name}};
    parameters.update(Json(item.record.parameters));
    Json json{{"name", item.record.name},
              {"parameters", parameters},
              {"iterations", result->record.samples.size()},
              {"execution_times", Json::array()}};
    for (const Sample& sample : result->record.samples)
      json["execution_times"] += sample.timing.wall;
    add_times(json, result->times, result->deviation);
    cases += json;
  }
  Json overall{{"total_executions", side.samples}};
  add_times(overall, side.times, side.deviation);
  return {{"node_name", variant}, {"test_cases", cases}, {"overall_stats", overall}};
}

}  // namespace

std::string ninodes_json_of(const Summary& summary) {
  const std::string baseline = summary.totals.empty() ? "" : summary.totals.front().variant;
  const Overall challenger = summary.overall.empty() ? Overall{} : summary.overall.front();
  const PooledMeans means = pooled_means(summary, baseline, challenger.variant);
  Json improvements = Json::array();
  for (const PooledMeans::Pair& pair : means.pairs) {
    improvements += Json{{"test_case", pair.name},
                         {"original_time", pair.before},
                         {"v2_time", pair.after},
                         {"improvement_percent", pair.improvement_percent}};
  }
  return dump({{"timestamp", unix_time(summary.run.started_at)},
               {"phase", summary.run.name},
               {"original_results", side_json(summary, baseline, means.before)},
               {"v2_results", side_json(summary, challenger.variant, means.after)},
               {"improvements", improvements},
               {"overall_improvement_percent", means.improvement_percent},
               {"summary",
                {{"original_average", member_or_null(means.before.times, &Times::mean)},
                 {"v2_average", member_or_null(means.after.times, &Times::mean)},
                 {"improvement_percent", means.improvement_percent},
                 {"target_achieved", challenger.target_met.value_or(false)}}}});
}

}  // namespace decodebench::reports
