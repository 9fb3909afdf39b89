// Builds the documents of a history site: its index, and a page for each series.
#include "reports/views/history_parts.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

Cell link_to_index() { return with_link("All of the history", index_page, true); }

}  // namespace

std::string series_page(const std::string& identity) {
  // Someone else's store could hold any text as an identity, so it is made safe for a file name.
  std::string name = identity;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return "series-" + name + ".html";
}

Document index_document(const History& history, std::span<const store::RunListing> runs) {
  const Table changes = changes_table(history, true);
  const auto changes_of_class = [&](const char* css_class) {
    Table subset{.alignment = changes.alignment,
                 .headings = changes.headings,
                 .column_classes = changes.column_classes};
    for (std::size_t i = 0; i < changes.rows.size(); ++i) {
      if (changes.row_classes[i] == css_class) subset.rows.push_back(changes.rows[i]);
    }
    subset.row_classes.assign(subset.rows.size(), css_class);
    return subset;
  };
  return {"History",
          "A series is one case and variant on one machine.",
          {history_conclusions(history),
           section("What regressed", changes_help, {{changes_of_class("slower")}}),
           section("What improved", "", {{changes_of_class("faster")}}),
           section("Series", series_help, {{series_table(history, true)}}),
           section("Runs", "", {{runs_table(runs, true)}})}};
}

Document series_document(const SeriesHistory& trend) {
  return {
      trend.title() + " · " + trend.series.variant,
      series_subtitle(trend),
      {history_conclusions({&trend, 1}),
       section("Charts", charts_help,
               {make_group(Group::Frame::panel, {{Charts{{series_chart(trend, false, true),
                                                          series_chart(trend, true, true)}}}})}),
       section("Change points", changes_help, {{changes_table({&trend, 1}, true)}}),
       section("Runs", "", {{points_table(trend, true)}})},
      "",
      link_to_index()};
}

void link_to_history(Document& document, std::int64_t run, const History& history) {
  Table table = series_table({}, true);
  for (const SeriesHistory& trend : history) {
    if (std::ranges::count(trend.series.points, run, &store::Point::run) > 0)
      table.rows.push_back(series_table({&trend, 1}, true).rows.front());
  }
  document.blocks.push_back(section("History", series_help, {{table}}));
  document.parent = link_to_index();
}

}  // namespace decodebench::reports
