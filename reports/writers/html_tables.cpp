#include "reports/writers/html_tables.hpp"

#include <utility>

#include "core/base/text.hpp"
#include "reports/plot/bars.hpp"

namespace decodebench::reports {
namespace {

/// `cell` makes the element for a column of the grid, from its classes.
template <class MakeCell>
Markup cells_of(const Grid& grid, const std::vector<std::size_t>& shown, Markup drawn,
                const MakeCell& cell) {
  Markup cells;
  for (const std::size_t i : shown) {
    if (i >= grid.bars_after) cells += std::exchange(drawn, {});
    const std::string classes(trim((grid.alignment[i] == 'r' ? "n " : "") +
                                   (i < grid.styles.size() ? grid.styles[i] : "")));
    cells += cell(i, classes.empty() ? Markup() : markup(R"( class="{}")", classes));
  }
  return cells + drawn;
}

Markup cell_of(const Cell& cell, const Markup& classes) {
  // A long word may break anywhere, and a short one nowhere.
  const bool is_long = cell.text.size() > 24;
  const Markup text = cell.link.empty() ? Markup::text(cell.text)
                                        : markup(R"(<a href="{}">{}</a>)", cell.link, cell.text);
  return markup(
      "<td{}{}>{}</td>", classes,
      cell.order ? markup(R"( data-order="{:.8g}")", *cell.order) : Markup(),
      is_long ? markup(R"(<span class="long"{}>{}</span>)",
                       cell.text.size() > 60 ? markup(R"( title="{}")", cell.text) : Markup(), text)
              : text);
}

/// `drawings` has one for each row, or none.
Markup table_with(const Grid& grid, const Markup& drawn_heading,
                  const std::vector<Markup>& drawings) {
  if (grid.rows.empty()) return {};
  const std::vector<std::size_t> shown = grid.shown_columns();
  const Markup headings =
      cells_of(grid, shown,
               drawings.empty() ? Markup() : markup(R"(<th class="drawn">{}</th>)", drawn_heading),
               [&](std::size_t i, const Markup& classes) {
                 return markup(R"(<th scope="col"{}>{}</th>)", classes, grid.headings[i]);
               });
  Markup body;
  Markup foot;
  for (std::size_t n = 0; n < grid.rows.size(); ++n) {
    const Markup cells = cells_of(
        grid, shown,
        drawings.empty() ? Markup() : markup(R"(<td class="drawn">{}</td>)", drawings.at(n)),
        [&](std::size_t i, const Markup& classes) { return cell_of(grid.rows[n][i], classes); });
    (grid.has_total && n + 1 == grid.rows.size() ? foot : body) +=
        markup("<tr{}>{}</tr>\n",
               grid.tones.empty() ? Markup() : markup(R"( class="{}")", grid.tones.at(n)), cells);
  }
  return markup(
      "<div class=\"table\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody>{}</table></div>\n",
      headings, body, foot.empty() ? foot : markup("<tfoot>{}</tfoot>", foot));
}

}  // namespace

Markup table_of(const Grid& grid) {
  std::vector<Markup> drawings;
  for (const std::vector<Grid::Segment>& segments : grid.bars) {
    Markup bar;
    for (const auto& [colour, percent, name] : segments)
      bar += markup(R"(<i class="{}" style="width:{:.1f}%" title="{}"></i>)", colour_of(colour),
                    percent, name);
    drawings.push_back(
        markup(R"(<div class="{}">{}</div>)", grid.stacks_bars ? "stack" : "pair", bar));
  }
  return table_with(grid, {}, drawings);
}

Markup table_of(const Speedups& speedups) {
  const plot::Axis axis = plot::axis_of(speedups);
  const std::vector<Speedups::Row> rows = speedups.subjects();
  const bool several = has_several_variants(rows);
  const bool compares = speedups.compares;
  Grid grid{
      .alignment = "llrrlrr",
      .headings = {"case", "variant", "speedup", "95% interval", "verdict",
                   shortened(speedups.baseline, 24), shortened(speedups.subject, 24)},
      .styles = {"", "", "strong", "minor", "toned verdict", "minor", compares ? "minor" : ""}};
  std::vector<Markup> drawings;
  for (const Speedups::Row& row : rows) {
    grid.rows.push_back({row.case_name, several ? row.variant : "", row.ratio(), row.interval(),
                         row.judged(), time_cell(compares ? row.baseline_time : std::nullopt),
                         time_cell(row.time)});
    grid.tones.push_back(tone_of(row.speedup, is_failure(row.status)));
    const Markup bar = plot::bar_of(speedups, row, axis);
    const std::string reason = row.speedup ? reason_text(*row.speedup) : "";
    drawings.push_back(bar.empty()
                           ? markup(R"(<span title="{}">{}</span>)", row.verdict,
                                    shortened(row.verdict.substr(0, row.verdict.find(';')), 28))
                           : markup(R"(<svg role="img"><title>{}</title>{}</svg>)",
                                    reason.empty() ? row.verdict : reason, bar));
  }
  return table_with(grid, markup(R"(<svg aria-hidden="true">{}</svg>)", plot::tick_labels(axis)),
                    drawings);
}

}  // namespace decodebench::reports
