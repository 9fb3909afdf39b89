// What `plugins` prints.
#include <fmt/core.h>

#include <map>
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
      text += wrap("'decodebench tune' searches " + join(names_of(variant.knobs), ", "), 6);
  }
  return text;
}

/// Returns the name of every workload that a library offers, or has a variant of.
std::set<std::string> workload_names(const campaign::Catalog& catalog) {
  std::set<std::string> names;
  for (const LibraryInfo& library : catalog.libraries()) {
    for (const WorkloadInfo& workload : library.workloads) names.insert(workload.name);
    for (const VariantInfo& variant : library.variants) names.insert(variant.workload);
  }
  return names;
}

std::string overview_text(const campaign::Catalog& catalog) {
  std::string text = "Workloads, and their variants\n";
  for (const std::string& workload : workload_names(catalog)) {
    std::vector<std::string> names;
    for (const VariantInfo& variant : catalog.variants(workload)) {
      if (std::ranges::count(names, variant.name) == 0) names.push_back(variant.name);
    }
    text += wrap(workload + ": " + (names.empty() ? "none" : join(names, ", ")), 2);
  }
  return text;
}

std::string device_names_text(std::span<const operations::DeviceState> devices) {
  std::string text = "Devices\n";
  for (const operations::DeviceState& device : devices) {
    Texts identity = device.identity;
    text += wrap(
        device.info.name + (device.unavailable.empty() ? ": " + identity["name"]
                                                       : " is unavailable: " + device.unavailable),
        2);
  }
  return text;
}

/// Lists the libraries that did not load. Those that failed for the same reason share it.
std::string rejected_text(const campaign::Catalog& catalog) {
  if (catalog.rejected().empty()) return "";
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> by_reason;
  for (const campaign::Catalog::Rejected& library : catalog.rejected())
    by_reason[{library.failure.message, library.failure.log}].push_back(library.path);
  TextTable table("l");
  for (const auto& [reason, paths] : by_reason) {
    table.add_message("Not loaded: " + reason.first, 0);
    table.add_log_tail(reason.second, 2);
    for (const std::string& path : paths) table.add_verbatim(path, 2);
  }
  return "\n" + table.render();
}

std::string libraries_text(const campaign::Catalog& catalog) {
  TextTable table("lll");
  table.add_wrapped("Libraries");
  for (const LibraryInfo& library : catalog.libraries())
    table.add_row({"  " + library.name, library.version, library.path});
  return table.render();
}

}  // namespace

std::string plugins_text(const campaign::Catalog& catalog,
                         std::span<const operations::DeviceState> devices) {
  std::string text =
      overview_text(catalog) + "\n" + device_names_text(devices) + rejected_text(catalog);
  const std::vector<WorkloadInfo> declared = catalog.workloads();
  for (const std::string& name : workload_names(catalog)) {
    const WorkloadInfo* workload = find_named(declared, name);
    text += "\n" + wrap(fmt::format("Workload {}: {}", name,
                                    workload != nullptr ? workload->help : "no library offers it"));
    if (workload != nullptr) text += parameters_text(workload->parameters);
    text += variants_text(catalog, name);
  }
  return text + "\n" + libraries_text(catalog);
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
