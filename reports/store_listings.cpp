// What `runs` and `query` print.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/timestamps.hpp"
#include "reports/csv.hpp"
#include "reports/document.hpp"
#include "reports/json_writing.hpp"
#include "reports/phrases.hpp"
#include "reports/render.hpp"

namespace decodebench::reports {
namespace {

std::string table_of(const Grid& grid, Format format) {
  Document document(format);
  document.table(grid);
  return document.contents();
}

Json listing_json(const store::RunListing& listing) {
  Json json = run_json(listing.run);
  json["host"] = text_or_null(listing.host);
  json["cases"] = listing.cases;
  json["variants"] = listing.variants;
  json["failures"] = listing.failures;
  return json;
}

struct CellJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const store::Blob& blob) const {
    std::string digits;
    for (const char byte : blob.bytes)
      digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return digits;
  }
  template <class T>
  Json operator()(const T& value) const {
    return value;
  }
};

Json values_of(const std::vector<store::Cell>& row) {
  Json values = Json::array();
  for (const store::Cell& cell : row) values.push_back(std::visit(CellJson{}, cell.held()));
  return values;
}

/// A join can give two columns one name, and an object cannot.
std::vector<std::string> made_distinct(const std::vector<std::string>& columns) {
  std::vector<std::string> keys;
  for (const std::string& column : columns) {
    std::string key = column;
    for (int n = 2; std::ranges::count(keys, key) > 0; ++n) key = fmt::format("{}:{}", column, n);
    keys.push_back(key);
  }
  return keys;
}

}  // namespace

std::string render(std::span<const store::RunListing> runs, Format format) {
  if (format == Format::json) {
    Json list = Json::array();
    for (const store::RunListing& listing : runs) list.push_back(listing_json(listing));
    return dump({{"schema", json_schema}, {"runs", list}});
  }
  if (format == Format::csv) {
    Csv csv({"id", "uuid", "name", "label", "state", "started_at", "finished_at", "revision",
             "host", "imported_from", "cases", "variants", "failures"});
    for (const store::RunListing& listing : runs) csv.add_fields(listing_json(listing));
    return csv.contents();
  }
  if (runs.empty()) return "No runs.\n";
  Grid grid{"rlllrrrlll",
            {"run", "started (UTC)", "campaign", "label", "cases", "variants", "failed", "state",
             "machine", "revision"}};
  for (const store::RunListing& listing : runs) {
    const RunRecord& run = listing.run;
    grid.rows.push_back(
        {std::to_string(run.id), readable_time(run.started_at), run.name, run.label,
         std::to_string(listing.cases), std::to_string(listing.variants),
         std::to_string(listing.failures),
         run.measured_here() || !run.is_complete() ? name_of(run.state) : "imported", listing.host,
         revision_text(run.revision)});
  }
  return table_of(grid, format);
}

std::string render(store::UserQuery& query, Format format) {
  const std::vector<std::string> columns = query.columns();
  if (format == Format::csv) {
    Csv csv(columns);
    while (const auto row = query.next()) csv.add_values(values_of(*row));
    return csv.contents();
  }
  if (format == Format::json) {
    const std::vector<std::string> keys = made_distinct(columns);
    Json rows = Json::array();
    while (const auto row = query.next()) {
      Json values = values_of(*row);
      Json& fields = rows.emplace_back(Json::object());
      for (std::size_t i = 0; i < keys.size(); ++i) fields[keys[i]] = std::move(values[i]);
    }
    return dump({{"schema", json_schema}, {"columns", keys}, {"rows", std::move(rows)}});
  }
  Grid grid{std::string(columns.size(), 'r'), columns, {}, true};
  while (const auto row = query.next()) {
    auto& cells = grid.rows.emplace_back();
    for (const Json& value : values_of(*row)) {
      if (value.is_string()) grid.alignment[cells.size()] = 'l';
      cells.emplace_back(value.is_string()         ? value.get<std::string>()
                         : value.is_number_float() ? fmt::format("{:.6g}", value.get<double>())
                         : value.is_null()         ? ""
                                                   : value.dump());
    }
  }
  return table_of(grid, format);
}

}  // namespace decodebench::reports
