#include "reports/plot/charts.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/units.hpp"

namespace decodebench::reports::plot {
namespace {

constexpr double width = 380;
constexpr double height = 200;

/// The part of a chart that lies inside its axes.
struct Area {
  double left = 58;
  double right = width - 18;
  double top = 20;
  double bottom = height - 36;

  [[nodiscard]] double x(double place) const { return std::lerp(left, right, place); }
  [[nodiscard]] double y(double place) const { return std::lerp(bottom, top, place); }
};

Markup x_axis(const Axis& axis, const Area& area) {
  Markup marks;
  for (const Axis::Tick& tick : axis.ticks) {
    marks += markup(
        R"(<path class="grid" d="M{0:.0f} {1}V{2}"/><text class="tick" x="{0:.0f}" y="{3}" text-anchor="middle">{4}</text>)",
        area.x(tick.place), area.top, area.bottom, area.bottom + 14, tick.label);
  }
  return marks + markup(R"(<text class="tick" x="{}" y="{}" text-anchor="middle">{}</text>)",
                        area.x(0.5), area.bottom + 30, axis.title);
}

Markup y_axis(const Axis& axis, const Area& area) {
  Markup marks;
  for (const Axis::Tick& tick : axis.ticks) {
    const double y = area.y(tick.place);
    marks += markup(
        R"(<path class="{}" d="M{} {:.0f}H{}"/><text class="tick" x="{}" y="{:.0f}" text-anchor="end">{}</text>)",
        tick.label == "1x" ? "unity" : "grid", area.left, y, area.right, area.left - 5, y + 4,
        tick.label);
  }
  return marks + markup(R"(<text class="tick" x="0" y="10">{}</text>)", axis.title);
}

/// One path of round caps. Dots that would cover each other are drawn once, so an outlier is never
/// lost and the size is bounded.
Markup specks(const std::vector<std::pair<double, double>>& points) {
  const double grain = points.size() > 100 ? 2 : 1;
  std::set<std::pair<long, long>> taken;
  std::string path;
  for (const auto& [x, y] : points) {
    const std::pair spot(std::lround(grain * std::round(x / grain)),
                         std::lround(grain * std::round(y / grain)));
    if (taken.insert(spot).second) path += fmt::format("M{} {}h0", spot.first, spot.second);
  }
  return path.empty() ? Markup()
                      : markup(R"(<path class="specks" stroke-width="{}" d="{}"/>)",
                               points.size() > 100 ? 2.5 : 5, path);
}

Markup marks_of(const Trace& trace, const Axis& across, const Axis& up, const Area& area) {
  std::string line;
  std::string bars;
  Markup named;
  std::vector<std::pair<double, double>> plain;
  for (const Dot& dot : trace.dots) {
    const double x = area.x(across.scale.place(dot.x));
    const double y = area.y(up.scale.place(dot.y));
    if (trace.joined) line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? 'M' : 'L', x, y);
    if (dot.tip.empty()) {
      plain.emplace_back(x, y);
    } else {
      const Markup circle =
          markup(R"(<circle class="dot" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                 x, y, trace.dots.size() > 40 ? 2 : 3.5, dot.tip);
      named += dot.link.empty() ? circle : markup(R"(<a href="{}">{}</a>)", dot.link, circle);
    }
    const auto end = [&](double value) {
      return area.y(std::clamp(up.scale.place(value), 0.0, 1.0));
    };
    if (dot.low < dot.high)
      bars += fmt::format("M{:.1f} {:.1f}V{:.1f}", x, end(dot.low), end(dot.high));
  }
  return markup(R"(<g class="{}">{}{}{}{}</g>)", trace.colour,
                bars.empty() ? Markup() : markup(R"(<path class="line error" d="{}"/>)", bars),
                line.empty() ? Markup() : markup(R"(<path class="line" d="{}"/>)", line),
                specks(plain), named);
}

/// As many as have room for their labels.
std::vector<Axis::Tick> ticks_at(const std::vector<Dot>& marks, const Scale& scale) {
  constexpr double letter = 6.5;
  std::vector<Axis::Tick> ticks;
  double free_from = 0;
  for (const Dot& mark : marks) {
    const double x = Area().x(scale.place(mark.x));
    const double reach = letter * static_cast<double>(mark.tip.size() + 1) / 2;
    if (x - reach < free_from && !ticks.empty()) continue;
    ticks.push_back({scale.place(mark.x), mark.tip});
    free_from = x + reach;
  }
  return ticks;
}

Markup framed(double tall, const std::string& label, const Markup& marks) {
  return markup(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)",
                width, tall, label, marks);
}

/// Single samples where they are few, and else a histogram, standing on `floor`.
Markup heap_of(const std::vector<double>& seconds, const Axis& axis, const Area& area, double floor,
               double room) {
  constexpr std::size_t bins = 48;
  std::array<double, bins> counts{};
  std::vector<std::pair<double, double>> points;
  for (const double time : seconds) {
    const double place = axis.scale.place(time);
    const double below = counts.at(std::min(static_cast<std::size_t>(place * bins), bins - 1))++;
    points.emplace_back(area.x(place), floor - 3 - std::min(5 * below, room - 6));
  }
  if (seconds.size() <= 30) return specks(points);
  const double most = std::ranges::max(counts);
  std::string path;
  for (std::size_t i = 0; i < bins; ++i) {
    if (counts[i] == 0) continue;
    path += fmt::format("M{:.1f} {:.0f}v-{:.1f}h6V{:.0f}", area.x(static_cast<double>(i) / bins),
                        floor, std::max(1.5, room * counts[i] / most), floor);
  }
  return markup(R"(<path class="bar" d="{}"/>)", path);
}

}  // namespace

Markup draw(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Trace& trace : chart.traces) {
    for (const Dot& dot : trace.dots) {
      xs.push_back(dot.x);
      ys.push_back(dot.y);
      // One very wide bar must not flatten the rest, so it is cut off.
      if (dot.low < dot.high)
        ys.insert(ys.end(), {std::max(dot.low, dot.y / 1.1), std::min(dot.high, dot.y * 1.1)});
    }
  }
  if (xs.empty()) return {};
  for (const Dot& rule : chart.rules) xs.push_back(rule.x);
  Axis across(chart.x_quantity, std::move(xs), chart.x_title);
  if (!chart.marks.empty()) across.ticks = ticks_at(chart.marks, across.scale);
  const Axis up(chart.y_quantity, std::move(ys), chart.y_title);
  const Area area;
  Markup marks = x_axis(across, area) + y_axis(up, area);
  double free_from = 0;
  for (const Dot& rule : chart.rules) {
    const double x = area.x(across.scale.place(rule.x));
    marks += markup(R"(<path class="rule" d="M{:.1f} {}V{}"/>)", x, area.top, area.bottom);
    if (x < free_from) continue;
    marks += markup(R"(<text class="tick" x="{:.0f}" y="{}" text-anchor="middle">{}</text>)", x,
                    area.top - 3, rule.tip);
    free_from = x + 45;
  }
  for (const Trace& trace : chart.traces) marks += marks_of(trace, across, up, area);
  return framed(height, chart.y_title + " against " + chart.x_title, marks);
}

Markup draw(std::span<const Distribution> results) {
  std::vector<double> all;
  for (const Distribution& one : results) std::ranges::copy(one.samples, std::back_inserter(all));
  const Axis axis(Quantity::time, std::move(all), "time of one call");
  Area area{.left = 22};
  const auto count = static_cast<double>(results.size());
  const double row = std::max((area.bottom - area.top) / count, 34.0);
  area.bottom = area.top + row * count;
  Markup marks =
      x_axis(axis, area) +
      markup(R"(<text class="tick" x="0" y="10">samples, middle half and median</text>)");
  double floor = area.top - 12;
  for (const auto& [colour, name, samples, p25, median, p75] : results) {
    floor += row;
    const auto at = [&](double time) { return area.x(axis.scale.place(time)); };
    marks += markup(
        R"(<g class="{}"><title>{}: median {}</title>{}<path class="box" d="M{:.1f} {:.0f}H{:.1f}"/><path class="whisker" d="M{:.1f} {:.0f}v9"/></g>)",
        colour, name, format_time(Seconds(median)), heap_of(samples, axis, area, floor, row - 16),
        at(p25), floor + 5, at(p75), at(median), floor);
  }
  return framed(area.bottom + 36, "distribution of the samples", marks);
}

}  // namespace decodebench::reports::plot
