// Writes a Document as plain text for a terminal.
#include <fmt/core.h>

#include <functional>

#include "reports/writers/text_table.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

/// Lays out the variants under their cases. A lone case's name stands in the row of headings.
std::string speedups_text(const SpeedupTable& speedups) {
  using Row = SpeedupTable::Row;
  const std::vector<Row>& rows = speedups.rows;
  if (rows.empty()) return "";
  const auto heading = [&](const char* text, auto cell) {
    const auto has_text = [&](const Row& row) {
      return !Cell(std::invoke(cell, row)).text.empty();
    };
    return std::ranges::any_of(rows, has_text) ? text : "";
  };
  const bool has_one_case = rows.front().case_name == rows.back().case_name;
  const bool has_one_variant = !has_several_variants(rows);
  TextTable table("lrrlrll");
  table.add_row({has_one_case ? rows.front().case_name : "",
                 heading("time", [](const Row& row) { return time_cell(row.time); }),
                 heading("speedup", &Row::ratio), heading("95% interval", &Row::interval),
                 heading("memory", &Row::memory), "output",
                 heading("verdict", &Row::speedup_verdict)});
  const std::string* case_name = &rows.front().case_name;
  for (const Row& row : rows) {
    if (!row.machine.empty()) table.add_wrapped("== " + row.machine);
    const bool starts_case = &row == &rows.front() || row.case_name != *case_name;
    case_name = &row.case_name;
    if (starts_case && !has_one_case && !has_one_variant) table.add_wrapped(row.case_name);
    table.add_row({has_one_variant && !has_one_case ? row.case_name : "  " + row.variant,
                   time_cell(row.time).text, row.ratio().text, row.interval().text, row.memory,
                   row.output, row.speedup_verdict()});
  }
  return table.render();
}

std::string failure_text(const Failures::Entry& failure) {
  TextTable lines("");
  lines.add_wrapped(fmt::format("{} ({}):", failure.subject, name_of(failure.status)));
  lines.add_message(failure.message, 2);
  lines.add_log_tail(failure.log, 2);
  if (!failure.debug_command.empty())
    lines.add_verbatim("To repeat it: " + failure.debug_command, 2);
  return lines.render();
}

struct TextWriter {
  void operator()(const Heading& heading) const { add(wrap(heading.text)); }
  void operator()(const Paragraph& paragraph) const { add(wrap(paragraph.text)); }
  void operator()(const List& list) const { add(wrap_each(list.items)); }
  void operator()(const Code& code) const { add(printable_lines(code.text) + "\n"); }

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

  void operator()(const SpeedupTable& speedups) const { add(speedups_text(speedups)); }
  void operator()(const Failures& failures) const {
    for (const Failures::Entry& failure : failures.entries) add(failure_text(failure));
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

std::string text_for(const Document& document, Media media) {
  std::string text;
  for_each_block(document.blocks, media, TextWriter{text});
  return text;
}

}  // namespace

std::string write_text(const Document& document, const TextOptions& options) {
  const std::string whole = text_for(document, terminal | terminal_details);
  std::string text = options.details ? whole : text_for(document, terminal);
  std::string ending = document.footer.empty() ? "" : wrap(document.footer);
  // The hint may hold a command, so it is not wrapped.
  if (text != whole) ending += printable(options.details_hint) + "\n";
  TextWriter{text}.add(ending);
  return text;
}

}  // namespace decodebench::reports
