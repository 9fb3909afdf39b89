#include "reports/data/csv.hpp"

#include "core/base/text.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {
namespace {

std::string text_field(const std::string& text) {
  std::string field = printable_lines(text);
  const std::size_t first = field.find_first_not_of(" \n");
  if (first != std::string::npos &&
      std::string_view("=+-@").find(field[first]) != std::string_view::npos) {
    field.insert(0, "'");
  }
  if (field.find_first_of(",;\"\n") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char character : field) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + "\"";
}

std::string field_of(const Json& value) {
  if (value.is_string()) return text_field(value.get<std::string>());
  std::string serialised = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (serialised == "null") return "";
  return value.is_structured() ? text_field(serialised) : serialised;
}

}  // namespace

Csv::Csv(std::vector<std::string> columns) : columns_(std::move(columns)) { add_values(columns_); }

void Csv::add_values(const Json& values) {
  const char* separator = "";
  for (const Json& value : values) contents_ += std::exchange(separator, ",") + field_of(value);
  contents_ += '\n';
}

void Csv::add_fields(const Json& fields) {
  Json values = Json::array();
  for (const std::string& column : columns_) values.push_back(fields.at(column));
  add_values(values);
}

}  // namespace decodebench::reports
