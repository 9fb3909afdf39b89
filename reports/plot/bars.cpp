#include "reports/plot/bars.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "reports/assets/assets.hpp"

namespace decodebench::reports::plot {
namespace {

using Row = Speedups::Row;

constexpr int row_height = 24;
constexpr int line_height = 19;
constexpr int margin = 20;
constexpr int bars_width = 380;
constexpr int figures_width = 400;
constexpr double letter_width = 7.4;  // generous for DejaVu Sans, the widest likely font

int width_of(const std::vector<Row>& rows, std::string Row::* name, std::size_t most) {
  std::size_t widest = 0;
  for (const Row& row : rows) widest = std::max(widest, display_width(shortened(row.*name, most)));
  return static_cast<int>(static_cast<double>(widest) * letter_width) + 16;
}

/// The title and the answers, from `y` down.
Markup heading_of(const std::string& title, std::span<const std::string> answers, int& y) {
  Markup heading =
      markup(R"(<text x="{}" y="{}" class="title">{}</text>)", margin, y, shortened(title, 76));
  y += 6;
  constexpr std::size_t most_answers = 12;
  for (std::size_t i = 0; i < std::min(answers.size(), most_answers); ++i) {
    for (const std::string& line : split(wrap(shortened(answers[i], 280)), '\n')) {
      heading += markup(R"(<text x="{}" y="{}" class="answer">{}</text>)", margin, y += line_height,
                        shortened(trim(line), 100));
    }
  }
  return heading;
}

Markup figures_of(const Speedups& plot, const Row& row, int x, int y) {
  const bool has_bar = !plot.compares ? row.time.has_value() : row.speedup.has_value();
  if (!has_bar)
    return markup(R"(<text x="{}" y="{}" class="toned">{}</text>)", x - bars_width - 8, y,
                  shortened(row.verdict, 100));
  if (!row.speedup)
    return markup(R"(<text x="{}" y="{}">{}</text>)", x, y, time_cell(row.time).text);
  return markup(
      R"(<text x="{}" y="{}"><tspan class="strong">{}</tspan> <tspan class="faint">{}</tspan> <tspan class="toned">{}</tspan></text>)",
      x, y, ratio_text(row.speedup->value), interval_text(*row.speedup), row.verdict);
}

}  // namespace

Axis axis_of(const Speedups& plot) {
  std::vector<double> values;
  for (const Row& row : plot.subjects()) {
    if (!plot.compares && row.time) values.push_back(row.time->count());
    if (!row.speedup) continue;
    const double value = row.speedup->value;
    // One wild interval must not squeeze all the bars.
    const stats::Interval reach = row.speedup->interval.value_or(stats::Interval{value, value});
    values.insert(values.end(), {std::max(reach.low, value / 1.5),
                                 std::min(reach.high, value * 1.5), 0.97, 1.03});
  }
  return {!plot.compares ? Quantity::length : Quantity::speedup, values};
}

Markup bar_of(const Speedups& plot, const Row& row, const Axis& axis) {
  if (!plot.compares ? !row.time : !row.speedup) return {};
  const auto at = [&](double value) { return 100 * axis.scale.place(value); };
  const auto rule = [](const char* kind, double x, int from, int to) {
    return markup(R"(<line class="{0}" x1="{1:.1f}%" x2="{1:.1f}%" y1="{2}%" y2="{3}%"/>)", kind, x,
                  from, to);
  };
  Markup marks;
  for (const Axis::Tick& tick : axis.ticks) marks += rule("grid", 100 * tick.place, 0, 100);
  const double start = at(row.speedup ? 1 : 0);
  const double end = at(row.speedup ? row.speedup->value : row.time->count());
  marks += markup(R"(<rect class="bar" x="{:.1f}%" width="{:.1f}%" y="20%" height="60%" rx="2"/>)",
                  std::min(start, end), std::max(std::abs(end - start), 0.4));
  if (!row.speedup) return marks;
  marks += rule("unity", start, 0, 100);
  if (const std::optional<stats::Interval>& interval = row.speedup->interval) {
    marks += markup(R"(<line class="whisker" x1="{:.1f}%" x2="{:.1f}%" y1="50%" y2="50%"/>)",
                    at(interval->low), at(interval->high));
    for (const double x : {at(interval->low), at(interval->high)}) {
      if (x > 0 && x < 100) marks += rule("whisker", x, 32, 68);
    }
  }
  return marks;
}

Markup tick_labels(const Axis& axis) {
  Markup labels;
  for (const Axis::Tick& tick : axis.ticks) {
    labels += markup(R"(<text class="tick" x="{:.1f}%" y="70%" text-anchor="middle">{}</text>)",
                     100 * tick.place, tick.label);
  }
  return labels;
}

std::string svg_of(const std::string& title, std::span<const std::string> answers,
                   const Speedups& plot) {
  const std::vector<Row> rows = plot.subjects();
  constexpr std::size_t longest_case = 60;
  constexpr std::size_t longest_variant = 28;
  const bool several = has_several_variants(rows);
  const int variant_x = margin + width_of(rows, &Row::case_name, longest_case);
  const int bars_x = variant_x + (several ? width_of(rows, &Row::variant, longest_variant) : 0);
  const int width = bars_x + bars_width + figures_width + margin;
  const Axis axis = axis_of(plot);
  const auto strip = [&](int top, const Markup& marks) {
    return markup(R"(<svg x="{}" y="{}" width="{}" height="{}" overflow="visible">{}</svg>)",
                  bars_x, top, bars_width, row_height, marks);
  };

  int y = margin + 14;
  Markup body = heading_of(title, answers, y);
  y += 12;
  body += strip(y, tick_labels(axis));
  const std::string* previous = nullptr;
  int cases = 0;
  for (const Row& row : rows) {
    y += row_height;
    const int base = y + 16;
    const bool first = previous == nullptr || *previous != row.case_name;
    previous = &row.case_name;
    cases += first ? 1 : 0;
    Markup line;
    if (cases % 2 == 1)
      line += markup(R"(<rect class="band" x="{}" y="{}" width="{}" height="{}"/>)", margin - 8, y,
                     width - 2 * margin + 16, row_height);
    if (first)
      line += markup(R"(<text x="{}" y="{}">{}</text>)", margin, base,
                     shortened(row.case_name, longest_case));
    if (several)
      line += markup(R"(<text x="{}" y="{}" class="faint">{}</text>)", variant_x, base,
                     shortened(row.variant, longest_variant));
    body += markup("<g class=\"{}\">{}{}{}</g>\n", tone_of(row.speedup, is_failure(row.status)),
                   line, strip(y, bar_of(plot, row, axis)),
                   figures_of(plot, row, bars_x + bars_width + 12, base));
  }
  y += row_height;
  const bool whiskers = std::ranges::any_of(
      rows, [](const Row& row) { return row.speedup && row.speedup->interval; });
  const std::string caption = !plot.compares ? "median time of one call"
                                             : "speedup over " + shortened(plot.baseline, 40) +
                                                   (whiskers ? ", with its 95% interval" : "");
  body += strip(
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
