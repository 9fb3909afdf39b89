// Writes a comparison of two runs as JSON and as CSV.
#include <fmt/core.h>

#include "reports/data/csv.hpp"
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"
#include "reports/views/phrases.hpp"

namespace decodebench::reports {
namespace {

using analysis::Comparison;
using analysis::ResultPair;
using analysis::Unpaired;

Json pairing_json(const ResultPair& pairing) {
  Json json{{"case", pairing.case_name},
            {"parameters", pairing.parameters},
            {"variant", pairing.variant},
            {"basis", name_of(pairing.basis)}};
  add_speedup(json, pairing.speedup);
  json["threshold_percent"] = pairing.threshold_percent;
  json["drift_percent"] = pairing.speedup ? Json(pairing.drift_percent) : Json();
  for (const auto& [letter, side] : {std::pair{"a", &pairing.a}, {"b", &pairing.b}}) {
    json[fmt::format("{}_status", letter)] = name_of(side->status);
    json[fmt::format("{}_median_s", letter)] = side->median;
    json[fmt::format("{}_speedup", letter)] = side->speedup;
    json[fmt::format("{}_peak_bytes", letter)] = side->peak_bytes;
  }
  json["coarser"] = pairing.coarser;
  return json;
}

Json unpaired_json(const std::vector<Unpaired>& entries) {
  Json list = Json::array();
  for (const Unpaired& entry : entries) {
    list += Json{{"case", entry.case_name},
                 {"parameters", entry.parameters},
                 {"variant", text_or_null(entry.variant)},
                 {"note", text_or_null(entry.note)}};
  }
  return list;
}

}  // namespace

std::string json_of(const Comparison& comparison) {
  Json document{{"schema", json_schema},
                {"a", run_json(comparison.a)},
                {"b", run_json(comparison.b)},
                {"cautions", cautions(comparison)},
                {"machine_differences", comparison.machine_differences},
                {"overall", Json::array()},
                {"comparisons", Json::array()},
                {"not_judged", Json::array()},
                {"only_in_a", unpaired_json(comparison.only_in_a)},
                {"only_in_b", unpaired_json(comparison.only_in_b)},
                {"remarks", comparison.remarks}};
  for (const Comparison::Overall& overall : comparison.overall) {
    Json json{
        {"variant", overall.variant}, {"cases", overall.cases}, {"failures", overall.failures}};
    add_speedup(json, overall.speedup);
    document["overall"] += json;
  }
  for (const ResultPair& pairing : comparison.pairings) {
    document[pairing.speedup ? "comparisons" : "not_judged"] += pairing_json(pairing);
  }
  return dump(document);
}

std::string csv_of(const Comparison& comparison) {
  Csv csv({"case", "variant", "basis", "a_status", "b_status", "a_median_s", "b_median_s",
           "a_speedup", "b_speedup", "speedup", "speedup_low", "speedup_high",
           "improvement_percent", "verdict", "threshold_percent", "drift_percent", "parameters"});
  for (const ResultPair& pairing : comparison.pairings) csv.add_fields(pairing_json(pairing));
  for (const auto& [absent_column, entries] :
       {std::pair{"b_status", &comparison.only_in_a}, {"a_status", &comparison.only_in_b}}) {
    for (const Unpaired& entry : *entries) {
      Json row = pairing_json({entry.case_name, entry.parameters, entry.variant});
      for (const char* unknown : {"basis", "a_status", "b_status", "threshold_percent"})
        row[unknown] = nullptr;
      row[absent_column] = "absent";
      csv.add_fields(row);
    }
  }
  return csv.contents();
}

}  // namespace decodebench::reports
