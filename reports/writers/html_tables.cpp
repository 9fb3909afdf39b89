#include "reports/writers/html_tables.hpp"

#include <utility>

#include "core/base/text.hpp"
#include "reports/plot/bars.hpp"

namespace decodebench::reports {
namespace {

/// Writes one row's cells, with `drawing` at the table's `bars_column`. `cell` makes each element
/// from its column's index and its class attribute.
template <class MakeCell>
Markup row_cells(const Table& table, const std::vector<std::size_t>& columns, Markup drawing,
                 const MakeCell& cell) {
  Markup cells;
  for (const std::size_t i : columns) {
    if (i >= table.bars_column) cells += std::exchange(drawing, {});
    const std::string classes(
        trim((table.alignment[i] == 'r' ? "n " : "") +
             (i < table.column_classes.size() ? table.column_classes[i] : "")));
    cells += cell(i, classes.empty() ? Markup() : markup(R"( class="{}")", classes));
  }
  return cells + drawing;
}

Markup data_cell(const Cell& cell, const Markup& classes) {
  // Long text may wrap anywhere, even inside a word. Short text never wraps.
  const bool is_long = cell.text.size() > 28;
  const Markup text = cell.link.empty() ? Markup::escape(cell.text)
                                        : markup(R"(<a href="{}">{}</a>)", cell.link, cell.text);
  return markup(
      "<td{}{}>{}</td>", classes,
      cell.sort_key ? markup(R"( data-order="{:.8g}")", *cell.sort_key) : Markup(),
      is_long ? markup(R"(<span class="long"{}>{}</span>)",
                       cell.text.size() > 60 ? markup(R"( title="{}")", cell.text) : Markup(), text)
              : text);
}

/// Writes a table with an extra column of drawings. `drawings` has one per row, or is empty.
Markup table_with_drawings(const Table& table, const Markup& drawing_heading,
                           const std::vector<Markup>& drawings) {
  if (table.rows.empty()) return {};
  const std::vector<std::size_t> columns = table.visible_columns();
  const Markup headings = row_cells(
      table, columns,
      drawings.empty() ? Markup() : markup(R"(<th class="drawn">{}</th>)", drawing_heading),
      [&](std::size_t i, const Markup& classes) {
        return markup(R"(<th scope="col"{}>{}</th>)", classes, table.headings[i]);
      });
  Markup body;
  Markup foot;
  for (std::size_t n = 0; n < table.rows.size(); ++n) {
    const Markup cells = row_cells(
        table, columns,
        drawings.empty() ? Markup() : markup(R"(<td class="drawn">{}</td>)", drawings.at(n)),
        [&](std::size_t i, const Markup& classes) { return data_cell(table.rows[n][i], classes); });
    (table.has_total && n + 1 == table.rows.size() ? foot : body) += markup(
        "<tr{}>{}</tr>\n",
        table.row_classes.empty() ? Markup() : markup(R"( class="{}")", table.row_classes.at(n)),
        cells);
  }
  return markup(
      "<div class=\"table\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody>{}</table></div>\n",
      headings, body, foot.empty() ? foot : markup("<tfoot>{}</tfoot>", foot));
}

}  // namespace

Markup html_table(const Table& table) {
  std::vector<Markup> drawings;
  for (const std::vector<Table::Segment>& segments : table.bars) {
    Markup bar;
    for (const auto& [colour, percent, name] : segments)
      bar += markup(R"(<i class="{}" style="width:{:.1f}%" title="{}"></i>)", colour_class(colour),
                    percent, name);
    drawings.push_back(
        markup(R"(<div class="{}">{}</div>)", table.stack_bars ? "stack" : "pair", bar));
  }
  return table_with_drawings(table, {}, drawings);
}

Markup html_table(const SpeedupTable& speedups) {
  const plot::Axis axis = plot::bar_axis(speedups);
  const std::vector<SpeedupTable::Row> rows = speedups.plotted_rows();
  const bool show_variants = has_several_variants(rows);
  const bool has_speedups = speedups.has_speedups;
  Table table{.alignment = "llrrlrr",
              .headings = {"case", "variant", "speedup", "95% interval", "verdict",
                           shortened(speedups.baseline, 24), shortened(speedups.time_heading, 24)},
              .column_classes = {"", "", "strong", "minor", "toned verdict", "minor",
                                 has_speedups ? "minor" : ""}};
  std::vector<Markup> drawings;
  for (const SpeedupTable::Row& row : rows) {
    table.rows.push_back({row.case_name, show_variants ? row.variant : "", row.ratio(),
                          row.interval(), row.speedup_verdict(),
                          time_cell(has_speedups ? row.baseline_time : std::nullopt),
                          time_cell(row.time)});
    table.row_classes.push_back(verdict_class(row.speedup, is_failure(row.status)));
    const Markup bar = plot::draw_bar(speedups, row, axis);
    drawings.push_back(bar.empty()
                           ? markup(R"(<span title="{}">{}</span>)", row.verdict,
                                    shortened(row.verdict.substr(0, row.verdict.find(';')), 28))
                           : markup(R"(<svg role="img"><title>{}</title>{}</svg>)",
                                    row.doubt.empty() ? row.verdict : row.doubt, bar));
  }
  return table_with_drawings(
      table, markup(R"(<svg aria-hidden="true">{}</svg>)", plot::draw_tick_labels(axis)), drawings);
}

}  // namespace decodebench::reports
