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

/// A case before its matrix is expanded. An axis is an entry whose items are its values.
struct Template {
  std::string name;
  std::vector<Node> entries;
  std::vector<Node> axes;
  std::vector<Exclusion> exclusions;
  std::shared_ptr<const Source> source;  // the campaign
  std::vector<std::string> naming;       // the keys that name the case, if it has no name
};

class Expander {
 public:
  Expander(const WorkloadInfo& workload, const std::vector<std::string>& variants)
      : workload_(workload), variants_(variants) {}

  /// Lays a mapping's keys over those already in `item`.
  void apply(Template& item, const std::vector<Node>& entries) const {
    for (const Node& entry : entries) {
      if (entry.name == "name") {
        item.name = trim(entry.as_text("name"));
      } else if (entry.name == "matrix") {
        apply_matrix(item, entry, entries);
      } else if (entry.name == "measure") {
        for (Node inner : entry.as_map("measure")) {
          inner.name = "measure." + inner.name;
          set(item, inner);
        }
      } else {
        set(item, entry);
      }
    }
  }

  void expand(const Template& item, const Location& where, std::vector<CaseDraft>& drafts) {
    const std::size_t count = count_combinations(item.axes, max_cases);
    if (drafts.size() + count > max_cases) {
      where.refuse(fmt::format("this makes more than {} cases, which is the limit", max_cases));
    }
    for (std::size_t combination = 0; combination < count; ++combination) {
      std::optional<CaseDraft> kept = draft_of(item, combination, count, where);
      if (!kept) continue;
      CaseDraft& draft = *kept;
      const auto [first, is_new] = lines_.emplace(draft.planned.name, where.line);
      if (!is_new) {
        where.refuse(fmt::format("the case on line {} is also called '{}'; give each its own name",
                                 first->second, draft.planned.name));
      }
      draft.planned.position = std::ssize(drafts);
      drafts.push_back(std::move(draft));
    }
  }

  /// A workload's own parameter keeps its name, which leaves `measure.device`.
  [[nodiscard]] bool is_for_variants(const std::string& key) const {
    const std::size_t dot = key.rfind('.');
    const std::string owner = key.substr(0, dot);
    return find_named(workload_.parameters, key) == nullptr &&
           (key == "device" || key == "measure.device" ||
            (dot != std::string::npos && owner != "measure" &&
             (owner == "options" || std::ranges::count(variants_, owner) > 0)));
  }

 private:
  [[nodiscard]] const ParameterInfo& known(const Node& entry) const {
    static const ParameterInfo any_text{.name = "a device or an option"};
    if (is_for_variants(entry.name)) return any_text;
    const std::span<const ParameterInfo> settings = settings_table();
    if (const auto* setting = find_named(settings, entry.name)) return *setting;
    if (const auto* parameter = find_named(workload_.parameters, entry.name)) return *parameter;
    std::vector<std::string> names = names_of(workload_.parameters);
    for (const ParameterInfo& setting : settings) names.push_back(setting.name);
    names.insert(names.end(), {"name", "matrix", "device"});
    entry.refuse_key(fmt::format("unknown parameter '{}' for {}", entry.name, workload_.name),
                     names);
  }

  /// An empty value withdraws an earlier one.
  void set(Template& item, const Node& entry) const {
    const ParameterInfo& parameter = known(entry);
    const auto same = [&](const Node& held) { return held.name == entry.name; };
    const std::size_t replaced = std::erase_if(item.axes, same) + std::erase_if(item.entries, same);
    const bool from_flag = entry.where.line == 0;
    if (entry.kind == Node::Kind::null && (replaced > 0 || from_flag)) return;
    parse_value(parameter, entry);
    item.entries.push_back(entry);
  }

  void apply_matrix(Template& item, const Node& matrix, const std::vector<Node>& siblings) const {
    if (matrix.as_map("matrix").empty()) {
      matrix.where.refuse("the matrix is empty; write it as 'matrix: {height: [256, 512]}'");
    }
    for (Node axis : matrix.items) {
      if (axis.name == "exclude" && find_named(workload_.parameters, axis.name) == nullptr) {
        add_exclusions(item, axis);
        continue;
      }
      const ParameterInfo& parameter = known(axis);
      if (find_named(siblings, axis.name) != nullptr) {
        axis.name_where.refuse(
            fmt::format("{} is both in the matrix and beside it; keep one", axis.name));
      }
      axis.items = values_of_axis(axis);
      std::set<Value> seen;
      for (const Node& value : axis.items) {
        if (!seen.insert(parse_value(parameter, value)).second) {
          value.where.refuse(fmt::format("{} lists {} twice", axis.name, value.text));
        }
      }
      std::erase_if(item.entries, [&](const Node& held) { return held.name == axis.name; });
      set_entry(item.axes, axis);
    }
  }

  void add_exclusions(Template& item, const Node& exclude) const {
    for (const Exclusion& exclusion : read_exclusions(exclude)) {
      for (const Node& condition : exclusion.conditions) {
        for (const Node& value : condition.items) parse_value(known(condition), value);
      }
      for (const Node& variant : exclusion.variants) {
        if (std::ranges::count(variants_, variant.as_text("variant")) > 0) continue;
        variant.where.refuse(fmt::format("the campaign has no variant '{}'; {}", variant.text,
                                         suggest(variant.text, variants_)));
      }
      item.exclusions.push_back(exclusion);
    }
  }

  /// False if the case is to be left out altogether.
  bool apply_exclusions(const Template& item, std::vector<Node>& entries, CaseDraft& draft) const {
    const auto holds = [&](const Node& value) {
      const ParameterInfo& parameter = known(value);
      const Value wanted = parse_value(parameter, value);
      if (const Node* own = find_named(entries, value.name))
        return parse_value(parameter, *own) == wanted;
      return parameter.default_text &&
             parse_plugin_value(parameter, *parameter.default_text, value.where) == wanted;
    };
    for (const Exclusion& exclusion : item.exclusions) {
      if (!exclusion.applies(holds)) continue;
      for (const Node& variant : exclusion.variants) {
        draft.skipped_variants[variant.text] = exclusion.reason.value_or("the matrix excludes it");
      }
      if (!exclusion.variants.empty()) continue;
      if (!exclusion.reason) return false;
      set_entry(entries,
                {Node::Kind::scalar, draft.where, *exclusion.reason, {}, "skip", draft.where});
    }
    return true;
  }

  /// Numbers are spelt one way, however they were written; paths and units stay as written.
  [[nodiscard]] std::string label(const Node& entry) const {
    const ParameterInfo& parameter = known(entry);
    const bool as_written = parameter.type >= DCB_TYPE_PATH;
    return entry.name + "=" + (as_written ? entry.text : to_text(parse_value(parameter, entry)));
  }

  /// None for one that is excluded.
  [[nodiscard]] std::optional<CaseDraft> draft_of(const Template& item, std::size_t combination,
                                                  std::size_t count, const Location& where) const {
    std::vector<Node> entries = item.entries;
    std::vector<std::string> words;
    if (!item.name.empty()) words.push_back(item.name);
    for (const Node& entry : entries) {
      const bool own = std::ranges::count(item.naming, entry.name) > 0;
      if (item.name.empty() && own) words.push_back(label(entry));
    }
    for (const Node& value : combination_of(item.axes, combination, count)) {
      entries.push_back(value);
      // A line of a file may be long, and its place says more.
      const bool listed = value.where.line > 0 && value.where.source != item.source;
      words.push_back(
          listed ? fmt::format("{}:{}",
                               std::filesystem::path(value.where.source->name).filename().c_str(),
                               value.where.line)
                 : label(value));
    }
    CaseDraft draft;
    draft.where = where;
    if (!apply_exclusions(item, entries, draft)) return std::nullopt;
    std::ranges::copy_if(entries, std::back_inserter(draft.for_variants),
                         [&](const Node& entry) { return is_for_variants(entry.name); });
    draft.planned.name = words.empty() ? workload_.name : join(words, " ");
    draft.planned.parameters = bind_arguments(workload_.parameters, entries, where);
    draft.planned.settings = read_settings(entries, where);
    for (const Node& entry : entries) draft.keys[entry.name] = entry.name_where;
    return draft;
  }

  const WorkloadInfo& workload_;
  const std::vector<std::string>& variants_;
  std::map<std::string, int> lines_;
};

}  // namespace

std::vector<CaseDraft> expand_cases(const WorkloadInfo& workload,
                                    const std::vector<std::string>& variants, const Node* defaults,
                                    const Node* cases, const std::vector<Node>& overrides,
                                    const Location& campaign) {
  Expander expander(workload, variants);
  Template base{.source = campaign.source};
  if (defaults != nullptr) expander.apply(base, defaults->as_map("defaults"));

  std::vector<Node> listed(1);
  listed.front().where = defaults != nullptr ? defaults->where : campaign;
  if (cases != nullptr) {
    listed = cases->as_list("cases");
    if (listed.empty()) cases->where.refuse("cases is empty; list one, or leave the key out");
  }
  std::vector<CaseDraft> drafts;
  for (const Node& node : listed) {
    Template item = base;
    expander.apply(item, node.as_map("a case"));
    expander.apply(item, overrides);
    item.naming = names_of(cases != nullptr ? node.items : item.entries);
    // How long a case is measured, or why it is not, says nothing of what it is.
    std::erase_if(item.naming, [&](const std::string& key) {
      return find_named(workload.parameters, key) == nullptr && !expander.is_for_variants(key) &&
             key != "stage" && key != "cache" && key != "inputs" && key != "input";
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
      const auto key = draft.keys.find(failure.subject);
      (key != draft.keys.end() ? key->second : draft.where)
          .refuse(failure.bad_input
                      ? failure.message
                      : fmt::format("{} failed on this case: {}", workload.name, failure.message));
    }
    item.settings.skip = failure.message;
  }
  if (draft.obstacle) {
    item.settings.skip = draft.obstacle;
    item.settings.arguments.values["skip"] = *draft.obstacle;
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
  std::set<std::string> own;
  for (const Node& entry : draft.for_variants) own.insert(entry.name + "=" + entry.text);
  for (const std::string& text : own) item.identity = hash_parts({item.identity, text});
  return std::move(item);
}

}  // namespace decodebench::campaign
