// RFC 4180, but with line feeds. Text that a spreadsheet would take for a formula gets an
// apostrophe in front.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace decodebench::reports {

class Csv {
 public:
  explicit Csv(std::vector<std::string> columns);

  /// A list with a value for each column. Lists and objects among them are written as JSON.
  void add_values(const nlohmann::ordered_json& values);
  /// An object, of which the columns are taken by name.
  void add_fields(const nlohmann::ordered_json& fields);

  [[nodiscard]] const std::string& contents() const { return contents_; }

 private:
  std::vector<std::string> columns_;
  std::string contents_;
};

}  // namespace decodebench::reports
