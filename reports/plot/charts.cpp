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
struct PlotArea {
  double left = 58;
  double right = width - 18;
  double top = 20;
  double bottom = height - 36;

  [[nodiscard]] double x(double position) const { return std::lerp(left, right, position); }
  [[nodiscard]] double y(double position) const { return std::lerp(bottom, top, position); }
};

Markup draw_x_axis(const Axis& axis, const PlotArea& area) {
  Markup marks;
  for (const Axis::Tick& tick : axis.ticks) {
    marks += markup(
        R"(<path class="grid" d="M{0:.0f} {1}V{2}"/><text class="tick" x="{0:.0f}" y="{3}" text-anchor="middle">{4}</text>)",
        area.x(tick.position), area.top, area.bottom, area.bottom + 14, tick.label);
  }
  return marks + markup(R"(<text class="tick" x="{}" y="{}" text-anchor="middle">{}</text>)",
                        area.x(0.5), area.bottom + 30, axis.title);
}

Markup draw_y_axis(const Axis& axis, const PlotArea& area) {
  Markup marks;
  for (const Axis::Tick& tick : axis.ticks) {
    const double y = area.y(tick.position);
    marks += markup(
        R"(<path class="{}" d="M{} {:.0f}H{}"/><text class="tick" x="{}" y="{:.0f}" text-anchor="end">{}</text>)",
        tick.label == "1x" ? "unity" : "grid", area.left, y, area.right, area.left - 5, y + 4,
        tick.label);
  }
  return marks + markup(R"(<text class="tick" x="0" y="10">{}</text>)", axis.title);
}

/// Draws points as the round caps of one path. Points that would overlap are drawn once, which
/// bounds the file's size and never loses an outlier.
Markup draw_small_points(const std::vector<std::pair<double, double>>& pixels) {
  const double cell_size = pixels.size() > 100 ? 2 : 1;
  std::set<std::pair<long, long>> drawn;
  std::string path;
  for (const auto& [x, y] : pixels) {
    const std::pair cell(std::lround(cell_size * std::round(x / cell_size)),
                         std::lround(cell_size * std::round(y / cell_size)));
    if (drawn.insert(cell).second) path += fmt::format("M{} {}h0", cell.first, cell.second);
  }
  return path.empty() ? Markup()
                      : markup(R"(<path class="specks" stroke-width="{}" d="{}"/>)",
                               pixels.size() > 100 ? 2.5 : 5, path);
}

Markup draw_dataset(const DataSet& dataset, const Axis& horizontal, const Axis& vertical,
                    const PlotArea& area) {
  std::string line;
  std::string error_bars;
  Markup circles;
  std::vector<std::pair<double, double>> small_points;
  for (const DataPoint& point : dataset.points) {
    const double x = area.x(horizontal.scale.position(point.x));
    const double y = area.y(vertical.scale.position(point.y));
    if (dataset.connected) line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? 'M' : 'L', x, y);
    if (point.tooltip.empty()) {
      small_points.emplace_back(x, y);
    } else {
      const Markup circle =
          markup(R"(<circle class="dot" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                 x, y, dataset.points.size() > 40 ? 2 : 3.5, point.tooltip);
      circles += point.link.empty() ? circle : markup(R"(<a href="{}">{}</a>)", point.link, circle);
    }
    const auto end = [&](double value) {
      return area.y(std::clamp(vertical.scale.position(value), 0.0, 1.0));
    };
    if (point.low < point.high)
      error_bars += fmt::format("M{:.1f} {:.1f}V{:.1f}", x, end(point.low), end(point.high));
  }
  return markup(
      R"(<g class="{}">{}{}{}{}</g>)", dataset.colour,
      error_bars.empty() ? Markup() : markup(R"(<path class="line error" d="{}"/>)", error_bars),
      line.empty() ? Markup() : markup(R"(<path class="line" d="{}"/>)", line),
      draw_small_points(small_points), circles);
}

/// Turns `marks` into ticks, and drops any whose label would overlap the previous one.
std::vector<Axis::Tick> non_overlapping_ticks(const std::vector<DataPoint>& marks,
                                              const Scale& scale) {
  constexpr double tick_character_width = 6.5;
  std::vector<Axis::Tick> ticks;
  double next_free_x = 0;
  for (const DataPoint& mark : marks) {
    const double x = PlotArea().x(scale.position(mark.x));
    const double half_width =
        tick_character_width * static_cast<double>(mark.tooltip.size() + 1) / 2;
    if (x - half_width < next_free_x && !ticks.empty()) continue;
    ticks.push_back({scale.position(mark.x), mark.tooltip});
    next_free_x = x + half_width;
  }
  return ticks;
}

Markup svg_element(double svg_height, const std::string& label, const Markup& marks) {
  return markup(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)",
                width, svg_height, label, marks);
}

/// Draws up to 30 samples as points, and more as a histogram. Both rise from `base_y`.
Markup draw_samples(const std::vector<double>& seconds, const Axis& axis, const PlotArea& area,
                    double base_y, double max_height) {
  constexpr std::size_t bins = 48;
  std::array<double, bins> counts{};
  std::vector<std::pair<double, double>> pixels;
  for (const double time : seconds) {
    const double position = axis.scale.position(time);
    const double below = counts.at(std::min(static_cast<std::size_t>(position * bins), bins - 1))++;
    pixels.emplace_back(area.x(position), base_y - 3 - std::min(5 * below, max_height - 6));
  }
  if (seconds.size() <= 30) return draw_small_points(pixels);
  const double largest_count = std::ranges::max(counts);
  std::string path;
  for (std::size_t i = 0; i < bins; ++i) {
    if (counts[i] == 0) continue;
    path += fmt::format("M{:.1f} {:.0f}v-{:.1f}h6V{:.0f}", area.x(static_cast<double>(i) / bins),
                        base_y, std::max(1.5, max_height * counts[i] / largest_count), base_y);
  }
  return markup(R"(<path class="bar" d="{}"/>)", path);
}

}  // namespace

Markup draw(const Chart& chart) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const DataSet& dataset : chart.datasets) {
    for (const DataPoint& point : dataset.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
      // The axis covers only part of a very long error bar, which would flatten the chart.
      if (point.low < point.high)
        ys.insert(ys.end(),
                  {std::max(point.low, point.y / 1.1), std::min(point.high, point.y * 1.1)});
    }
  }
  if (xs.empty()) return {};
  for (const DataPoint& line : chart.vertical_lines) xs.push_back(line.x);
  Axis horizontal(chart.x_quantity, std::move(xs), chart.x_title);
  if (!chart.x_ticks.empty())
    horizontal.ticks = non_overlapping_ticks(chart.x_ticks, horizontal.scale);
  const Axis vertical(chart.y_quantity, std::move(ys), chart.y_title);
  const PlotArea area;
  Markup marks = draw_x_axis(horizontal, area) + draw_y_axis(vertical, area);
  double next_free_x = 0;
  for (const DataPoint& line : chart.vertical_lines) {
    const double x = area.x(horizontal.scale.position(line.x));
    marks += markup(R"(<path class="rule" d="M{:.1f} {}V{}"/>)", x, area.top, area.bottom);
    if (x < next_free_x) continue;
    marks += markup(R"(<text class="tick" x="{:.0f}" y="{}" text-anchor="middle">{}</text>)", x,
                    area.top - 3, line.tooltip);
    next_free_x = x + 45;
  }
  for (const DataSet& dataset : chart.datasets)
    marks += draw_dataset(dataset, horizontal, vertical, area);
  return svg_element(height, chart.y_title + " against " + chart.x_title, marks);
}

Markup draw(std::span<const Distribution> distributions) {
  std::vector<double> all_samples;
  for (const Distribution& distribution : distributions)
    std::ranges::copy(distribution.samples, std::back_inserter(all_samples));
  const Axis axis(Quantity::time, std::move(all_samples), "time of one call");
  PlotArea area{.left = 22};
  const auto count = static_cast<double>(distributions.size());
  const double row_pitch = std::max((area.bottom - area.top) / count, 34.0);
  area.bottom = area.top + row_pitch * count;
  Markup marks =
      draw_x_axis(axis, area) +
      markup(R"(<text class="tick" x="0" y="10">samples, middle half and median</text>)");
  double base_y = area.top - 12;
  for (const auto& [colour, name, samples, p25, median, p75] : distributions) {
    base_y += row_pitch;
    const auto at = [&](double time) { return area.x(axis.scale.position(time)); };
    marks += markup(
        R"(<g class="{}"><title>{}: median {}</title>{}<path class="box" d="M{:.1f} {:.0f}H{:.1f}"/><path class="whisker" d="M{:.1f} {:.0f}v9"/></g>)",
        colour, name, format_time(Seconds(median)),
        draw_samples(samples, axis, area, base_y, row_pitch - 16), at(p25), base_y + 5, at(p75),
        at(median), base_y);
  }
  return svg_element(area.bottom + 36, "distribution of the samples", marks);
}

}  // namespace decodebench::reports::plot
