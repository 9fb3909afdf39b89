// Writes the rows that `query` returns.
#include <fmt/core.h>

#include <algorithm>

#include "reports/data/csv.hpp"
#include "reports/data/json.hpp"
#include "reports/render.hpp"

namespace decodebench::reports {
namespace {

struct CellToJson {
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

Json row_json(const std::vector<store::Cell>& row) {
  Json values = Json::array();
  for (const store::Cell& cell : row) values.push_back(std::visit(CellToJson{}, cell.held()));
  return values;
}

/// Renames repeated columns to "name:2" and so on. A join can give two columns the same name, but a
/// JSON object's keys must differ.
std::vector<std::string> unique_column_names(const std::vector<std::string>& columns) {
  std::vector<std::string> keys;
  for (const std::string& column : columns) {
    std::string key = column;
    for (int n = 2; std::ranges::count(keys, key) > 0; ++n) key = fmt::format("{}:{}", column, n);
    keys.push_back(key);
  }
  return keys;
}

}  // namespace

std::string render(store::UserQuery& query, Format format) {
  const std::vector<std::string> columns = query.columns();
  if (format == Format::csv) {
    Csv csv(columns);
    while (const auto row = query.next()) csv.add_values(row_json(*row));
    return csv.contents();
  }
  if (format == Format::json) {
    const std::vector<std::string> keys = unique_column_names(columns);
    Json rows = Json::array();
    while (const auto row = query.next()) {
      Json values = row_json(*row);
      Json& fields = rows.emplace_back(Json::object());
      for (std::size_t i = 0; i < keys.size(); ++i) fields[keys[i]] = std::move(values[i]);
    }
    return dump({{"schema", json_schema}, {"columns", keys}, {"rows", std::move(rows)}});
  }
  Table table{std::string(columns.size(), 'r'), columns, {}, true};
  while (const auto row = query.next()) {
    auto& cells = table.rows.emplace_back();
    cells.reserve(columns.size());
    for (const Json& value : row_json(*row)) {
      if (value.is_string()) table.alignment[cells.size()] = 'l';
      cells.emplace_back(value.is_string()         ? value.get<std::string>()
                         : value.is_number_float() ? fmt::format("{:.6g}", value.get<double>())
                         : value.is_null()         ? ""
                                                   : value.dump());
    }
  }
  // A list in braces would copy the table, which may have millions of cells.
  Document document;
  document.blocks.push_back({std::move(table)});
  return render(document, format);
}

}  // namespace decodebench::reports
