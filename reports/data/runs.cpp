// Writes the list of runs as JSON and as CSV.
#include "reports/data/csv.hpp"
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {
namespace {

Json listing_json(const store::RunListing& listing) {
  Json json = run_json(listing.run);
  json["host"] = text_or_null(listing.host);
  json["cases"] = listing.cases;
  json["variants"] = listing.variants;
  json["failures"] = listing.failures;
  return json;
}

}  // namespace

std::string json_of(std::span<const store::RunListing> runs) {
  Json list = Json::array();
  for (const store::RunListing& listing : runs) list.push_back(listing_json(listing));
  return dump({{"schema", json_schema}, {"runs", list}});
}

std::string csv_of(std::span<const store::RunListing> runs) {
  Csv csv({"id", "uuid", "name", "label", "state", "started_at", "finished_at", "revision", "host",
           "imported_from", "cases", "variants", "failures"});
  for (const store::RunListing& listing : runs) csv.add_fields(listing_json(listing));
  return csv.contents();
}

}  // namespace decodebench::reports
