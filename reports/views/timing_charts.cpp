// What lies behind the answer.
#include <fmt/core.h>

#include <cmath>

#include "core/stats/descriptive.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

std::size_t place_of(const Summary& summary, const ResultSummary& result) {
  return static_cast<std::size_t>(
      std::ranges::find(summary.totals, result.record.variant, &Total::variant) -
      summary.totals.begin());
}

Keys variant_keys(const Summary& summary) {
  Keys keys;
  for (const Total& total : summary.totals) keys.names.push_back(total.variant);
  return keys;
}

Blocks samples_of(const Summary& summary) {
  const bool timed = summary.run.measured_here();
  Blocks cards;
  for (const CaseSummary& item : summary.cases) {
    std::vector<Distribution> sampled;
    Chart order{timed ? Quantity::number : Quantity::count,
                timed ? "seconds into the case" : "sample", Quantity::time,
                "samples in time order"};
    for (const ResultSummary& result : item.results) {
      if (!result.times || !result.quantiles || result.record.samples.size() < 2) continue;
      sampled.push_back({colour_of(place_of(summary, result)), result.record.variant,
                         stats::seconds_of(result.record.samples), result.quantiles->p25.count(),
                         result.times->median.count(), result.quantiles->p75.count()});
      Trace& trace = order.traces.emplace_back(Trace{sampled.back().colour});
      for (const Sample& sample : result.record.samples) {
        trace.dots.push_back(
            {timed ? sample.started.count() : static_cast<double>(sample.round + 1),
             sample.timing.wall.count()});
      }
    }
    if (sampled.empty()) continue;
    cards.push_back(framed(Group::Frame::card, {{Charts{{order}, sampled}}}, item.record.name,
                           cards.size() < most_open_cards));
  }
  return cards.empty() ? cards
                       : Blocks{{variant_keys(summary)}, framed(Group::Frame::cards, cards)};
}

Blocks trade_offs(const Summary& summary) {
  const bool compares = !summary.overall.empty();
  Chart memory{Quantity::bytes, "peak memory", compares ? Quantity::speedup : Quantity::time,
               compares ? "speedup" : "time"};
  for (std::size_t i = 0; i < summary.totals.size(); ++i) memory.traces.push_back({colour_of(i)});
  Chart quality = memory;
  quality.x_quantity = Quantity::number;
  quality.x_title = "PSNR against the exact answer, in dB";
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!result.times || (compares && !result.speedup && !record.baseline)) continue;
      const double speed = !compares        ? result.times->median.count()
                           : result.speedup ? result.speedup->value
                                            : 1;
      const std::string tip = fmt::format("{} on {}: {}, ", record.variant, item.record.name,
                                          format_time(result.times->median));
      const std::size_t place = place_of(summary, result);
      if (record.peak_bytes > 0) {
        memory.traces.at(place).dots.push_back({static_cast<double>(*record.peak_bytes), speed,
                                                tip + format_bytes(*record.peak_bytes)});
      }
      if (const double psnr = record.accuracy.value_or(Accuracy{}).psnr_db.value_or(NAN);
          std::isfinite(psnr)) {
        quality.traces.at(place).dots.push_back(
            {psnr, speed, tip + fmt::format("{:.1f} dB", psnr)});
      }
    }
  }
  const auto has_dots = [](const Trace& trace) { return !trace.dots.empty(); };
  if (std::ranges::none_of(memory.traces, has_dots) &&
      std::ranges::none_of(quality.traces, has_dots))
    return {};
  return {{variant_keys(summary)}, framed(Group::Frame::panel, {{Charts{{memory, quality}}}})};
}

using Parts = std::vector<std::optional<Seconds>>;

/// A stacked bar for each result, with one part and one column for each name. The bars of a case
/// share a scale.
template <class PartsOf>
Blocks stacks_of(const Summary& summary, const std::vector<std::string>& names,
                 const PartsOf& parts_of) {
  Grid grid{.alignment = "ll" + std::string(names.size(), 'r'),
            .headings = {"case", "variant"},
            .styles = {"", ""}};
  grid.headings.insert(grid.headings.end(), names.begin(), names.end());
  grid.styles.resize(grid.headings.size(), "minor");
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
          grid.rows.emplace_back(std::vector<Cell>{item.record.name, result.record.variant});
      auto& bar = grid.bars.emplace_back();
      for (std::size_t i = 0; i < parts.size(); ++i) {
        row.push_back(time_cell(parts[i]));
        if (parts[i] > Seconds{})
          bar.push_back({i + 1, 100 * parts[i].value_or(Seconds{}) / longest, names[i]});
      }
    }
  }
  return grid.rows.empty() ? Blocks{} : Blocks{{Keys{names, 1}}, {grid}};
}

Blocks cold_and_warm(const Summary& summary) {
  const Keys keys{{"first call", "warm call"}, 1};
  Grid grid{.alignment = "llrrrr",
            .headings = {"case", "variant", "set-up", "first call", "warm call", "first over warm"},
            .styles = {"", "", "minor", "", "", "minor"},
            .stacks_bars = false};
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
      grid.rows.push_back({item.record.name, result.record.variant, time_cell(result.set_up()),
                           time_cell(first), time_cell(warm), ratio_cell(*first / warm)});
      grid.bars.push_back(
          {{1, 100 * *first / longest, keys.names[0]}, {2, 100 * warm / longest, keys.names[1]}});
    }
  }
  return grid.rows.empty() ? Blocks{} : Blocks{{keys}, {grid}};
}

Blocks stages(const Summary& summary) {
  return stacks_of(summary, {"load", "plan", "prepare", "first call"},
                   [](const ResultSummary& result) {
                     return Parts{result.cold("load"), result.cold("plan"), result.cold("prepare"),
                                  result.cold("first_call")};
                   });
}

Blocks layer_kinds(const Summary& summary) {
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
  constexpr std::size_t most_named = 7;
  const std::size_t named = std::min(names.size(), most_named);
  names.resize(named);
  if (shares.size() > named) names.emplace_back("the rest");
  return stacks_of(summary, names, [&](const ResultSummary& result) {
    Parts parts(names.size());
    for (const auto& [name, seconds] : result.record.spans) {
      if (!(seconds > 0)) continue;
      auto& part =
          parts.at(std::min<std::size_t>(std::ranges::find(names, name) - names.begin(), named));
      part = part.value_or(Seconds{}) + Seconds(seconds);
    }
    return parts;
  });
}

}  // namespace

void add_evidence(Blocks& blocks, const Summary& summary) {
  blocks.push_back(section(
      "Samples", "Two humps, or a slope over time, say more about the machine than a median can.",
      samples_of(summary), page));
  blocks.push_back(
      section("Trade-offs",
              "Speed against memory, and against the picture's quality. Each dot is one variant "
              "on one case.",
              trade_offs(summary), page));
  blocks.push_back(section(
      "Cold and warm",
      "The first call in a new process, against the warm calls that the verdicts are about.",
      cold_and_warm(summary), page));
  blocks.push_back(section(
      "Stages", "From a new process to its first answer. The bars of one case share a scale.",
      stages(summary), page));
  blocks.push_back(section("Layer kinds",
                           "Where one warm call's time goes, as each variant reports it.",
                           layer_kinds(summary), page));
}

}  // namespace decodebench::reports
