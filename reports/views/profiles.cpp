// Builds the section that says why a time changed, from the profiles that --profile stored.
#include "core/analysis/profiles.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

Table function_table(const ResultSummary& baseline, const ResultSummary& result) {
  Table table{"rrrl",
              {"change", shortened(baseline.record.variant, 24),
               shortened(result.record.variant, 24), "function"}};
  for (const analysis::FunctionTimes& times :
       analysis::changed_functions(baseline.record.profile, result.record.profile)) {
    const auto cell = [](double seconds) {
      return seconds > 0 ? time_cell(Seconds(seconds)) : Cell("none", 0);
    };
    table.rows.push_back(
        {{(times.change() < 0 ? "-" : "+") + format_time(Seconds(std::abs(times.change()))),
          times.change()},
         cell(times.before),
         cell(times.after),
         shortened(times.function, 70)});
  }
  return table;
}

}  // namespace

void add_profiles(Blocks& blocks, const Summary& summary) {
  Blocks cards;
  std::map<std::string, std::set<std::string>> cases_by_obstacle;
  for (const CaseSummary* item : worst_first(summary)) {
    const ResultSummary* baseline = item->result_of(item->baseline);
    for (const ResultSummary& result : item->results) {
      for (const std::string& remark : result.record.remarks) {
        if (remark.starts_with(no_profile_remark))
          cases_by_obstacle[remark.substr(no_profile_remark.size())].insert(item->record.name);
      }
      if (!result.speedup || result.record.profile.empty() || baseline->record.profile.empty())
        continue;
      const std::string title = fmt::format("{} on {}: {}", result.record.variant,
                                            item->record.name, verdict_text(*result.speedup, true));
      std::string caveat = result.speedup->is_change()
                               ? ""
                               : " No change was shown, so these differences may be noise.";
      if (std::ranges::count(result.record.remarks, same_code_remark) > 0)
        caveat += " " + std::string(same_code_remark);
      cards.push_back(make_group(
          Group::Frame::card,
          {{Paragraph{fmt::format("{}. These functions' own times changed most.{}", title, caveat)},
            textual},
           {Paragraph{std::string(trim(caveat))}, caveat.empty() ? nowhere : html},
           {function_table(*baseline, result)},
           {FlameGraph{analysis::merge_call_trees(baseline->record.profile, result.record.profile)},
            html}},
          title, cards.size() < max_open_cards));
    }
  }
  List obstacles;
  for (const auto& [obstacle, cases] : cases_by_obstacle)
    obstacles.items.push_back(fmt::format("There is no profile of {}: {}.",
                                          join(std::vector(cases.begin(), cases.end()), ", "),
                                          obstacle));
  cards.push_back({obstacles});
  blocks.push_back(section(
      "Why it changed",
      "Each function's own time in one call, from untimed runs under a profiler. In the flame "
      "graph, a function lies below its caller. It is red if its time grew, and blue if it shrank.",
      std::move(cards), textual | html));
}

}  // namespace decodebench::reports
