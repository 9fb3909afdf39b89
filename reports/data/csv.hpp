// Writes CSV as in RFC 4180, except that lines end in a line feed alone. Text that a spreadsheet
// would take for a formula gets an apostrophe in front.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace decodebench::reports {

class Csv {
 public:
  explicit Csv(std::vector<std::string> columns);

  /// Adds a row from a JSON array with one value per column. Nested values are written as JSON.
  void add_values(const nlohmann::ordered_json& values);
  /// Adds a row from a JSON object, looking up each column by name.
  void add_fields(const nlohmann::ordered_json& fields);

  [[nodiscard]] const std::string& contents() const { return contents_; }

 private:
  std::vector<std::string> columns_;
  std::string contents_;
};

}  // namespace decodebench::reports
