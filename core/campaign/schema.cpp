#include "core/campaign/schema.hpp"

#include <nlohmann/json.hpp>

#include "core/campaign/commands.hpp"
#include "core/campaign/keys.hpp"
#include "core/campaign/parameters.hpp"
#include "core/campaign/settings.hpp"

namespace decodebench::campaign {
namespace {

using Json = nlohmann::ordered_json;

Json of_type(std::initializer_list<const char*> types) { return {{"type", std::vector(types)}}; }
Json any_of(const Json& forms) { return {{"anyOf", forms}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}, {"minItems", 1}}; }
Json one_or_more(const Json& item) { return any_of({item, list_of(item)}); }
Json any_text() { return of_type({"string", "number", "boolean"}); }

Json text_with_examples(const std::set<std::string>& names) {
  Json schema = any_text();
  schema["examples"] = names;
  return schema;
}

Json mapping(const Json& properties, bool closed = true) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", !closed}};
}

/// Describes an object with only these keys. `forms` has their schemas; the default is any text.
Json mapping(std::span<const Key> keys, const Json& forms) {
  Json properties = Json::object();
  for (const Key& key : keys) {
    const std::string name(key.name);
    properties[name] = forms.value(name, any_text());
    properties[name]["description"] = key.help;
  }
  return mapping(properties);
}

Json value_schema(const ParameterInfo& parameter) {
  const auto text_matching = [](const char* pattern) {
    return Json{{"type", "string"}, {"pattern", pattern}};
  };
  Json number = of_type({parameter.type == DCB_TYPE_INTEGER ? "integer" : "number"});
  if (parameter.minimum != parameter.maximum)
    number.update({{"minimum", parameter.minimum}, {"maximum", parameter.maximum}});
  Json forms = Json::array({of_type({"null"})});
  if (!parameter.words.empty()) forms += Json{{"enum", parameter.words}};
  if (parameter.type == DCB_TYPE_BOOL) {
    forms += of_type({"boolean"});
    forms += Json{{"enum", {"yes", "no", "on", "off", "true", "false", 0, 1}}};
  } else if (parameter.type == DCB_TYPE_TEXT || parameter.type == DCB_TYPE_PATH) {
    if (parameter.words.empty() || parameter.type == DCB_TYPE_PATH) forms += any_text();
  } else {
    forms += number;
    forms += parameter.type > DCB_TYPE_PATH
                 ? text_matching(R"(^\+?[0-9.]+([eE][-+]?[0-9]+)? *[a-zA-Zµ]*$)")
                 : text_matching(R"(^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$)");
  }
  Json schema = any_of(forms);
  schema["description"] = parameter.help + " (" + describe_type(parameter) +
                          (parameter.default_text ? "; default " + *parameter.default_text : "") +
                          ")";
  return schema;
}

Json case_schema(std::span<const ParameterInfo> parameters, bool closed) {
  Json values = Json::object();
  Json axes = Json::object();
  Json measure = Json::object();
  for (const std::span<const ParameterInfo> table : {parameters, settings_table()}) {
    for (const ParameterInfo& parameter : table) {
      values[parameter.name] = value_schema(parameter);
      axes[parameter.name] =
          any_of({one_or_more(values[parameter.name]), mapping(Json{{"file", any_text()}})});
      constexpr std::string_view inner = "measure.";
      if (parameter.name.starts_with(inner))
        measure[parameter.name.substr(inner.size())] = values[parameter.name];
    }
  }
  const Json rule = of_type({"object"});
  axes.emplace("exclude", one_or_more(rule));
  axes.emplace("device", one_or_more(any_text()));
  values.emplace("device", any_text());
  measure["device"] = any_text();
  // This pattern allows VARIANT.OPTION and measure.device.
  const Json dotted{{R"(^(?!measure\.).+\.|^measure\.device$)", true}};
  Json matrix = mapping(axes, closed);
  matrix["patternProperties"] = dotted;
  values.update(
      {{"name", any_text()}, {"matrix", matrix}, {"measure", mapping(measure)}, {"<<", true}});
  Json schema = mapping(values, closed);
  schema["type"] = {"object", "null"};
  schema["patternProperties"] = dotted;
  return schema;
}

Json when(const Json& condition, const Json& consequence) {
  return {{"if", condition}, {"then", consequence}};
}
Json key_is(const std::string& key, const std::string& value) {
  return {{"type", "object"},
          {"properties", {{key, {{"const", value}}}}},
          {"required", Json::array({key})}};
}

/// Returns the extra rules for `defaults`, `cases` and `variants` in a campaign on this workload.
Json workload_schema(const WorkloadInfo& workload, const std::string& case_id,
                     const Catalog& catalog) {
  std::map<std::string, Json> options;
  for (const VariantInfo& variant : catalog.variants(workload.name)) {
    Json& schemas = options.try_emplace(variant.name, Json::object()).first->second;
    for (const ParameterInfo& option : variant.options) {
      // The same option may take other values on another device, so allow the union.
      const Json schema = value_schema(option);
      if (!schemas.emplace(option.name, Json(schema)).second) {
        for (const Json& form : schema["anyOf"]) schemas[option.name]["anyOf"] += form;
      }
    }
  }
  Json variant{{"examples", Json::array()}, {"allOf", Json::array({true})}};
  for (const auto& [name, properties] : options) {
    variant["examples"] += name;
    Json by_name = key_is("name", name);
    by_name["properties"]["use"] = false;
    Json selects_variant = any_of({key_is("use", name), by_name});
    selects_variant["properties"] = {{"plugin", false}, {"python", false}};
    variant["allOf"] +=
        when(selects_variant, mapping(Json{{"options", mapping(properties)}}, false));
  }
  const Json item{{"$ref", "#/definitions/" + case_id}};
  return {{"defaults", item}, {"cases", {{"items", item}}}, {"variants", {{"items", variant}}}};
}

}  // namespace

std::string json_schema(const Catalog& catalog) {
  std::set<std::string> devices{"auto"};
  for (const DeviceInfo& device : catalog.devices()) devices.insert(device.name);
  std::set<std::string> workloads;
  Json definitions{{"case", case_schema({}, false)}};
  Json rules = Json::array({true});
  for (const WorkloadInfo& workload : catalog.workloads()) {
    if (!workloads.insert(workload.name).second) continue;
    const std::string id = "case-" + std::to_string(workloads.size());
    definitions[id] = case_schema(workload.parameters, true);
    rules += when(key_is("workload", workload.name),
                  mapping(workload_schema(workload, id, catalog), false));
  }

  Json variant =
      mapping(variant_keys, {{"options", of_type({"object"})},
                             {"matrix", of_type({"object"})},
                             {"tuned", value_schema({.type = DCB_TYPE_BOOL})},
                             {"min_psnr_db", value_schema({.type = DCB_TYPE_REAL})},
                             {"device", text_with_examples(devices)},
                             {"env", {{"type", "object"}, {"additionalProperties", any_text()}}}});
  variant["properties"]["<<"] = true;
  for (const ParameterInfo& option : command_options()) {
    variant["properties"].emplace(option.name, value_schema(option));
    variant["dependencies"][option.name] = Json::array({"command"});
  }
  const Json of_commands{
      {"variants", list_of({{"type", "object"}, {"required", Json::array({"command"})}})}};
  rules += any_of({Json{{"required", Json::array({"workload"})}}, mapping(of_commands, false)});
  const Json percent = value_schema({.type = DCB_TYPE_REAL, .help = "A percentage"});
  Json target = mapping(target_keys, {{"improvement_percent", one_or_more(percent)},
                                      {"allow_coarser", value_schema({.type = DCB_TYPE_BOOL})}});
  target["required"] = {"improvement_percent"};
  const Json any_case{{"allOf", {{{"$ref", "#/definitions/case"}}}}};
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "decodebench campaign"}};
  schema.update(mapping(
      campaign_keys, {{"workload", text_with_examples(workloads)},
                      {"device", text_with_examples(devices)},
                      {"variants", any_of({any_text(), list_of(any_of({any_text(), variant}))})},
                      {"target", target},
                      {"defaults", any_case},
                      {"cases", list_of(any_case)},
                      {"plugins", any_of({any_text(), {{"type", "array"}, {"items", any_text()}}})},
                      {"seed", value_schema({.type = DCB_TYPE_INTEGER})}}));
  schema.update({{"required", Json::array({"variants"})},
                 {"patternProperties", {{"^(x-|<<$)", true}}},
                 {"allOf", rules},
                 {"definitions", definitions}});
  return schema.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace decodebench::campaign
