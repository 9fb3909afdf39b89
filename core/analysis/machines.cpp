#include "core/analysis/machines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

std::string machine_kind(const CaseSummary& item) {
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
    const std::string kind = machine_kind(cases[index]);
    const std::size_t group = std::ranges::find(groups, kind, &MachineGroup::kind) - groups.begin();
    if (group == groups.size()) groups.push_back({kind});
    groups[group].hosts.insert(cases[index].record.machine.host);
    members.resize(groups.size());
    members[group].push_back(index);
  }
  if (groups.size() == 1) return {};
  std::vector<CaseSummary> sorted;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    groups[group].first = sorted.size();
    groups[group].count = members[group].size();
    for (const std::size_t index : members[group]) sorted.push_back(std::move(cases[index]));
  }
  cases = std::move(sorted);
  return groups;
}

}  // namespace decodebench::analysis
