// Writes a Document as plain text for a terminal.
#include <functional>

#include "reports/writers/text_table.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

void add_case(TextTable& text_table, std::span<const SpeedupTable::Row> rows, bool imported) {
  using Row = SpeedupTable::Row;
  const Row& first = rows.front();
  if (!first.machine.empty()) text_table.add_wrapped("== " + first.machine);
  if (first.case_is_skipped)
    return text_table.add_wrapped(first.case_name + ": skipped; " + first.message);
  const bool has_speedups = rows.size() > 1;
  const auto heading = [&](const char* text, auto cell) {
    const auto has_text = [&](const Row& row) {
      return !Cell(std::invoke(cell, row)).text.empty();
    };
    return !imported || std::ranges::any_of(rows, has_text) ? text : "";
  };
  text_table.add_row({first.case_name, "time", has_speedups ? "speedup" : "",
                      heading(has_speedups ? "95% interval" : "", &Row::interval),
                      heading("memory", &Row::memory), "output", has_speedups ? "verdict" : ""});
  for (const Row& row : rows) {
    text_table.add_row({"  " + row.variant, time_cell(row.time).text, row.ratio().text,
                        row.interval().text, row.memory, row.output, row.speedup_verdict()});
    text_table.add_message(row.message, 6);
    if (is_failure(row.status)) text_table.add_log_tail(row.log, 6);
    if (!row.debug_command.empty()) text_table.add_verbatim(row.debug_command, 6);
    for (const std::string& note : row.notes) text_table.add_wrapped(note, 6);
  }
}

struct TextWriter {
  void operator()(const Heading& heading) const {
    add(wrap(heading.text) + wrap_each(heading.cautions));
  }
  void operator()(const Paragraph& paragraph) const { add(wrap(paragraph.text)); }
  void operator()(const List& list) const { add(wrap_each(list.items)); }
  void operator()(const Code& code) const { add(printable_lines(code.text) + "\n"); }

  void operator()(const Group& group) const {
    if (group.frame == Group::Frame::conclusions && !group.blocks.empty() &&
        (group.blocks.front().media & terminal) != 0)
      text += "\n";
  }
  void operator()(const Conclusion& conclusion) const {
    text += wrap(conclusion.sentence);
    for (const std::string& line : {conclusion.detail, conclusion.target}) {
      if (!line.empty()) text += wrap(line, 2);
    }
  }

  void operator()(const Table& table) const {
    const std::vector<std::size_t> columns = table.visible_columns();
    if (columns.empty()) return;
    TextTable text_table(table.alignment);
    const auto add_row = [&](const auto& row) {
      if (row.size() < table.headings.size()) return text_table.add_wrapped(Cell(row.front()).text);
      std::vector<std::string> cells(row.size());
      for (const std::size_t i : columns) cells[i] = Cell(row[i]).text;
      text_table.add_row(std::move(cells));
    };
    add_row(table.headings);
    for (const auto& row : table.rows) add_row(row);
    add(text_table.render());
  }

  void operator()(const SpeedupTable& speedups) const {
    TextTable text_table("lrrlrll");
    for (auto first = speedups.rows.begin(), end = first; first != speedups.rows.end();
         first = end) {
      while (end != speedups.rows.end() && end->case_name == first->case_name) ++end;
      text_table.add_wrapped("");
      add_case(text_table, {first, end}, speedups.imported);
    }
    text += text_table.render();
  }

  void operator()(const auto& /*HTML-only block*/) const {}

  static std::string wrap_each(const std::vector<std::string>& items) {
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
