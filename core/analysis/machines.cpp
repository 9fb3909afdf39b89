#include "core/analysis/machines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

std::string kind_of(const CaseSummary& item) {
  const Machine& machine = item.record.machine;
  std::set<std::string> devices;
  for (const ResultSummary& result : item.results) {
    const auto name = result.record.device_identity.find("name");
    if (result.record.device != "cpu" && name != result.record.device_identity.end())
      devices.insert(name->second);
  }
  std::string kind = fmt::format("{}, {}", machine.cpu, count_of(machine.cores, "core"));
  for (const std::string& device : devices) kind += ", " + device;
  return kind;
}

}  // namespace

std::vector<MachineGroup> group_by_machine(std::vector<CaseSummary>& cases) {
  if (std::ranges::all_of(cases, [&](const CaseSummary& item) {
        return item.record.machine == cases.front().record.machine;
      }))
    return {};
  std::vector<MachineGroup> groups;
  std::vector<std::vector<std::size_t>> members;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const std::string kind = kind_of(cases[index]);
    const std::size_t place = std::ranges::find(groups, kind, &MachineGroup::kind) - groups.begin();
    if (place == groups.size()) groups.push_back({kind});
    groups[place].hosts.insert(cases[index].record.machine.host);
    members.resize(groups.size());
    members[place].push_back(index);
  }
  if (groups.size() == 1) return {};
  std::vector<CaseSummary> sorted;
  for (std::size_t place = 0; place < groups.size(); ++place) {
    groups[place].first = sorted.size();
    groups[place].count = members[place].size();
    for (const std::size_t index : members[place]) sorted.push_back(std::move(cases[index]));
  }
  cases = std::move(sorted);
  return groups;
}

}  // namespace decodebench::analysis
