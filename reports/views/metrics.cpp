// Builds the sections that explain why one variant takes longer than another: the resources that
// its calls used, and the time in each layer.
#include <fmt/core.h>

#include <cmath>

#include "core/analysis/layers.hpp"
#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Turns a metric's name into a title. A few have fixed titles, and the rest lose their unit suffix
/// and their underscores.
std::string metric_title(std::string name, const std::string& unit) {
  const Texts titles{{"cpu_s", "CPU time"},
                     {"user_s", "user time"},
                     {"system_s", "system time"},
                     {core_wait_metric, "possible wait for a core"},
                     {"cpu_energy_j", "CPU energy"}};
  if (titles.contains(name)) return titles.at(name);
  if (!unit.empty() && unit != "1/s") name = name.substr(0, name.rfind('_'));
  std::ranges::replace(name, '_', ' ');
  return name;
}

Cell metric_cell(double value, const std::string& unit) {
  if (unit == "s" && value > 0) return time_cell(Seconds(value));
  const bool show_as_integer = std::abs(value) >= 999.5 && std::abs(value) < 1e7;
  return {(show_as_integer ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value)) +
              (unit.empty() ? "" : " " + unit),
          value};
}

std::optional<double> metric_mean(const ResultSummary* result, const std::string& name) {
  if (result == nullptr || !result->metric_means.contains(name)) return std::nullopt;
  return result->metric_means.at(name);
}

void add_metric_rows(Table& table, const CaseSummary& item, const ResultSummary& result) {
  const ResultSummary* baseline = result.speedup ? item.result_of(item.baseline) : nullptr;
  for (const auto& [name, median] : result.metrics) {
    const std::optional<double> baseline_mean = metric_mean(baseline, name);
    auto& row = table.rows.emplace_back(std::vector<Cell>{
        item.record.name, result.record.variant, metric_title(name, median.unit),
        metric_cell(result.metric_means.at(name), median.unit),
        baseline_mean ? metric_cell(*baseline_mean, median.unit) : "", "", "", ""});
    if (!result.metric_ratios.contains(name)) continue;
    const Speedup& ratio = result.metric_ratios.at(name);
    row[5] = {fmt::format("{:.3g}x", ratio.value), ratio.value};
    if (ratio.interval && ratio.interval->high < 1e9)
      row[6] = fmt::format("[{:.3g}, {:.3g}]", ratio.interval->low, ratio.interval->high);
    row[7] = metric_verdict(ratio);
  }
}

Table metrics_table(const Summary& summary) {
  Table table{
      "lllrrrrl",
      {"case", "variant", "metric", "mean", "baseline's", "ratio", "95% interval", "verdict"}};
  table.column_classes = {"", "", "", "", "minor", "", "minor", "minor"};
  for (const CaseSummary& item : summary.cases) {
    const bool has_speedups = std::ranges::any_of(
        item.results, [](const ResultSummary& result) { return result.speedup.has_value(); });
    for (const ResultSummary& result : item.results) {
      if (!has_speedups || !result.record.baseline) add_metric_rows(table, item, result);
    }
  }
  return table;
}

/// Lists, for each result that is faster or slower, the metrics that also clearly differ.
List differing_metrics(const Summary& summary) {
  constexpr std::size_t max_items = 12;
  List list;
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      if (!result.speedup || !result.speedup->is_change() || list.items.size() == max_items)
        continue;
      std::vector<std::string> parts;
      for (const auto& [name, median] : result.metrics) {
        const double mean = result.metric_means.at(name);
        const std::optional<double> baseline_mean =
            metric_mean(item.result_of(item.baseline), name);
        // A count of 0 gives no ratio, so such a metric is judged by its absolute difference.
        const bool differs =
            result.metric_ratios.contains(name)
                ? result.metric_ratios.at(name).is_change()
                : name != "slices" && std::abs(mean - baseline_mean.value_or(mean)) >= 100;
        // An event that occurs less than once per call is put down to the machine.
        if (!differs || !baseline_mean || name == core_wait_metric ||
            (median.unit.empty() && std::max(mean, *baseline_mean) < 1))
          continue;
        parts.push_back(fmt::format("{} {} against {}", metric_title(name, median.unit),
                                    metric_cell(mean, median.unit).text,
                                    metric_cell(*baseline_mean, median.unit).text));
      }
      if (parts.empty()) continue;
      list.items.push_back(fmt::format("In a call of {} on {}: {}.", result.record.variant,
                                       item.record.name, join(parts, "; ")));
    }
  }
  return list;
}

/// Builds a table of the variants' times in each layer, with all the bars on one scale.
Blocks layer_comparison(const analysis::LayerTable& layers, const char* heading) {
  Table table{.alignment = "l", .headings = {heading}, .column_classes = {""}, .stack_bars = false};
  Legend legend;
  for (const ResultSummary* result : layers.results) {
    legend.names.push_back(result->record.variant);
    table.headings.push_back(shortened(result->record.variant, 24));
  }
  const bool is_pair = layers.results.size() == 2;
  if (is_pair) table.headings.insert(table.headings.end(), {"saved", "speedup"});
  table.alignment.resize(table.headings.size(), 'r');
  table.column_classes.resize(table.headings.size(), is_pair ? "minor" : "");
  table.column_classes.back().clear();
  table.bars_column = 1;
  Seconds longest{};
  for (const auto& [name, times] : layers.rows)
    longest = std::max(longest, std::ranges::max(times).value_or(Seconds{}));
  for (const auto& [name, times] : layers.rows) {
    auto& row = table.rows.emplace_back(std::vector<Cell>{name});
    auto& bars = table.bars.emplace_back();
    for (const std::optional<Seconds>& time : times) {
      row.push_back(time_cell(time));
      bars.push_back(
          {bars.size(), 100 * time.value_or(Seconds{}) / longest, legend.names[bars.size()]});
    }
    if (!is_pair) continue;
    const Seconds saved = times[0].value_or(Seconds{}) - times[1].value_or(Seconds{});
    row.emplace_back((saved < Seconds{} ? "-" : "") + format_time(std::chrono::abs(saved)),
                     saved.count());
    row.push_back(times[0] && times[1] ? ratio_cell(*times[0] / *times[1]) : "");
  }
  return table.rows.empty() ? Blocks{} : Blocks{{legend}, {table}};
}

/// Builds a card for each case, and drops the last ones if the page would be too large to post.
Blocks layer_cards(const Summary& summary) {
  constexpr std::size_t max_cells = 4000;
  std::size_t cells = 0;
  Blocks cards;
  for (const CaseSummary& item : summary.cases) {
    if (cells > max_cells)
      return {{Paragraph{"report --case shows the later cases."}},
              make_group(Group::Frame::cards, cards)};
    Blocks card;
    for (const bool by_layer : {false, true}) {
      const analysis::LayerTable layers = analysis::layer_table(item, by_layer);
      // The "Layer kinds" section already covers a case with only one variant.
      if (!by_layer && layers.results.size() < 2) continue;
      cells += layers.rows.size() * layers.results.size();
      std::ranges::move(layer_comparison(layers, by_layer ? "layer" : "kind"),
                        std::back_inserter(card));
    }
    if (!card.empty())
      cards.push_back(
          make_group(Group::Frame::card, std::move(card), item.record.name, cards.empty()));
  }
  return {make_group(Group::Frame::cards, cards)};
}

}  // namespace

void add_metrics_and_layers(Blocks& blocks, const Summary& summary) {
  if (summary.run.as_tuning() != nullptr) return;
  if (!is_suite(summary))
    blocks.push_back({differing_metrics(summary), terminal_details | markdown_details});
  blocks.push_back(section("Metrics",
                           "What one call used. The ratio is to the baseline, from paired samples.",
                           {{metrics_table(summary)}}, html));
  blocks.push_back(section("Layers",
                           "One warm call of each variant, side by side. These times have no "
                           "interval, so trust only large differences.",
                           layer_cards(summary), html));
}

}  // namespace decodebench::reports
