#include "reports/writers/text_table.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace decodebench::reports {

void TextTable::add_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), ""});
}

void TextTable::add_wrapped(std::string_view text, std::size_t indent) {
  rows_.push_back({{}, wrap(text, indent)});
}

void TextTable::add_verbatim(std::string_view text, std::size_t indent) {
  rows_.push_back({{}, std::string(indent, ' ') + printable(text) + "\n"});
}

void TextTable::add_message(std::string_view text, std::size_t indent) {
  for (const std::string& part : split(text, '\n'))
    part.starts_with(' ') ? add_verbatim(part, indent) : add_wrapped(part, indent);
}

void TextTable::add_log_tail(std::string_view log, std::size_t indent) {
  constexpr std::size_t max_lines = 5;
  constexpr std::size_t max_line_bytes = 300;
  std::vector<std::string> lines = split(log, '\n');
  std::erase(lines, "");
  for (std::size_t i = lines.size() - std::min(lines.size(), max_lines); i < lines.size(); ++i) {
    const std::string shown = printable(lines[i].substr(0, max_line_bytes));
    rows_.push_back({{}, std::string(indent, ' ') + "| " + shown + "\n"});
  }
}

std::string TextTable::render() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), display_width(row.cells[i]));
    }
  }
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - display_width(row.cells[i]), ' ');
      line += (alignment_[i] == 'r' ? padding + row.cells[i] : row.cells[i] + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += row.cells.empty() ? row.text : line + "\n";
  }
  return text;
}

}  // namespace decodebench::reports
