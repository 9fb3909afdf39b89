#include "core/analysis/history.hpp"

#include <fmt/core.h>

#include "core/analysis/differences.hpp"
#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

Texts traits_of(const store::Series& series) {
  Texts traits = case_traits(series.parameters, series.fingerprints, series.settings);
  traits.merge(variant_traits(series.options, series.env));
  traits.merge(machine_traits(series.machine));
  traits.merge(Texts{{"device", series.device}, {"workload", series.workload}});
  return traits;
}

void find_distinctions(const std::vector<SeriesHistory*>& same_named) {
  std::vector<Texts> traits;
  std::map<std::string, std::set<std::string>> values;
  std::map<std::string, std::size_t> series_count;
  for (const SeriesHistory* entry : same_named) {
    for (const auto& [name, text] : traits.emplace_back(traits_of(entry->series))) {
      values[name].insert(text);
      ++series_count[name];
    }
  }
  for (std::size_t i = 0; i < same_named.size(); ++i) {
    std::vector<std::string> parts;
    for (const auto& [name, text] : traits[i]) {
      if (values[name].size() > 1 || series_count[name] < same_named.size())
        parts.push_back(fmt::format("{}={}", name, text));
    }
    same_named[i]->distinction = join(parts, " ");
  }
}

}  // namespace

History build_history(std::vector<store::Series> all_series) {
  History history;
  for (store::Series& series : all_series) history.push_back({store::trend_of(std::move(series))});
  std::map<std::pair<std::string, std::string>, std::vector<SeriesHistory*>> by_name;
  for (SeriesHistory& entry : history)
    by_name[{entry.series.case_name, entry.series.variant}].push_back(&entry);
  for (const auto& [name, same_named] : by_name) find_distinctions(same_named);
  return history;
}

}  // namespace decodebench::analysis
