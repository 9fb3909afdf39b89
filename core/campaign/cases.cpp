#include "core/campaign/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/campaign/identity.hpp"
#include "core/campaign/matrix.hpp"
#include "core/campaign/parameters.hpp"

namespace decodebench::campaign {
namespace {

/// A case before its matrix is expanded.
struct CaseTemplate {
  std::string name;
  std::vector<Node> entries;
  std::vector<Node> axes;  ///< An axis is a map entry whose items are its values.
  std::vector<Exclusion> exclusions;
  std::shared_ptr<const Source> source;  ///< The campaign's file.
  std::vector<std::string> naming_keys;  ///< An unnamed case is named after these keys' values.
};

class CaseExpander {
 public:
  CaseExpander(const WorkloadInfo& workload, const std::vector<std::string>& variants)
      : workload_(workload), variants_(variants) {}

  /// Adds a mapping's entries to `item`, replacing any that have the same keys.
  void apply(CaseTemplate& item, const std::vector<Node>& entries) const {
    for (const Node& entry : entries) {
      if (entry.name == "name") {
        item.name = trim(entry.as_text("name"));
      } else if (entry.name == "matrix") {
        apply_matrix(item, entry, entries);
      } else if (entry.name == "measure") {
        for (Node inner : entry.as_map("measure")) {
          inner.name = "measure." + inner.name;
          set_value(item, inner);
        }
      } else {
        set_value(item, entry);
      }
    }
  }

  void expand(const CaseTemplate& item, const Location& where, std::vector<CaseDraft>& drafts) {
    const std::size_t count = count_combinations(item.axes, max_cases);
    if (drafts.size() + count > max_cases) {
      where.refuse(fmt::format("this makes more than {} cases, which is the limit", max_cases));
    }
    for (std::size_t combination = 0; combination < count; ++combination) {
      std::optional<CaseDraft> draft = make_draft(item, combination, count, where);
      if (!draft) continue;
      const auto [first, is_new] = line_by_name_.emplace(draft->planned.name, where.line);
      if (!is_new) {
        where.refuse(fmt::format("the case on line {} is also called '{}'; give each its own name",
                                 first->second, draft->planned.name));
      }
      draft->planned.position = std::ssize(drafts);
      drafts.push_back(std::move(*draft));
    }
  }

  /// Returns whether a key sets the variants' device or options. A workload's parameter takes
  /// precedence, so if one is called `device`, users must write `measure.device`.
  [[nodiscard]] bool is_variant_override(const std::string& key) const {
    const std::size_t dot = key.rfind('.');
    const std::string owner = key.substr(0, dot);
    return find_named(workload_.parameters, key) == nullptr &&
           (key == "device" || key == "measure.device" ||
            (dot != std::string::npos && owner != "measure" &&
             (owner == "options" || std::ranges::count(variants_, owner) > 0)));
  }

 private:
  /// Finds the setting or parameter that an entry sets. Refuses an unknown key.
  [[nodiscard]] const ParameterInfo& parameter_for(const Node& entry) const {
    static const ParameterInfo any_text{.name = "a device or an option"};
    if (is_variant_override(entry.name)) return any_text;
    const std::span<const ParameterInfo> settings = settings_table();
    if (const auto* setting = find_named(settings, entry.name)) return *setting;
    if (const auto* parameter = find_named(workload_.parameters, entry.name)) return *parameter;
    std::vector<std::string> names = names_of(workload_.parameters);
    for (const ParameterInfo& setting : settings) names.push_back(setting.name);
    names.insert(names.end(), {"name", "matrix", "device"});
    entry.refuse_key(fmt::format("unknown parameter '{}' for {}", entry.name, workload_.name),
                     names);
  }

  /// Validates and stores an entry. An empty value removes the key's earlier value or axis.
  void set_value(CaseTemplate& item, const Node& entry) const {
    const ParameterInfo& parameter = parameter_for(entry);
    const auto has_same_key = [&](const Node& existing) { return existing.name == entry.name; };
    const std::size_t replaced =
        std::erase_if(item.axes, has_same_key) + std::erase_if(item.entries, has_same_key);
    const bool from_flag = entry.where.line == 0;
    if (entry.kind == Node::Kind::null && (replaced > 0 || from_flag)) return;
    parse_value(parameter, entry);
    item.entries.push_back(entry);
  }

  void apply_matrix(CaseTemplate& item, const Node& matrix,
                    const std::vector<Node>& siblings) const {
    if (matrix.as_map("matrix").empty()) {
      matrix.where.refuse("the matrix is empty; write it as 'matrix: {height: [256, 512]}'");
    }
    for (Node axis : matrix.items) {
      if (axis.name == "exclude" && find_named(workload_.parameters, axis.name) == nullptr) {
        add_exclusions(item, axis);
        continue;
      }
      const ParameterInfo& parameter = parameter_for(axis);
      if (find_named(siblings, axis.name) != nullptr) {
        axis.name_where.refuse(
            fmt::format("{} is both in the matrix and beside it; keep one", axis.name));
      }
      axis.items = axis_values(axis);
      std::set<Value> seen;
      for (const Node& value : axis.items) {
        if (!seen.insert(parse_value(parameter, value)).second) {
          value.where.refuse(fmt::format("{} lists {} twice", axis.name, value.text));
        }
      }
      std::erase_if(item.entries, [&](const Node& existing) { return existing.name == axis.name; });
      set_entry(item.axes, axis);
    }
  }

  void add_exclusions(CaseTemplate& item, const Node& exclude) const {
    for (const Exclusion& exclusion : read_exclusions(exclude)) {
      for (const Node& condition : exclusion.conditions) {
        for (const Node& value : condition.items) parse_value(parameter_for(condition), value);
      }
      for (const Node& variant : exclusion.variants) {
        if (std::ranges::count(variants_, variant.as_text("variant")) > 0) continue;
        variant.where.refuse(fmt::format("the campaign has no variant '{}'; {}", variant.text,
                                         suggest(variant.text, variants_)));
      }
      item.exclusions.push_back(exclusion);
    }
  }

  /// Marks the excluded variants, or the whole case, as skipped. Returns false to drop the case.
  bool apply_exclusions(const CaseTemplate& item, std::vector<Node>& entries,
                        CaseDraft& draft) const {
    const auto has_value = [&](const Node& value) {
      const ParameterInfo& parameter = parameter_for(value);
      const Value wanted = parse_value(parameter, value);
      if (const Node* own = find_named(entries, value.name))
        return parse_value(parameter, *own) == wanted;
      return parameter.default_text &&
             parse_plugin_value(parameter, *parameter.default_text, value.where) == wanted;
    };
    for (const Exclusion& exclusion : item.exclusions) {
      if (!exclusion.applies(has_value)) continue;
      for (const Node& variant : exclusion.variants) {
        draft.skipped_variants[variant.text] = exclusion.reason.value_or("the matrix excludes it");
      }
      if (!exclusion.variants.empty()) continue;
      if (!exclusion.reason) return false;
      set_entry(entries, scalar_node("skip", *exclusion.reason, draft.where));
    }
    return true;
  }

  /// Returns "key=value" for a case's name. Numbers are normalised, but paths, sizes and durations
  /// stay as they were written.
  [[nodiscard]] std::string label(const Node& entry) const {
    const ParameterInfo& parameter = parameter_for(entry);
    const bool as_written = parameter.type >= DCB_TYPE_PATH;
    return entry.name + "=" + (as_written ? entry.text : to_text(parse_value(parameter, entry)));
  }

  /// Builds one combination of the matrix, or returns nullopt if an exclusion drops it.
  [[nodiscard]] std::optional<CaseDraft> make_draft(const CaseTemplate& item,
                                                    std::size_t combination, std::size_t count,
                                                    const Location& where) const {
    std::vector<Node> entries = item.entries;
    std::vector<std::string> name_parts;
    if (!item.name.empty()) name_parts.push_back(item.name);
    for (const Node& entry : entries) {
      if (item.name.empty() && std::ranges::count(item.naming_keys, entry.name) > 0)
        name_parts.push_back(label(entry));
    }
    for (const Node& value : nth_combination(item.axes, combination, count)) {
      entries.push_back(value);
      // A value from an axis's file may be long, so it is named as FILE:LINE.
      const bool from_file = value.where.line > 0 && value.where.source != item.source;
      const std::string file = std::filesystem::path(value.where.source->name).filename();
      name_parts.push_back(from_file ? fmt::format("{}:{}", file, value.where.line) : label(value));
    }
    CaseDraft draft;
    draft.where = where;
    if (!apply_exclusions(item, entries, draft)) return std::nullopt;
    std::ranges::copy_if(entries, std::back_inserter(draft.variant_overrides),
                         [&](const Node& entry) { return is_variant_override(entry.name); });
    draft.planned.name = name_parts.empty() ? workload_.name : join(name_parts, " ");
    draft.planned.parameters = bind_arguments(workload_.parameters, entries, where);
    draft.planned.settings = read_settings(entries, where);
    for (const Node& entry : entries) draft.key_locations[entry.name] = entry.name_where;
    return draft;
  }

  const WorkloadInfo& workload_;
  const std::vector<std::string>& variants_;
  std::map<std::string, int> line_by_name_;
};

}  // namespace

std::vector<CaseDraft> expand_cases(const WorkloadInfo& workload,
                                    const std::vector<std::string>& variants, const Node* defaults,
                                    const Node* cases, const std::vector<Node>& overrides,
                                    const Location& campaign) {
  CaseExpander expander(workload, variants);
  CaseTemplate base{.source = campaign.source};
  if (defaults != nullptr) expander.apply(base, defaults->as_map("defaults"));

  std::vector<Node> listed(1);
  listed.front().where = defaults != nullptr ? defaults->where : campaign;
  if (cases != nullptr) {
    listed = cases->as_list("cases");
    if (listed.empty()) cases->where.refuse("cases is empty; list one, or leave the key out");
  }
  std::vector<CaseDraft> drafts;
  for (const Node& node : listed) {
    CaseTemplate item = base;
    expander.apply(item, node.as_map("a case"));
    expander.apply(item, overrides);
    item.naming_keys = names_of(cases != nullptr ? node.items : item.entries);
    // Only keys that change the work go into the name. Sample counts or a `skip` do not.
    std::erase_if(item.naming_keys, [&](const std::string& key) {
      return find_named(workload.parameters, key) == nullptr &&
             !expander.is_variant_override(key) && key != "stage" && key != "cache" &&
             key != "inputs" && key != "input";
    });
    expander.expand(item, node.where, drafts);
  }
  if (drafts.empty()) campaign.refuse("exclude leaves no case");
  return drafts;
}

PlannedCase resolve_case(CaseDraft draft, const WorkloadInfo& workload, Inspector& inspector) {
  PlannedCase& item = draft.planned;
  try {
    if (!item.settings.skip && !workload.library.empty()) {
      item.problem = inspector.resolve({workload.library, workload.name, item.parameters,
                                        item.settings.input, workload.interpreter});
    }
  } catch (const Failure& failure) {
    if (failure.status != Status::skipped) {
      const auto key = draft.key_locations.find(failure.subject);
      (key != draft.key_locations.end() ? key->second : draft.where)
          .refuse(failure.bad_input
                      ? failure.message
                      : fmt::format("{} failed on this case: {}", workload.name, failure.message));
    }
    item.settings.skip = failure.message;
  }
  if (draft.device_error) {
    item.settings.skip = draft.device_error;
    item.settings.arguments.values["skip"] = *draft.device_error;
    item.settings.arguments.given.insert("skip");
  }
  Paths files = item.problem.notes.files;
  if (item.settings.input) files.insert(item.settings.input->path);
  const Arguments resolved = item.resolved_parameters();
  for (const auto& [name, value] : resolved.values) {
    const ParameterInfo* parameter = find_named(workload.parameters, name);
    if (parameter != nullptr && parameter->type == DCB_TYPE_PATH) files.insert(to_text(value));
  }
  item.files = stamps_of(files);
  item.identity = case_identity(workload, item, draft.where);
  std::set<std::string> overrides;
  for (const Node& entry : draft.variant_overrides) overrides.insert(entry.name + "=" + entry.text);
  for (const std::string& text : overrides) item.identity = hash_parts({item.identity, text});
  return std::move(item);
}

}  // namespace decodebench::campaign
