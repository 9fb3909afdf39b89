// The document of a history: what changed, every series at a glance, and then each in full. And
// the plain list of runs.
#include "core/base/text.hpp"
#include "reports/views/history_parts.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {

Document document_of(const History& history) {
  constexpr std::size_t most_open = 8;
  std::size_t open = 0;
  Blocks cards;
  for (const SeriesHistory& one : history) {
    cards.push_back(
        framed(Group::Frame::card,
               {{Paragraph{where_measured(one)}, page},
                {Charts{{chart_of(one, false, false), chart_of(one, true, false)}}},
                framed(Group::Frame::aside,
                       {{points_grid(one, false), history.size() == 1 ? prose | page : page}},
                       count_of(one.series.points.size(), "run"))},
               one.title() + " · " + one.series.variant,
               (history.size() <= most_open || !one.changes.empty()) && open++ < most_open));
  }
  const Grid series = series_grid(history, false);
  const Grid changes = changes_grid(history, false);
  const Paragraph lead =
      history.empty()
          ? Paragraph{"No series."}
          : Paragraph{changes.rows.empty() ? "No change points." : "Change points:", true};
  const bool cut =
      std::ranges::any_of(history, [](const SeriesHistory& one) { return one.series.has_older; });
  return {"History",
          std::string("A series is one case and variant on one machine.") +
              (cut ? " Older runs are left out; --limit 0 takes all." : ""),
          {framed(Group::Frame::answers, {{lead_of(history), page}}),
           {series, prose},
           section("Change points", changes_help, {{lead, prose}, {changes}}),
           section("Series", series_help, {{series}}, page),
           section("Charts", charts_help, std::move(cards))}};
}

Document document_of(std::span<const store::RunListing> runs) {
  if (runs.empty()) return {.blocks = {{Paragraph{"No runs."}}}};
  return {.blocks = {{runs_grid(runs, false)}}};
}

}  // namespace decodebench::reports
