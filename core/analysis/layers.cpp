#include "core/analysis/layers.hpp"

#include <algorithm>
#include <cmath>

namespace decodebench::analysis {

NumberList time_breakdown(const ResultRecord& result, bool by_layer) {
  NumberList parts =
      by_layer ? result.layers : NumberList(result.spans.begin(), result.spans.end());
  std::erase_if(parts,
                [](const auto& part) { return !(part.second > 0) || !std::isfinite(part.second); });
  return parts;
}

LayerTable layer_table(const CaseSummary& item, bool by_layer) {
  LayerTable table;
  for (const ResultSummary& result : item.results) {
    if (result.times && !time_breakdown(result.record, by_layer).empty())
      table.results.insert(result.record.baseline ? table.results.begin() : table.results.end(),
                           &result);
  }
  for (std::size_t column = 0; column < table.results.size(); ++column) {
    // A layer that the earlier variants lack is inserted after this variant's previous layer.
    auto next = table.rows.begin();
    for (const auto& [name, seconds] : time_breakdown(table.results[column]->record, by_layer)) {
      auto row = std::ranges::find(table.rows, name, &decltype(table.rows)::value_type::first);
      if (row == table.rows.end())
        row = table.rows.emplace(next, name,
                                 std::vector<std::optional<Seconds>>(table.results.size()));
      row->second[column] = Seconds(seconds);
      next = row + 1;
    }
  }
  return table;
}

}  // namespace decodebench::analysis
