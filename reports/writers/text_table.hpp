// Aligned columns for a terminal. Every cell is made printable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace decodebench::reports {

class Table {
 public:
  /// One letter for each column: l or r.
  explicit Table(std::string_view alignment) : alignment_(alignment) {}

  /// May have fewer cells than there are columns.
  void row(std::vector<std::string> cells);
  /// Text that stands outside the columns, wrapped.
  void line(std::string_view text, std::size_t indent = 0);
  /// One line, as it is.
  void verbatim(std::string_view text, std::size_t indent);
  /// A plugin's. Its indented lines, such as a traceback's, are not wrapped.
  void message(std::string_view text, std::size_t indent);
  /// The last few lines of a program's output, cut short and set off by a bar.
  void quote(std::string_view log, std::size_t indent);

  [[nodiscard]] std::string render() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string text;
  };

  std::string alignment_;
  std::vector<Row> rows_;
};

}  // namespace decodebench::reports
