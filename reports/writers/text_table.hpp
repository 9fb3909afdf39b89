// Aligned columns for a terminal. Every cell is made printable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace decodebench::reports {

class TextTable {
 public:
  /// One letter for each column: l or r.
  explicit TextTable(std::string_view alignment) : alignment_(alignment) {}

  /// May have fewer cells than there are columns.
  void add_row(std::vector<std::string> cells);
  /// Text that stands outside the columns, wrapped.
  void add_wrapped(std::string_view text, std::size_t indent = 0);
  /// One line, as it is.
  void add_verbatim(std::string_view text, std::size_t indent);
  /// A plugin's. Its indented lines, such as a traceback's, are not wrapped.
  void add_message(std::string_view text, std::size_t indent);
  /// The last few lines of a program's output, cut short and set off by a bar.
  void add_log_tail(std::string_view log, std::size_t indent);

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
