// Builds the HTML charts of a run's samples, trade-offs, first calls, stages and layer kinds.
#include <fmt/core.h>

#include <cmath>

#include "core/stats/descriptive.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

std::size_t variant_index(const Summary& summary, const ResultSummary& result) {
  return static_cast<std::size_t>(
      std::ranges::find(summary.totals, result.record.variant, &Total::variant) -
      summary.totals.begin());
}

Blocks sample_cards(const Summary& summary) {
  const bool has_timestamps = summary.run.is_measured();
  Blocks cards;
  for (const CaseSummary& item : summary.cases) {
    std::vector<Distribution> distributions;
    Chart timeline{has_timestamps ? Quantity::number : Quantity::count,
                   has_timestamps ? "seconds into the case" : "sample", Quantity::time,
                   "samples in time order"};
    for (const ResultSummary& result : item.results) {
      if (!result.times || !result.quantiles || result.record.samples.size() < 2) continue;
      distributions.push_back({colour_class(variant_index(summary, result)), result.record.variant,
                               stats::seconds_of(result.record.samples),
                               result.quantiles->p25.count(), result.times->median.count(),
                               result.quantiles->p75.count()});
      DataSet& dataset = timeline.datasets.emplace_back(DataSet{distributions.back().colour});
      for (const Sample& sample : result.record.samples) {
        dataset.points.push_back(
            {has_timestamps ? sample.started.count() : static_cast<double>(sample.round + 1),
             sample.timing.wall.count()});
      }
    }
    if (distributions.empty()) continue;
    cards.push_back(make_group(Group::Frame::card, {{Charts{{timeline}, distributions}}},
                               item.record.name, cards.size() < max_open_cards));
  }
  return cards.empty() ? cards
                       : Blocks{{variant_legend(summary)}, make_group(Group::Frame::cards, cards)};
}

Blocks trade_off_charts(const Summary& summary) {
  const bool has_speedups = !summary.overall.empty();
  Chart memory{Quantity::bytes, "peak memory", has_speedups ? Quantity::speedup : Quantity::time,
               has_speedups ? "speedup" : "time"};
  for (std::size_t i = 0; i < summary.totals.size(); ++i)
    memory.datasets.push_back({colour_class(i)});
  Chart quality = memory;
  quality.x_quantity = Quantity::number;
  quality.x_title = "PSNR against the exact answer, in dB";
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!result.times || (has_speedups && !result.speedup && !record.baseline)) continue;
      const double speed = !has_speedups    ? result.times->median.count()
                           : result.speedup ? result.speedup->value
                                            : 1;
      const std::string tooltip = fmt::format("{} on {}: {}, ", record.variant, item.record.name,
                                              format_time(result.times->median));
      const std::size_t index = variant_index(summary, result);
      if (record.peak_bytes > 0) {
        memory.datasets.at(index).points.push_back({static_cast<double>(*record.peak_bytes), speed,
                                                    tooltip + format_bytes(*record.peak_bytes)});
      }
      if (const double psnr = record.accuracy.value_or(Accuracy{}).psnr_db.value_or(NAN);
          std::isfinite(psnr)) {
        quality.datasets.at(index).points.push_back(
            {psnr, speed, tooltip + fmt::format("{:.1f} dB", psnr)});
      }
    }
  }
  const auto has_points = [](const DataSet& dataset) { return !dataset.points.empty(); };
  if (std::ranges::none_of(memory.datasets, has_points) &&
      std::ranges::none_of(quality.datasets, has_points))
    return {};
  return {{variant_legend(summary)},
          make_group(Group::Frame::panel, {{Charts{{memory, quality}}}})};
}

using Parts = std::vector<std::optional<Seconds>>;

/// Builds a table with a stacked bar for each result. Each name gets a segment of the bar and a
/// column. The bars of one case share a scale.
template <class PartsOf>
Blocks stacked_bar_table(const Summary& summary, const std::vector<std::string>& names,
                         const PartsOf& parts_of) {
  Table table{.alignment = "ll" + std::string(names.size(), 'r'),
              .headings = {"case", "variant"},
              .column_classes = {"", ""}};
  table.headings.insert(table.headings.end(), names.begin(), names.end());
  table.column_classes.resize(table.headings.size(), "minor");
  const auto sum = [](const Parts& parts) {
    Seconds total{};
    for (const std::optional<Seconds>& part : parts) total += part.value_or(Seconds{});
    return total;
  };
  for (const CaseSummary& item : summary.cases) {
    Seconds longest{};
    for (const ResultSummary& result : item.results)
      longest = std::max(longest, result.times ? sum(parts_of(result)) : Seconds{});
    for (const ResultSummary& result : item.results) {
      const Parts parts = result.times ? parts_of(result) : Parts{};
      if (!(sum(parts) > Seconds{})) continue;
      auto& row =
          table.rows.emplace_back(std::vector<Cell>{item.record.name, result.record.variant});
      auto& bar = table.bars.emplace_back();
      for (std::size_t i = 0; i < parts.size(); ++i) {
        row.push_back(time_cell(parts[i]));
        if (parts[i] > Seconds{})
          bar.push_back({i + 1, 100 * parts[i].value_or(Seconds{}) / longest, names[i]});
      }
    }
  }
  return table.rows.empty() ? Blocks{} : Blocks{{Legend{names, 1}}, {table}};
}

Blocks cold_and_warm_table(const Summary& summary) {
  const Legend legend{{"first call", "warm call"}, 1};
  Table table{
      .alignment = "llrrrr",
      .headings = {"case", "variant", "set-up", "first call", "warm call", "first over warm"},
      .column_classes = {"", "", "minor", "", "", "minor"},
      .stack_bars = false};
  for (const CaseSummary& item : summary.cases) {
    if (!analysis::times_run_stage(item.record)) continue;
    Seconds longest{};
    for (const ResultSummary& result : item.results) {
      if (result.times)
        longest = std::max(
            {longest, result.times->median, result.cold("first_call").value_or(Seconds{})});
    }
    for (const ResultSummary& result : item.results) {
      const std::optional<Seconds> first = result.cold("first_call");
      if (!result.times || !first) continue;
      const Seconds warm = result.times->median;
      table.rows.push_back({item.record.name, result.record.variant, time_cell(result.set_up()),
                            time_cell(first), time_cell(warm), ratio_cell(*first / warm)});
      table.bars.push_back({{1, 100 * *first / longest, legend.names[0]},
                            {2, 100 * warm / longest, legend.names[1]}});
    }
  }
  return table.rows.empty() ? Blocks{} : Blocks{{legend}, {table}};
}

Blocks stage_table(const Summary& summary) {
  return stacked_bar_table(summary, {"load", "plan", "prepare", "first call"},
                           [](const ResultSummary& result) {
                             return Parts{result.cold("load"), result.cold("plan"),
                                          result.cold("prepare"), result.cold("first_call")};
                           });
}

Blocks layer_kind_table(const Summary& summary) {
  Numbers shares;
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      for (const auto& [name, seconds] : result.record.spans) {
        if (result.times && seconds > 0) shares[name] += seconds / result.times->median.count();
      }
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, share] : shares) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return shares[name]; });
  constexpr std::size_t max_named_kinds = 7;
  const std::size_t named_kinds = std::min(names.size(), max_named_kinds);
  names.resize(named_kinds);
  if (shares.size() > named_kinds) names.emplace_back("the rest");
  return stacked_bar_table(summary, names, [&](const ResultSummary& result) {
    Parts parts(names.size());
    for (const auto& [name, seconds] : result.record.spans) {
      if (!(seconds > 0)) continue;
      auto& part = parts.at(
          std::min<std::size_t>(std::ranges::find(names, name) - names.begin(), named_kinds));
      part = part.value_or(Seconds{}) + Seconds(seconds);
    }
    return parts;
  });
}

}  // namespace

void add_timing_charts(Blocks& blocks, const Summary& summary) {
  blocks.push_back(section(
      "Samples", "Two humps, or a slope over time, say more about the machine than a median can.",
      sample_cards(summary), html));
  blocks.push_back(
      section("Trade-offs",
              "Speed against memory, and against the picture's quality. Each dot is one variant "
              "on one case.",
              trade_off_charts(summary), html));
  blocks.push_back(section(
      "Cold and warm",
      "The first call in a new process, against the warm calls that the verdicts are about.",
      cold_and_warm_table(summary), html));
  blocks.push_back(section(
      "Stages", "From a new process to its first answer. The bars of one case share a scale.",
      stage_table(summary), html));
  blocks.push_back(section("Layer kinds",
                           "Where one warm call's time goes, as each variant reports it.",
                           layer_kind_table(summary), html));
}

}  // namespace decodebench::reports
