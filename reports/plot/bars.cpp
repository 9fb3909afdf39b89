#include "reports/plot/bars.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "reports/assets/assets.hpp"

namespace decodebench::reports::plot {
namespace {

using Row = SpeedupTable::Row;

constexpr int row_height = 24;
constexpr int line_height = 19;
constexpr int margin = 20;
constexpr int bars_width = 380;
constexpr int result_text_width = 400;
// The pixels to allow per character. This is generous for DejaVu Sans, the widest likely font.
constexpr double character_width = 7.4;

bool has_bar(const SpeedupTable& table, const Row& row) {
  return table.has_speedups ? row.speedup.has_value() : row.time.has_value();
}

int column_width(const std::vector<Row>& rows, std::string Row::* name,
                 std::size_t max_characters) {
  std::size_t widest = 0;
  for (const Row& row : rows)
    widest = std::max(widest, display_width(shortened(row.*name, max_characters)));
  return static_cast<int>(static_cast<double>(widest) * character_width) + 16;
}

/// Draws the title and the conclusions from `y` downwards, and moves `y` to their last line.
Markup draw_heading(const std::string& title, std::span<const std::string> conclusions, int& y) {
  Markup heading =
      markup(R"(<text x="{}" y="{}" class="title">{}</text>)", margin, y, shortened(title, 76));
  y += 6;
  constexpr std::size_t max_conclusions = 12;
  for (std::size_t i = 0; i < std::min(conclusions.size(), max_conclusions); ++i) {
    for (const std::string& line : split(wrap(shortened(conclusions[i], 280)), '\n')) {
      heading += markup(R"(<text x="{}" y="{}" class="answer">{}</text>)", margin, y += line_height,
                        shortened(trim(line), 100));
    }
  }
  return heading;
}

Markup draw_result_text(const SpeedupTable& table, const Row& row, int x, int y) {
  if (!has_bar(table, row))
    return markup(R"(<text x="{}" y="{}" class="toned">{}</text>)", x - bars_width - 8, y,
                  shortened(row.verdict, 100));
  if (!row.speedup)
    return markup(R"(<text x="{}" y="{}">{}</text>)", x, y, time_cell(row.time).text);
  return markup(
      R"(<text x="{}" y="{}"><tspan class="strong">{}</tspan> <tspan class="faint">{}</tspan> <tspan class="toned">{}</tspan></text>)",
      x, y, ratio_text(row.speedup->value), interval_text(*row.speedup), row.verdict);
}

}  // namespace

Axis bar_axis(const SpeedupTable& table) {
  std::vector<double> values;
  for (const Row& row : table.plotted_rows()) {
    if (!table.has_speedups && row.time) values.push_back(row.time->count());
    if (!row.speedup) continue;
    const double value = row.speedup->value;
    // The axis covers only part of a very wide interval, which would squeeze all the bars.
    const stats::Interval interval = row.speedup->interval.value_or(stats::Interval{value, value});
    values.insert(values.end(), {std::max(interval.low, value / 1.5),
                                 std::min(interval.high, value * 1.5), 0.97, 1.03});
  }
  return {table.has_speedups ? Quantity::speedup : Quantity::linear_time, values};
}

Markup draw_bar(const SpeedupTable& table, const Row& row, const Axis& axis) {
  if (!has_bar(table, row)) return {};
  const auto percent_of = [&](double value) { return 100 * axis.scale.position(value); };
  const auto vertical_line = [](const char* kind, double x, int from, int to) {
    return markup(R"(<line class="{0}" x1="{1:.1f}%" x2="{1:.1f}%" y1="{2}%" y2="{3}%"/>)", kind, x,
                  from, to);
  };
  Markup marks;
  for (const Axis::Tick& tick : axis.ticks)
    marks += vertical_line("grid", 100 * tick.position, 0, 100);
  const double start = percent_of(row.speedup ? 1 : 0);
  const double end = percent_of(row.speedup ? row.speedup->value : row.time->count());
  marks += markup(R"(<rect class="bar" x="{:.1f}%" width="{:.1f}%" y="20%" height="60%" rx="2"/>)",
                  std::min(start, end), std::max(std::abs(end - start), 0.4));
  if (!row.speedup) return marks;
  marks += vertical_line("unity", start, 0, 100);
  if (const std::optional<stats::Interval>& interval = row.speedup->interval) {
    marks += markup(R"(<line class="whisker" x1="{:.1f}%" x2="{:.1f}%" y1="50%" y2="50%"/>)",
                    percent_of(interval->low), percent_of(interval->high));
    for (const double x : {percent_of(interval->low), percent_of(interval->high)}) {
      if (x > 0 && x < 100) marks += vertical_line("whisker", x, 32, 68);
    }
  }
  return marks;
}

Markup draw_tick_labels(const Axis& axis) {
  Markup labels;
  for (const Axis::Tick& tick : axis.ticks) {
    labels += markup(R"(<text class="tick" x="{:.1f}%" y="70%" text-anchor="middle">{}</text>)",
                     100 * tick.position, tick.label);
  }
  return labels;
}

std::string speedups_svg(const std::string& title, std::span<const std::string> conclusions,
                         const SpeedupTable& table) {
  const std::vector<Row> rows = table.plotted_rows();
  constexpr std::size_t max_case_characters = 60;
  constexpr std::size_t max_variant_characters = 28;
  const bool show_variants = has_several_variants(rows);
  const int variant_x = margin + column_width(rows, &Row::case_name, max_case_characters);
  const int bars_x =
      variant_x + (show_variants ? column_width(rows, &Row::variant, max_variant_characters) : 0);
  const int width = bars_x + bars_width + result_text_width + margin;
  const Axis axis = bar_axis(table);
  const auto in_bar_column = [&](int top, const Markup& marks) {
    return markup(R"(<svg x="{}" y="{}" width="{}" height="{}" overflow="visible">{}</svg>)",
                  bars_x, top, bars_width, row_height, marks);
  };

  int y = margin + 14;
  Markup body = draw_heading(title, conclusions, y);
  y += 12;
  body += in_bar_column(y, draw_tick_labels(axis));
  const std::string* previous = nullptr;
  int cases = 0;
  for (const Row& row : rows) {
    y += row_height;
    const int text_y = y + 16;
    const bool starts_case = previous == nullptr || *previous != row.case_name;
    previous = &row.case_name;
    cases += starts_case ? 1 : 0;
    Markup line;
    if (cases % 2 == 1)
      line += markup(R"(<rect class="band" x="{}" y="{}" width="{}" height="{}"/>)", margin - 8, y,
                     width - 2 * margin + 16, row_height);
    if (starts_case)
      line += markup(R"(<text x="{}" y="{}">{}</text>)", margin, text_y,
                     shortened(row.case_name, max_case_characters));
    if (show_variants)
      line += markup(R"(<text x="{}" y="{}" class="faint">{}</text>)", variant_x, text_y,
                     shortened(row.variant, max_variant_characters));
    body +=
        markup("<g class=\"{}\">{}{}{}</g>\n", verdict_class(row.speedup, is_failure(row.status)),
               line, in_bar_column(y, draw_bar(table, row, axis)),
               draw_result_text(table, row, bars_x + bars_width + 12, text_y));
  }
  y += row_height;
  const bool has_intervals = std::ranges::any_of(
      rows, [](const Row& row) { return row.speedup && row.speedup->interval; });
  const std::string caption = !table.has_speedups
                                  ? "median time of one call"
                                  : "speedup over " + shortened(table.baseline, 40) +
                                        (has_intervals ? ", with its 95% interval" : "");
  body += in_bar_column(
      y + 2,
      markup(R"(<text class="tick" x="50%" y="70%" text-anchor="middle">{}</text>)", caption));
  return markup(
             R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" class="picture" role="img">)"
             "<title>{2}</title><style>{3}</style>\n<rect width=\"100%\" height=\"100%\" "
             "fill=\"white\"/>{4}</svg>\n",
             width, y + row_height + margin, title, Markup::trusted(std::string(assets::plot_css)),
             body)
      .source();
}

}  // namespace decodebench::reports::plot
