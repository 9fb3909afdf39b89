// What lies behind the answer.
#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>

#include "core/base/text.hpp"
#include "core/pictures/thumbnails.hpp"
#include "reports/grids.hpp"
#include "reports/html/sections.hpp"
#include "reports/phrases.hpp"
#include "reports/plot/charts.hpp"

namespace decodebench::reports::html {
namespace {

using plot::Quantity;

constexpr std::size_t most_open_cards = 6;

std::size_t place_of(const Summary& summary, const ResultSummary& result) {
  return static_cast<std::size_t>(
      std::ranges::find(summary.totals, result.record.variant, &Total::variant) -
      summary.totals.begin());
}

Markup variant_keys(const Summary& summary) {
  Markup keys;
  for (std::size_t i = 0; i < summary.totals.size(); ++i)
    keys += key_of(colour_of(i), summary.totals[i].variant);
  return markup(R"(<div class="keys">{}</div>)", keys);
}

Markup charts_of(const Markup& charts) {
  return charts.empty() ? charts : markup(R"(<div class="charts">{}</div>)", charts);
}

Markup cards_of(const Markup& keys, const Markup& cards) {
  return cards.empty() ? cards : markup(R"({}<div class="cards">{}</div>)", keys, cards);
}

Markup samples_of(const Summary& summary) {
  const bool timed = summary.run.measured_here();
  Markup cards;
  std::size_t count = 0;
  for (const CaseSummary& item : summary.cases) {
    std::vector<plot::Coloured> sampled;
    plot::Chart order{timed ? Quantity::number : Quantity::count,
                      timed ? "seconds into the case" : "sample", Quantity::time,
                      "samples in time order"};
    for (const ResultSummary& result : item.results) {
      if (!result.quantiles || result.record.samples.size() < 2) continue;
      sampled.push_back({colour_of(place_of(summary, result)), &result});
      plot::Trace& trace = order.traces.emplace_back(plot::Trace{sampled.back().colour});
      for (const Sample& sample : result.record.samples) {
        trace.dots.push_back(
            {timed ? sample.started.count() : static_cast<double>(sample.round + 1),
             sample.timing.wall.count()});
      }
    }
    if (sampled.empty()) continue;
    cards +=
        card_of(item.record.name, charts_of(plot::draw_distributions(sampled) + plot::draw(order)),
                count++ < most_open_cards);
  }
  return cards_of(variant_keys(summary), cards);
}

Markup trade_offs(const Summary& summary) {
  const bool compares = !summary.overall.empty();
  plot::Chart memory{Quantity::bytes, "peak memory", compares ? Quantity::speedup : Quantity::time,
                     compares ? "speedup" : "time"};
  for (std::size_t i = 0; i < summary.totals.size(); ++i) memory.traces.push_back({colour_of(i)});
  plot::Chart quality = memory;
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
        memory.traces.at(place).dots.push_back(
            {static_cast<double>(*record.peak_bytes), speed, tip + bytes_text(record.peak_bytes)});
      }
      if (const double psnr = record.accuracy.value_or(Accuracy{}).psnr_db.value_or(NAN);
          std::isfinite(psnr)) {
        quality.traces.at(place).dots.push_back(
            {psnr, speed, tip + fmt::format("{:.1f} dB", psnr)});
      }
    }
  }
  const Markup charts = charts_of(plot::draw(memory) + plot::draw(quality));
  return charts.empty() ? charts
                        : variant_keys(summary) + markup(R"(<div class="card">{}</div>)", charts);
}

using Parts = std::vector<std::optional<Seconds>>;

/// A stacked bar for each result, with one part and one column for each name. The bars of a case
/// share a scale.
template <class PartsOf>
Table stacks_of(const Summary& summary, const std::vector<std::string>& names,
                const PartsOf& parts_of) {
  Table table{.grid = {"ll" + std::string(names.size(), 'r'), {"case", "variant"}},
              .drawn_before = 2,
              .columns = {"", ""}};
  table.grid.headings.insert(table.grid.headings.end(), names.begin(), names.end());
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
      auto& row = table.grid.rows.emplace_back(
          std::vector<Grid::Cell>{item.record.name, result.record.variant});
      Markup bar;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        row.push_back(time_cell(parts[i]));
        if (!(parts[i] > Seconds{})) continue;
        bar += markup(R"(<i class="{}" style="width:{:.1f}%" title="{}"></i>)", colour_of(i + 1),
                      100 * *parts[i] / longest, names[i]);
      }
      table.drawings.push_back(markup(R"(<div class="stack">{}</div>)", bar));
    }
  }
  table.columns.resize(table.grid.headings.size(), "minor");
  return table;
}

Markup with_keys(const std::vector<std::string>& names, const Table& table) {
  if (table.grid.rows.empty()) return {};
  Markup keys;
  for (std::size_t i = 0; i < names.size(); ++i) keys += key_of(colour_of(i + 1), names[i]);
  return markup(R"(<div class="keys">{}</div>{})", keys, table_of(table));
}

Markup cold_and_warm(const Summary& summary) {
  Table table{.grid = {"llrrrr",
                       {"case", "variant", "set-up", "first call", "warm call", "first over warm"}},
              .drawn_before = 2,
              .columns = {"", "", "minor", "", "", "minor"}};
  for (const CaseSummary& item : summary.cases) {
    if (!times_run_stage(item.record)) continue;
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
      table.grid.rows.push_back({item.record.name,
                                 result.record.variant,
                                 time_cell(result.set_up()),
                                 time_cell(first),
                                 time_cell(warm),
                                 {ratio_text(*first / warm), *first / warm}});
      table.drawings.push_back(markup(
          R"(<div class="pair"><i class="c1" style="width:{:.1f}%"></i><i class="c2" style="width:{:.1f}%"></i></div>)",
          100 * *first / longest, 100 * warm / longest));
    }
  }
  return with_keys({"first call", "warm call"}, table);
}

Markup stages(const Summary& summary) {
  const std::vector<std::string> names{"load", "plan", "prepare", "first call"};
  return with_keys(names, stacks_of(summary, names, [](const ResultSummary& result) {
                     return Parts{result.cold("load"), result.cold("plan"), result.cold("prepare"),
                                  result.cold("first_call")};
                   }));
}

Markup layer_kinds(const Summary& summary) {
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
  return with_keys(names, stacks_of(summary, names, [&](const ResultSummary& result) {
                     Parts parts(names.size());
                     for (const auto& [name, seconds] : result.record.spans) {
                       if (!(seconds > 0)) continue;
                       auto& part = parts.at(std::min<std::size_t>(
                           std::ranges::find(names, name) - names.begin(), named));
                       part = part.value_or(Seconds{}) + Seconds(seconds);
                     }
                     return parts;
                   }));
}

Markup figure_of(const std::string& png, const std::string& caption) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  std::string digits(Digits(png.data()), Digits(png.data() + png.size()));
  digits.append((3 - png.size() % 3) % 3, '=');
  return markup(
      R"(<figure><img alt="{0}" src="data:image/png;base64,{1}"><figcaption>{0}</figcaption></figure>)",
      caption, digits);
}

Markup pictures_of(const CaseSummary& item, const RunRecord& run) {
  Markup figures;
  const std::string* shown = nullptr;
  for (const ResultSummary& result : item.results) {
    if (!result.record.thumbnails) continue;
    const Thumbnails& small = *result.record.thumbnails;
    if (shown == nullptr || *shown != small.expected) {
      figures += markup("<div>{}</div>",
                        figure_of(small.expected,
                                  shown == nullptr ? "reference" : "reference, on another input"));
    }
    shown = &small.expected;
    const double percent = 100 * small.largest_difference;
    figures += markup(
        "<div>{}{}</div>",
        figure_of(small.output,
                  shortened(result.record.variant, 48) + ": " + output_text(result, run)),
        figure_of(small.difference, percent < 0.01 ? "off by under 0.01%"
                                                   : fmt::format("off by up to {:.3g}%", percent)));
  }
  return figures.empty() ? figures : markup(R"(<div class="pictures">{}</div>)", figures);
}

/// Where they would make the page too large to post, those that differ most are kept.
Markup all_pictures(const Summary& summary) {
  std::multimap<double, std::size_t, std::greater<>> worst_first;
  for (std::size_t i = 0; i < summary.cases.size(); ++i) {
    double worst = -1;
    for (const ResultSummary& result : summary.cases[i].results) {
      const std::optional<Thumbnails>& small = result.record.thumbnails;
      if (small)
        worst = std::max(worst,
                         is_failure(result.record.status) ? HUGE_VAL : small->largest_difference);
    }
    if (worst >= 0) worst_first.emplace(worst, i);
  }
  constexpr std::size_t budget = 6U << 20U;
  std::size_t spent = 0;
  std::map<std::size_t, Markup> kept;
  for (const auto& [worst, i] : worst_first) {
    if (spent > budget) break;
    const bool open = kept.size() < most_open_cards;
    kept[i] =
        card_of(summary.cases[i].record.name, pictures_of(summary.cases[i], summary.run), open);
    spent += kept[i].source().size();
  }
  Markup cards;
  for (const auto& [i, card] : kept) cards += card;
  std::string ramp;
  for (const auto& [red, green, blue] : pictures::difference_colours)
    ramp += fmt::format(",rgb({} {} {})", red, green, blue);
  Markup keys = markup(
      R"html(<div class="keys"><span>Difference, as a share of the range: 0.01% <span class="ramp" style="background:linear-gradient(90deg{})"></span> 100%</span></div>)html",
      ramp);
  if (kept.size() < worst_first.size()) {
    keys += markup(
        R"(<p class="explanation">These are the {} of {} cases that differ most. report --case shows any other.</p>)",
        kept.size(), worst_first.size());
  }
  return cards_of(keys, cards);
}

}  // namespace

void add_evidence(Page& page, const Summary& summary) {
  page.section("Samples",
               "Two humps, or a slope over time, say more about the machine than a median can.",
               samples_of(summary));
  page.section("Trade-offs",
               "Speed against memory, and against the picture's quality. Each dot is one variant "
               "on one case.",
               trade_offs(summary));
  page.section(
      "Cold and warm",
      "The first call in a new process, against the warm calls that the verdicts are about.",
      cold_and_warm(summary));
  page.section("Stages",
               "From a new process to its first answer. The bars of one case share a scale.",
               stages(summary));
  page.section("Layer kinds", "Where one warm call's time goes, as each variant reports it.",
               layer_kinds(summary));
  page.section("Figures",
               summary.run.measured_here()
                   ? "Times are of one call; error is the relative L2 error."
                   : "Times are of one call.",
               summary.run.tunings().empty() ? table_of({results_grid(summary)}) : Markup());
  if (const Grid rates = rates_grid(summary);
      !rates.rows.empty() && summary.run.tunings().empty()) {
    page.section(
        "Throughput",
        "Each precision's speed, beside its error. GFLOP/s counts the direct algorithm's work.",
        table_of({rates}));
  }
  if (summary.is_weighted() && summary.run.tunings().empty()) {
    page.section("Weighted latency", "Each case's median time, by how often it counts.",
                 table_of({.grid = weighted_grid(summary), .has_total = true}));
  }
  page.section(
      "Pictures",
      "Each variant's answer to one check input, and where it differs from the exact answer.",
      all_pictures(summary));
}

}  // namespace decodebench::reports::html
