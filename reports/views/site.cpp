// The documents of a site: its index, and a page for each series.
#include "reports/views/history_parts.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

Cell link_to_index() { return leading_to("All of the history", index_page, true); }

}  // namespace

std::string series_page(const std::string& identity) {
  // A store from elsewhere may hold any text there.
  std::string name = identity;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return "series-" + name + ".html";
}

Document index_document(const History& history, std::span<const store::RunListing> runs) {
  const Grid changes = changes_grid(history, true);
  const auto toned = [&](const char* tone) {
    Grid some{
        .alignment = changes.alignment, .headings = changes.headings, .styles = changes.styles};
    for (std::size_t i = 0; i < changes.rows.size(); ++i) {
      if (changes.tones[i] == tone) some.rows.push_back(changes.rows[i]);
    }
    some.tones.assign(some.rows.size(), tone);
    return some;
  };
  return {"History",
          "A series is one case and variant on one machine.",
          {framed(Group::Frame::answers, {{lead_of(history)}}),
           section("What regressed", changes_help, {{toned("slower")}}),
           section("What improved", "", {{toned("faster")}}),
           section("Series", series_help, {{series_grid(history, true)}}),
           section("Runs", "", {{runs_grid(runs, true)}})}};
}

Document series_document(const SeriesHistory& one) {
  return {one.title() + " · " + one.series.variant,
          where_measured(one),
          {section("Charts", charts_help,
                   {framed(Group::Frame::panel,
                           {{Charts{{chart_of(one, false, true), chart_of(one, true, true)}}}})}),
           section("Change points", changes_help, {{changes_grid({&one, 1}, true)}}),
           section("Runs", "", {{points_grid(one, true)}})},
          link_to_index()};
}

void link_to_history(Document& document, std::int64_t run, const History& history) {
  Grid all = series_grid({}, true);
  for (const SeriesHistory& one : history) {
    if (std::ranges::count(one.series.points, run, &store::Point::run) > 0)
      all.rows.push_back(series_grid({&one, 1}, true).rows.front());
  }
  document.blocks.push_back(section("History", series_help, {{all}}));
  document.parent = link_to_index();
}

}  // namespace decodebench::reports
