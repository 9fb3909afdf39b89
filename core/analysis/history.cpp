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

void tell_apart(const std::vector<SeriesHistory*>& namesakes) {
  std::vector<Texts> traits;
  std::map<std::string, std::set<std::string>> values;
  std::map<std::string, std::size_t> holders;
  for (const SeriesHistory* one : namesakes) {
    for (const auto& [name, text] : traits.emplace_back(traits_of(one->series))) {
      values[name].insert(text);
      ++holders[name];
    }
  }
  for (std::size_t i = 0; i < namesakes.size(); ++i) {
    std::vector<std::string> parts;
    for (const auto& [name, text] : traits[i]) {
      if (values[name].size() > 1 || holders[name] < namesakes.size())
        parts.push_back(fmt::format("{}={}", name, text));
    }
    namesakes[i]->distinction = join(parts, " ");
  }
}

}  // namespace

History trace(std::vector<store::Series> all) {
  History history;
  for (store::Series& series : all) history.push_back({store::trend_of(std::move(series))});
  std::map<std::pair<std::string, std::string>, std::vector<SeriesHistory*>> by_name;
  for (SeriesHistory& one : history)
    by_name[{one.series.case_name, one.series.variant}].push_back(&one);
  for (const auto& [name, namesakes] : by_name) tell_apart(namesakes);
  return history;
}

}  // namespace decodebench::analysis
