// The curves of a summary's sweeps.
#include "core/analysis/sweeps.hpp"

#include <fmt/core.h>

#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

using analysis::Sweep;

/// Values that grow by factors get a logarithmic axis.
Chart axis_along(const Sweep& sweep) {
  std::set<double> values;
  for (const Sweep::Curve& curve : sweep.curves) {
    for (const Sweep::Point& point : curve.points) values.insert(point.value);
  }
  const double first = *values.begin();
  const double last = *values.rbegin();
  const double middle = *std::next(values.begin(), (std::ssize(values) - 1) / 2);
  const bool by_factors = first > 0 && middle - first < 0.4 * (last - first) && last >= 4 * first;
  Chart chart{by_factors ? Quantity::magnitude : Quantity::number, sweep.axis};
  for (const double value : values)
    chart.marks.push_back({value, 0, fmt::format("{:.12g}", value)});
  return chart;
}

/// `height_of` gives none for a result that lacks the figure.
template <class HeightOf>
Chart chart_along(const Sweep& sweep, const Keys& keys, Quantity quantity, const std::string& title,
                  const HeightOf& height_of) {
  Chart chart = axis_along(sweep);
  chart.y_quantity = quantity;
  chart.y_title = title;
  for (const Sweep::Curve& curve : sweep.curves) {
    const auto place = std::ranges::find(keys.names, curve.name) - keys.names.begin();
    Trace& trace = chart.traces.emplace_back(
        Trace{colour_of(keys.first_colour + static_cast<std::size_t>(place)), {}, true});
    for (const auto& [value, item, result] : curve.points) {
      const std::optional<double> height = height_of(*result);
      if (!height) continue;
      trace.dots.push_back(
          {value, *height,
           fmt::format("{} on {}: {}", result->record.variant, item->record.name,
                       quantity == Quantity::time ? format_time(Seconds(*height))
                                                  : fmt::format("{:.4g} {}", *height, title))});
    }
  }
  return chart;
}

Blocks sweep_card(const Sweep& sweep, const Summary& summary) {
  Keys keys{{}, sweep.over_option ? 1U : 0U};
  if (sweep.over_option) {
    for (const Sweep::Curve& curve : sweep.curves) keys.names.push_back(curve.name);
  } else {
    for (const Total& total : summary.totals) keys.names.push_back(total.variant);
  }
  Charts charts;
  const auto add = [&](Quantity quantity, const std::string& title, const auto& height_of) {
    charts.charts.push_back(chart_along(sweep, keys, quantity, title, height_of));
  };
  const auto in_billions = [](std::optional<double> rate) {
    return rate ? std::optional(*rate / 1e9) : std::nullopt;
  };
  add(Quantity::time, "time",
      [](const ResultSummary& one) { return std::optional(one.times.value().median.count()); });
  const ResultSummary& first = *sweep.curves.front().points.front().result;
  if (first.flop_per_s)
    add(Quantity::number, "GFLOP/s",
        [&](const ResultSummary& one) { return in_billions(one.flop_per_s); });
  if (first.bytes_per_s)
    add(Quantity::number, "GB/s",
        [&](const ResultSummary& one) { return in_billions(one.bytes_per_s); });
  for (const auto& amount : first.per_second) {
    add(Quantity::number, amount.first + "/s", [&](const ResultSummary& one) {
      const auto found = one.per_second.find(amount.first);
      return found != one.per_second.end() ? std::optional(found->second) : std::nullopt;
    });
  }
  if (charts.charts.size() == 1) {
    add(Quantity::magnitude, "calls/s", [](const ResultSummary& one) {
      return std::optional(1 / one.times.value().median.count());
    });
  }
  return {{keys}, {charts}};
}

}  // namespace

void add_sweeps(Blocks& blocks, const Summary& summary) {
  if (!summary.run.tunings().empty()) return;
  constexpr std::size_t most = 24;
  const std::vector<Sweep> sweeps = analysis::find_sweeps(summary);
  Blocks cards;
  for (const Sweep& sweep : std::span(sweeps).first(std::min(sweeps.size(), most))) {
    cards.push_back(framed(Group::Frame::card, sweep_card(sweep, summary),
                           sweep.axis + (sweep.rest.empty() ? "" : ", with " + sweep.rest),
                           cards.size() < 2));
  }
  const Paragraph cut{fmt::format(
      "These are the first {} of {} sweeps. report --case shows any other.", most, sweeps.size())};
  blocks.push_back(section(
      "Sweeps", "Time and throughput, where results differ only in one number.",
      {{cut, sweeps.size() > most ? page : 0}, framed(Group::Frame::cards, std::move(cards))},
      page));
}

}  // namespace decodebench::reports
