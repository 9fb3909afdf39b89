#include "core/campaign/identity.hpp"

#include <fmt/format.h>

#include "core/base/hash.hpp"
#include "core/campaign/parameters.hpp"

namespace decodebench::campaign {
namespace {

template <class Map>
std::string hash_of(const Map& map) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : map) {
    parts.push_back(name);
    parts.push_back(to_text(Value(value)));
  }
  return hash_parts(parts);
}

}  // namespace

Values changed_values(std::span<const ParameterInfo> table, const Arguments& arguments,
                      const Location& error_location) {
  Values changed;
  for (const ParameterInfo& parameter : table) {
    if (!arguments.given.contains(parameter.name)) continue;
    const Value& value = arguments.values.at(parameter.name);
    if (!parameter.default_text ||
        value != parse_plugin_value(parameter, *parameter.default_text, error_location)) {
      changed[parameter.name] = value;
    }
  }
  return changed;
}

std::string case_identity(const WorkloadInfo& workload, const PlannedCase& item,
                          const Location& error_location) {
  Values changed = changed_values(workload.parameters, item.parameters, error_location);
  for (const ParameterInfo& parameter : workload.parameters) {
    if (parameter.type == DCB_TYPE_PATH) changed.erase(parameter.name);
  }
  std::vector<std::string> parts{workload.name,
                                 hash_of(changed),
                                 hash_of(item.problem.notes.identity),
                                 item.settings.repeat_inputs ? "repeat" : "fresh",
                                 item.settings.cold_cache ? "cold" : "warm",
                                 std::string(name_of(item.settings.stage))};
  if (item.settings.judges_cpu_time) parts.emplace_back("CPU time");
  for (const TensorSpec& input : item.problem.inputs) {
    parts.push_back(fmt::format("{}", fmt::join(input.shape, "x")));
  }
  return hash_parts(parts);
}

std::string series_identity(const PlannedCase& item, const PlannedVariant& variant,
                            const Machine& machine) {
  // A driver upgrade should show as a change within a series, as a new build does.
  Texts device = variant.device.notes.identity;
  device.erase("driver");
  device.erase("address");
  return hash_parts({item.identity,
                     variant.series_name.empty() ? variant.name : variant.series_name,
                     variant.info.name, hash_of(variant.changed_options), hash_of(variant.env),
                     variant.device.label(), hash_of(device), machine.host, machine.cpu,
                     std::to_string(machine.cores)});
}

}  // namespace decodebench::campaign
