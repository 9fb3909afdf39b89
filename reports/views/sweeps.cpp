// Builds the HTML section that charts a run's sweeps.
#include "core/analysis/sweeps.hpp"

#include <fmt/core.h>

#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

using analysis::Sweep;

/// Starts a chart with a tick at each swept value. Geometric values get a logarithmic axis.
Chart chart_with_x_axis(const Sweep& sweep) {
  std::set<double> values;
  for (const Sweep::Curve& curve : sweep.curves) {
    for (const Sweep::Point& point : curve.points) values.insert(point.value);
  }
  const double first = *values.begin();
  const double last = *values.rbegin();
  const double middle = *std::next(values.begin(), (std::ssize(values) - 1) / 2);
  const bool is_geometric = first > 0 && middle - first < 0.4 * (last - first) && last >= 4 * first;
  Chart chart{is_geometric ? Quantity::log_number : Quantity::number, sweep.axis};
  for (const double value : values)
    chart.x_ticks.push_back({value, 0, fmt::format("{:.12g}", value)});
  return chart;
}

/// Charts one quantity along a sweep. `get_y` returns nullopt for a result that lacks it.
template <class GetY>
Chart sweep_chart(const Sweep& sweep, const Legend& legend, Quantity quantity,
                  const std::string& title, const GetY& get_y) {
  Chart chart = chart_with_x_axis(sweep);
  chart.y_quantity = quantity;
  chart.y_title = title;
  for (const Sweep::Curve& curve : sweep.curves) {
    const auto index = std::ranges::find(legend.names, curve.name) - legend.names.begin();
    DataSet& dataset = chart.datasets.emplace_back(
        DataSet{colour_class(legend.first_colour + static_cast<std::size_t>(index)), {}, true});
    for (const auto& [value, item, result] : curve.points) {
      const std::optional<double> y = get_y(*result);
      if (!y) continue;
      dataset.points.push_back(
          {value, *y,
           fmt::format("{} on {}: {}", result->record.variant, item->record.name,
                       quantity == Quantity::time ? format_time(Seconds(*y))
                                                  : fmt::format("{:.4g} {}", *y, title))});
    }
  }
  return chart;
}

Blocks sweep_card(const Sweep& sweep, const Summary& summary) {
  Legend legend = sweep.over_option ? Legend{.first_colour = 1} : variant_legend(summary);
  if (sweep.over_option) {
    for (const Sweep::Curve& curve : sweep.curves) legend.names.push_back(curve.name);
  }
  Charts charts;
  const auto add = [&](Quantity quantity, const std::string& title, const auto& get_y) {
    charts.charts.push_back(sweep_chart(sweep, legend, quantity, title, get_y));
  };
  const auto in_billions = [](std::optional<double> rate) {
    return rate ? std::optional(*rate / 1e9) : std::nullopt;
  };
  add(Quantity::time, "time", [](const ResultSummary& result) {
    return std::optional(result.times.value().median.count());
  });
  const ResultSummary& first = *sweep.curves.front().points.front().result;
  if (first.flop_per_s)
    add(Quantity::number, "GFLOP/s",
        [&](const ResultSummary& result) { return in_billions(result.flop_per_s); });
  if (first.bytes_per_s)
    add(Quantity::number, "GB/s",
        [&](const ResultSummary& result) { return in_billions(result.bytes_per_s); });
  for (const auto& amount : first.per_second) {
    add(Quantity::number, amount.first + "/s", [&](const ResultSummary& result) {
      const auto found = result.per_second.find(amount.first);
      return found != result.per_second.end() ? std::optional(found->second) : std::nullopt;
    });
  }
  if (charts.charts.size() == 1) {
    add(Quantity::log_number, "calls/s", [](const ResultSummary& result) {
      return std::optional(1 / result.times.value().median.count());
    });
  }
  return {{legend}, {charts}};
}

}  // namespace

void add_sweeps(Blocks& blocks, const Summary& summary) {
  if (!summary.run.tunings().empty()) return;
  constexpr std::size_t max_sweeps = 24;
  const std::vector<Sweep> sweeps = analysis::find_sweeps(summary);
  Blocks cards;
  for (const Sweep& sweep : std::span(sweeps).first(std::min(sweeps.size(), max_sweeps))) {
    cards.push_back(make_group(Group::Frame::card, sweep_card(sweep, summary),
                               sweep.axis + (sweep.rest.empty() ? "" : ", with " + sweep.rest),
                               cards.size() < 2));
  }
  const Paragraph omission_note{
      fmt::format("These are the first {} of {} sweeps. report --case shows any other.", max_sweeps,
                  sweeps.size())};
  blocks.push_back(section("Sweeps",
                           "Time and throughput, where results differ only in one number.",
                           {{omission_note, sweeps.size() > max_sweeps ? html : nowhere},
                            make_group(Group::Frame::cards, std::move(cards))},
                           html));
}

}  // namespace decodebench::reports
