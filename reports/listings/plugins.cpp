// What `plugins` prints.
#include <fmt/core.h>

#include <set>

#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"
#include "reports/data/json.hpp"
#include "reports/listings/listings.hpp"
#include "reports/writers/text_table.hpp"

namespace decodebench::reports {
namespace {

std::string parameters_text(std::span<const ParameterInfo> parameters) {
  std::string text;
  for (const ParameterInfo& parameter : parameters) {
    std::string usage = campaign::describe_type(parameter);
    if (parameter.default_text) usage += "; default " + *parameter.default_text;
    if (parameter.required) usage += "; required";
    text += wrap(fmt::format("{}: {} ({})", parameter.name, parameter.help, usage), 6);
  }
  return text;
}

Json parameters_json(std::span<const ParameterInfo> parameters) {
  constexpr std::array types{"bool", "integer", "real", "text", "path", "bytes", "seconds"};
  Json list = Json::array();
  for (const ParameterInfo& parameter : parameters) {
    const bool bounded = parameter.minimum != parameter.maximum;
    list += Json{{"name", parameter.name},
                 {"type", types.at(static_cast<std::size_t>(parameter.type - DCB_TYPE_BOOL))},
                 {"help", parameter.help},
                 {"default", parameter.default_text},
                 {"words", parameter.words},
                 {"minimum", bounded ? Json(parameter.minimum) : Json()},
                 {"maximum", bounded ? Json(parameter.maximum) : Json()},
                 {"required", parameter.required}};
  }
  return list;
}

std::string variants_text(const campaign::Catalog& catalog, const std::string& workload) {
  std::string text;
  std::set<std::pair<std::string, std::string>> seen;
  for (const VariantInfo& variant : catalog.variants(workload)) {
    if (!seen.emplace(variant.name, variant.device).second) {
      text += wrap(fmt::format("variant {} on {}: the one in {} is hidden by the one above",
                               variant.name, variant.device, variant.library),
                   2);
      continue;
    }
    text +=
        wrap(fmt::format("variant {} on {}: {}", variant.name, variant.device, variant.help), 2) +
        parameters_text(variant.options);
    if (!variant.knobs.empty())
      text += wrap("tune searches " + join(names_of(variant.knobs), ", "), 6);
  }
  return text;
}

}  // namespace

std::string plugins_text(const campaign::Catalog& catalog,
                         std::span<const operations::DeviceState> devices) {
  TextTable libraries("lll");
  libraries.add_wrapped("Libraries");
  std::vector<std::string> workloads = names_of(catalog.workloads());
  for (const LibraryInfo& library : catalog.libraries()) {
    libraries.add_row({"  " + library.name, library.version, library.path});
    for (const VariantInfo& variant : library.variants) workloads.push_back(variant.workload);
  }
  for (const campaign::Catalog::Rejected& library : catalog.rejected()) {
    libraries.add_message(fmt::format("not loaded: {}: {}", library.path, library.failure.message),
                          2);
    libraries.add_log_tail(library.failure.log, 6);
  }
  std::string text = libraries.render() + "\nDevices\n";
  for (const operations::DeviceState& device : devices) {
    Texts identity = device.identity;
    text += wrap(
        device.info.name + ": " +
            (device.unavailable.empty() ? identity["name"] : "unavailable: " + device.unavailable),
        2);
  }
  const std::vector<WorkloadInfo> declared = catalog.workloads();
  for (const std::string& name : std::set(workloads.begin(), workloads.end())) {
    const WorkloadInfo* workload = find_named(declared, name);
    text += "\n" + wrap(fmt::format("Workload {}: {}", name,
                                    workload != nullptr ? workload->help : "no library offers it"));
    if (workload != nullptr) text += parameters_text(workload->parameters);
    text += variants_text(catalog, name);
  }
  return text;
}

std::string plugins_json(const campaign::Catalog& catalog,
                         std::span<const operations::DeviceState> devices) {
  Json document{{"schema", json_schema}};
  for (const char* list : {"libraries", "rejected", "devices", "workloads", "variants"}) {
    document[list] = Json::array();
  }
  for (const LibraryInfo& library : catalog.libraries()) {
    document["libraries"] += Json{{"name", library.name},
                                  {"version", library.version},
                                  {"path", library.path},
                                  {"hash", library.hash}};
    for (const WorkloadInfo& workload : library.workloads) {
      document["workloads"] += Json{{"name", workload.name},
                                    {"help", workload.help},
                                    {"library", library.path},
                                    {"reference", workload.reference},
                                    {"tolerances", workload.tolerances},
                                    {"parameters", parameters_json(workload.parameters)}};
    }
    for (const VariantInfo& variant : library.variants) {
      document["variants"] += Json{{"name", variant.name},
                                   {"workload", variant.workload},
                                   {"device", variant.device},
                                   {"help", variant.help},
                                   {"library", library.path},
                                   {"options", parameters_json(variant.options)},
                                   {"knobs", names_of(variant.knobs)}};
    }
  }
  for (const campaign::Catalog::Rejected& library : catalog.rejected()) {
    document["rejected"] += Json{{"path", library.path},
                                 {"reason", library.failure.message},
                                 {"log", text_or_null(library.failure.log)}};
  }
  for (const operations::DeviceState& device : devices) {
    document["devices"] += Json{{"name", device.info.name},
                                {"help", device.info.help},
                                {"library", device.info.library},
                                {"available", device.unavailable.empty()},
                                {"reason", text_or_null(device.unavailable)},
                                {"identity", device.identity}};
  }
  return dump(document);
}

}  // namespace decodebench::reports
