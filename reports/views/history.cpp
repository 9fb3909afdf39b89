// Builds the document for `history`, which shows the change points, an overview of all series, and
// then each series in full. It also builds the plain list for `runs`.
#include "core/base/text.hpp"
#include "reports/views/history_parts.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {

Document document_of(const History& history) {
  constexpr std::size_t max_open = 8;
  std::size_t open = 0;
  Blocks cards;
  for (const SeriesHistory& trend : history) {
    cards.push_back(
        make_group(Group::Frame::card,
                   {{Paragraph{series_subtitle(trend)}, html},
                    {Charts{{series_chart(trend, false, false), series_chart(trend, true, false)}}},
                    make_group(Group::Frame::aside,
                               {{points_table(trend, false),
                                 history.size() == 1 ? terminal_details | markdown | html : html}},
                               count_of(trend.series.points.size(), "run"))},
                   trend.title() + " · " + trend.series.variant,
                   (history.size() <= max_open || !trend.changes.empty()) && open++ < max_open));
  }
  const Table series = series_table(history, false);
  const Table changes = changes_table(history, false);
  const bool is_truncated = std::ranges::any_of(
      history, [](const SeriesHistory& trend) { return trend.series.has_older; });
  return {"History",
          std::string("A series is one case and variant on one machine.") +
              (is_truncated ? " Older runs are left out; --limit 0 takes all." : ""),
          {history_conclusions(history),
           {series, textual},
           section("Change points", changes_help, {{changes, terminal_details | markdown | html}}),
           section("Series", series_help, {{series}}, html),
           section("Charts", charts_help, std::move(cards))}};
}

Document document_of(std::span<const store::RunListing> runs) {
  if (runs.empty()) return {.blocks = {{Paragraph{"No runs."}}}};
  return {.blocks = {{runs_table(runs, false)}}};
}

}  // namespace decodebench::reports
