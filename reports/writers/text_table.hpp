// Lays out aligned columns for a terminal. Control characters in the text are escaped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace decodebench::reports {

class TextTable {
 public:
  /// `alignment` has one letter per column: l (left) or r (right).
  explicit TextTable(std::string_view alignment) : alignment_(alignment) {}

  /// A row may have fewer cells than there are columns.
  void add_row(std::vector<std::string> cells);
  /// Adds text that ignores the columns, wrapped to the terminal's width.
  void add_wrapped(std::string_view text, std::size_t indent = 0);
  /// Adds one line without wrapping it.
  void add_verbatim(std::string_view text, std::size_t indent);
  /// Adds a plugin's message. Its indented lines, such as a traceback's, are not wrapped.
  void add_message(std::string_view text, std::size_t indent);
  /// Adds the last few lines of a program's output, each truncated and prefixed with "|".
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
