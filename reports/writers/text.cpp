// A document for the terminal.
#include <functional>

#include "reports/writers/text_table.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

void add_case(Table& table, std::span<const Speedups::Row> rows, bool imported) {
  using Row = Speedups::Row;
  const Row& first = rows.front();
  if (!first.machine.empty()) table.line("== " + first.machine);
  if (first.case_is_skipped) return table.line(first.case_name + ": skipped; " + first.message);
  const bool compares = rows.size() > 1;
  const auto heading = [&](const char* text, auto cell) {
    const auto fills = [&](const Row& row) { return !Cell(std::invoke(cell, row)).text.empty(); };
    return !imported || std::ranges::any_of(rows, fills) ? text : "";
  };
  table.row({first.case_name, "time", compares ? "speedup" : "",
             heading(compares ? "95% interval" : "", &Row::interval),
             heading("memory", &Row::memory), "output", compares ? "verdict" : ""});
  for (const Row& row : rows) {
    table.row({"  " + row.variant, time_cell(row.time).text, row.ratio().text, row.interval().text,
               row.memory, row.output, row.judged()});
    table.message(row.message, 6);
    if (is_failure(row.status)) table.quote(row.log, 6);
    if (!row.debug_command.empty()) table.verbatim(row.debug_command, 6);
    for (const std::string& note : row.notes) table.line(note, 6);
  }
}

struct TextWriter {
  void operator()(const Heading& heading) const {
    add(wrap(heading.text) + lines_of(heading.cautions));
  }
  void operator()(const Paragraph& paragraph) const { add(wrap(paragraph.text)); }
  void operator()(const List& list) const { add(lines_of(list.items)); }
  void operator()(const Code& code) const { add(printable_lines(code.text) + "\n"); }

  void operator()(const Group& group) const {
    if (group.frame == Group::Frame::answers && !group.blocks.empty() &&
        (group.blocks.front().media & terminal) != 0)
      text += "\n";
  }
  void operator()(const Answer& answer) const {
    text += wrap(answer.sentence);
    for (const std::string& line : {answer.detail, answer.target}) {
      if (!line.empty()) text += wrap(line, 2);
    }
  }

  void operator()(const Grid& grid) const {
    const std::vector<std::size_t> shown = grid.shown_columns();
    if (shown.empty()) return;
    Table table(grid.alignment);
    const auto add_row = [&](const auto& row) {
      if (row.size() < grid.headings.size()) return table.line(Cell(row.front()).text);
      std::vector<std::string> cells(row.size());
      for (const std::size_t i : shown) cells[i] = Cell(row[i]).text;
      table.row(std::move(cells));
    };
    add_row(grid.headings);
    for (const auto& row : grid.rows) add_row(row);
    add(table.render());
  }

  void operator()(const Speedups& speedups) const {
    Table table("lrrlrll");
    for (auto first = speedups.rows.begin(), end = first; first != speedups.rows.end();
         first = end) {
      while (end != speedups.rows.end() && end->case_name == first->case_name) ++end;
      table.line("");
      add_case(table, {first, end}, speedups.imported);
    }
    text += table.render();
  }

  void operator()(const auto& /*only for a page*/) const {}

  static std::string lines_of(const std::vector<std::string>& items) {
    std::string lines;
    for (const std::string& item : items) lines += wrap(item);
    return lines;
  }
  void add(const std::string& block) const {
    if (!block.empty()) text += (text.empty() ? "" : "\n") + block;
  }

  std::string& text;
};

}  // namespace

std::string write_text(const Document& document) {
  std::string text;
  for_each_block(document.blocks, terminal, TextWriter{text});
  return text;
}

}  // namespace decodebench::reports
