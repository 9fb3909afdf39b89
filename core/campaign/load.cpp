#include "core/campaign/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/campaign/case_variants.hpp"
#include "core/campaign/cases.hpp"
#include "core/campaign/catalog.hpp"
#include "core/campaign/commands.hpp"
#include "core/campaign/filters.hpp"
#include "core/campaign/keys.hpp"
#include "core/campaign/parameters.hpp"
#include "core/campaign/secrets.hpp"
#include "core/campaign/variants.hpp"

namespace decodebench::campaign {
namespace {

namespace fs = std::filesystem;

const Node& required_key(const Node& root, const std::string& key, std::string_view example) {
  const Node* node = root.find(key);
  if (node == nullptr) {
    root.where.refuse(fmt::format("the campaign has no '{0}'; add '{0}: {1}'", key, example));
  }
  return *node;
}

void check_keys(Node& root) {
  if (root.kind != Node::Kind::map) {
    root.where.refuse("this is no campaign; one starts with lines such as 'workload: vae_decode'");
  }
  // Keys that start with "x-" are ignored, so that users have a place for YAML anchors.
  std::erase_if(root.items, [](const Node& item) { return item.name.starts_with("x-"); });
  root.allow_only(names_of(campaign_keys), "the campaign");
}

/// Fills the catalog from the campaign's `plugins`, and then from the search path. Returns the
/// libraries that `plugins` names and that did not load.
std::vector<UnloadableLibrary> search_plugins(Catalog& catalog, const Node& root,
                                              const LoadOptions& options) {
  std::vector<UnloadableLibrary> failed;
  const Node* plugins = root.find("plugins");
  for (const Node& node : plugins != nullptr ? plugins->as_list("plugins") : std::vector<Node>{}) {
    const fs::path path = resolve_path(node.as_text("a plugin"), node.where.source->folder);
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      catalog.search(path);
      continue;
    }
    const auto added = add_library(node, catalog);
    if (const auto* library = std::get_if<UnloadableLibrary>(&added)) failed.push_back(*library);
  }
  catalog.search(options.search_path);
  return failed;
}

WorkloadInfo find_workload(const Node& node, const Catalog& catalog) {
  const std::vector<WorkloadInfo> known = catalog.workloads();
  const WorkloadInfo* workload = find_named(known, node.as_text("workload"));
  if (workload == nullptr) {
    node.where.refuse(fmt::format("unknown workload '{}'; {}", node.text,
                                  catalog.suggestion_for(node.text, names_of(known))));
  }
  for (const std::string& name : names_of(workload->parameters)) {
    if (is_reserved(name)) {
      node.where.refuse(fmt::format(
          "{} has a parameter '{}', a name that campaigns reserve; rename it in the plugin",
          workload->name, name));
    }
  }
  return *workload;
}

Target read_target(const Node& node) {
  node.allow_only(names_of(target_keys), "target");
  const Node* range = node.find("improvement_percent");
  const std::vector<Node> bounds =
      range != nullptr ? range->as_list("improvement_percent") : std::vector<Node>{};
  if (bounds.empty() || bounds.size() > 2) {
    node.where.refuse("target needs 'improvement_percent: 25' or 'improvement_percent: [25, 35]'");
  }
  const ParameterInfo percent{
      .name = "improvement_percent", .type = DCB_TYPE_REAL, .minimum = -1000, .maximum = 100};
  Target target;
  target.low_percent = std::get<double>(parse_value(percent, bounds.front()));
  if (bounds.size() == 2)
    target.high_percent = std::get<double>(parse_value(percent, bounds.back()));
  if (target.high_percent && *target.high_percent < target.low_percent) {
    bounds.back().where.refuse("improvement_percent is [low, high]; put the smaller figure first");
  }
  if (const Node* allow = node.find("allow_coarser")) {
    target.allow_coarser =
        std::get<bool>(parse_value({.name = "allow_coarser", .type = DCB_TYPE_BOOL}, *allow));
  }
  return target;
}

void set_or_erase_entry(std::vector<Node>& entries, const Node& node) {
  std::erase_if(entries, [&](const Node& existing) { return existing.name == node.name; });
  if (node.kind != Node::Kind::null) entries.push_back(node);
}

/// Applies each --set that concerns the campaign or a variant. Returns the rest, which set cases.
std::vector<Node> apply_assignments(std::vector<Node> assignments, Node& root,
                                    std::vector<VariantEntry>& variants) {
  std::vector<Node> for_cases;
  for (Node& node : assignments) {
    const std::size_t dot = node.name.rfind('.');
    if (std::set<std::string>{"name", "device", "baseline", "seed"}.contains(node.name)) {
      set_or_erase_entry(root.items, node);
    } else if (dot == std::string::npos || node.name.starts_with("measure.") ||
               (node.name.substr(0, dot) == "options" &&
                find_named(variants, "options") == nullptr)) {
      set_entry(for_cases, node);
    } else if (VariantEntry* variant = find_named(variants, node.name.substr(0, dot))) {
      node.name.erase(0, dot + 1);
      if (node.name == "min_psnr_db") {
        variant->min_psnr_db = read_min_psnr(node);
      } else {
        set_or_erase_entry(variant->options, node);
      }
    } else {
      const std::string unknown = node.name.substr(0, dot);
      node.where.refuse(fmt::format("the campaign has no variant '{}'; {}", unknown,
                                    suggest(unknown, names_of(variants))));
    }
  }
  return for_cases;
}

/// Rewrites each assignment to an option of the only variant as VARIANT.OPTION.
void qualify_options(std::vector<Node>& assignments, const std::string& variant,
                     const WorkloadInfo& workload, const Catalog& catalog) {
  std::vector<std::string> options{"min_psnr_db"};
  for (const VariantInfo& info : catalog.variants(workload.name)) {
    if (info.name != variant) continue;
    for (const ParameterInfo& option : info.options) options.push_back(option.name);
  }
  for (Node& node : assignments) {
    if (find_named(workload.parameters, node.name) == nullptr &&
        std::ranges::count(options, node.name) > 0) {
      node.name = variant + "." + node.name;
    }
  }
}

/// Whether the filters may be meant for benchmarks, whose names are not known yet.
bool may_name_benchmarks(const std::vector<std::string>& filters,
                         const std::vector<CaseDraft>& drafts) {
  return drafts.size() == 1 || std::ranges::any_of(filters, [&](const std::string& filter) {
           return std::ranges::none_of(drafts, [&](const CaseDraft& draft) {
             return matches_loosely(draft.planned.name, filter);
           });
         });
}

void read_top_level_keys(Plan& plan, const Node& root) {
  if (const Node* name = root.find("name")) plan.name = name->as_text("name");
  if (const Node* target = root.find("target")) {
    plan.target = read_target(*target);
    if (plan.variants.size() < 2) {
      target->name_where.refuse("a target needs a second variant to compare with the baseline");
    }
  }
  if (const Node* seed = root.find("seed")) {
    plan.seed =
        std::get<std::int64_t>(parse_value({.name = "seed", .type = DCB_TYPE_INTEGER}, *seed));
  }
  if (const Node* baseline = root.find("baseline")) {
    const PlannedVariant* found = find_named(plan.variants, baseline->as_text("baseline"));
    if (found == nullptr) {
      baseline->where.refuse(fmt::format("the baseline '{}' is not among the variants; {}",
                                         baseline->text,
                                         suggest(baseline->text, names_of(plan.variants))));
    }
    plan.baseline = static_cast<std::size_t>(found - plan.variants.data());
  }
}

void check_second_baselines(const Plan& plan) {
  for (const PlannedCase& item : plan.cases) {
    const auto name = find_value<std::string>(item.settings.arguments.values, second_baseline_key);
    if (name && find_named(plan.variants, *name) == nullptr) {
      throw InputError(fmt::format("{}: '{}' is not among the variants; {}", second_baseline_key,
                                   *name, suggest(*name, names_of(plan.variants))));
    }
  }
}

void record_plugins(Plan& plan, const Catalog& catalog) {
  if (plan.has_commands()) return;
  for (const LibraryInfo& library : catalog.libraries()) plan.libraries.push_back(library.path);
  std::set<std::string> paths{plan.workload.library};
  for (const PlannedCase& item : plan.cases) {
    paths.insert(
        {plan.reference_of(item).info.library, plan.reference_of(item).device.choice.library});
    for (const PlannedVariant& variant : plan.variants_of(item)) {
      paths.insert(variant.device.choice.library);
      if (!variant.planning_failure) paths.insert(variant.info.library);
    }
  }
  for (const std::string& path : paths) {
    const LibraryInfo& library = catalog.library(path);
    plan.plugins.push_back({library.name, library.version, library.path, library.hash});
    plan.builds[path] = std::make_shared<LibraryInfo>(library);
    if (const std::string how = debug_build_reason(library.build); !how.empty()) {
      plan.remarks.push_back(fmt::format("{} was built {}, so times may mislead.", path, how));
    }
  }
}

/// Points every `plugins`, `plugin` and `python` path into the work tree. Paths are mapped as they
/// are written, since a build folder may be a symbolic link that leads out of the checkout.
void relocate_code(Node& node, const Relocation& tree, bool is_code = false) {
  if (is_code && node.kind == Node::Kind::scalar && !node.text.empty()) {
    const fs::path& folder = node.where.source->folder;
    node.text = tree.relocate(node.text.starts_with('~') ? resolve_path(node.text, folder)
                                                         : folder / node.text);
  }
  for (Node& item : node.items) {
    const bool names_code =
        item.name == "plugins" || item.name == "plugin" || item.name == "python";
    if (is_code || names_code || item.name == "variants" || node.kind == Node::Kind::list)
      relocate_code(item, tree, is_code || names_code);
  }
}

/// Replaces the case's reference if the workload named another variant for it in `resolve`. That
/// reference runs on the CPU. Errors are reported at `where`.
void plan_case_reference(const Plan& plan, PlannedCase& item, const Location& where,
                         Catalog& catalog, Inspector& inspector) {
  const auto named = item.problem.notes.parameters.find("measure.reference");
  if (named == item.problem.notes.parameters.end()) return;
  const std::vector<VariantEntry> entries = read_variants(
      scalar_node("variants", to_text(named->second), where), plan.workload.name, catalog);
  const Node cpu = scalar_node("device", "cpu", where);
  Plan case_plan{.workload = plan.workload};
  plan_variants(case_plan, entries, &cpu, catalog, inspector);
  if (const std::optional<Failure>& failure = case_plan.variants.front().planning_failure)
    where.refuse(
        fmt::format("the reference for {} cannot be loaded: {}", item.name, failure->message));
  item.case_variants = std::make_shared<CaseVariants>(
      CaseVariants{plan.variants_of(item), case_plan.variants.front()});
}

Plan plan_campaign(Node root, std::vector<Node> assignments, bool one_call,
                   const LoadOptions& options, Inspector& inspector) {
  check_keys(root);
  if (options.tree) relocate_code(root, *options.tree);
  Catalog catalog(inspector);
  if (std::optional<LibraryInfo> commands = rewrite_commands_as_variants(root))
    catalog.add_builtin(std::move(*commands));
  const Node workload = required_key(root, "workload", "vae_decode");
  const Node variant_list = required_key(root, "variants", "[original, optimized]");
  const std::vector<UnloadableLibrary> unloadable = search_plugins(catalog, root, options);
  std::vector<VariantEntry> variants =
      read_variants(variant_list, workload.as_text("workload"), catalog);

  Plan plan;
  const std::vector<WorkloadInfo> workloads = catalog.workloads();
  if (find_named(workloads, workload.text) == nullptr) {
    // The workload is probably in a library that did not load, so that is the more useful error.
    for (const UnloadableLibrary& library : unloadable)
      library.where.refuse(library.failure.message);
    for (const VariantEntry& entry : variants) {
      if (entry.unloadable) entry.unloadable->where.refuse(entry.unloadable->failure.message);
    }
  }
  plan.workload = find_workload(workload, catalog);
  assign_load_failures(variants, unloadable, plan.workload.name, catalog);
  for (const ParameterInfo& parameter : plan.workload.parameters) {
    if (!parameter.exact_text) continue;
    plan.exact_parameters[parameter.name] =
        parse_plugin_value(parameter, *parameter.exact_text, workload.where);
  }
  for (const std::string& text : options.assignments) assignments.push_back(parse_assignment(text));
  if (one_call) qualify_options(assignments, variants.front().name, plan.workload, catalog);
  const std::vector<Node> overrides = apply_assignments(std::move(assignments), root, variants);

  plan_variants(plan, variants, root.find("device"), catalog, inspector);
  read_top_level_keys(plan, root);
  std::vector<CaseDraft> drafts =
      expand_cases(plan.workload, names_of(variants), root.find("defaults"), root.find("cases"),
                   overrides, root.where);
  if (plan.has_commands() && may_name_benchmarks(options.filters, drafts)) {
    plan.pending_filters = options.filters;
  } else {
    apply_filters(drafts, options.filters,
                  [](const CaseDraft& draft) { return draft.planned.name; });
  }
  CaseVariantPlanner planner(plan, variants, root.find("device"), catalog, inspector);
  for (CaseDraft& draft : drafts) {
    planner.apply(draft);
    plan.cases.push_back(resolve_case(std::move(draft), plan.workload, inspector));
    plan_case_reference(plan, plan.cases.back(), workload.where, catalog, inspector);
  }
  check_hard_settings(plan);
  check_second_baselines(plan);
  record_plugins(plan, catalog);
  return plan;
}

/// Records the campaign's path and text, and refuses any command that could never run.
Plan finish_plan(Plan plan, const fs::path& path, std::string text) {
  plan.path = path.string();
  plan.text = std::move(text);
  const auto judges_cpu_time = [](const PlannedCase& item) {
    return item.settings.judges_cpu_time;
  };
  if (std::ranges::any_of(plan.cases, judges_cpu_time)) {
    if (!plan.has_commands())
      throw InputError("only commands can be judged by their CPU time; leave out measure.metric");
    plan.remarks.emplace_back("The times are CPU time, and not the time that passed.");
  }
  if (!plan.has_commands()) return plan;
  for (PlannedCase& item : plan.cases) {
    item.name = hide_in_command(item.name);
    for (const PlannedVariant& variant : plan.variants_of(item)) make_command(plan, item, variant);
  }
  return plan;
}

/// Makes a map entry from a command-line argument. Errors in it are reported against `source`.
Node flag_entry(const std::string& key, const std::string& text, const std::string& source) {
  Node node = parse_assignment(key + "=" + text);
  node.name_where = node.where = flag_location(source);
  return node;
}

}  // namespace

Plan load_campaign(const fs::path& file, const LoadOptions& options, Inspector& inspector) {
  return read_campaign(read_text(file, max_file_bytes), file, options, inspector);
}

Plan read_campaign(std::string text, const fs::path& file, const LoadOptions& options,
                   Inspector& inspector) {
  const fs::path path = resolve_path(fs::absolute(file).string(), {});
  Plan plan = plan_campaign(parse_yaml(text, {file.string(), path.parent_path()}), {}, false,
                            options, inspector);
  if (plan.name.empty()) plan.name = file.stem().string();
  return finish_plan(std::move(plan), path, std::move(text));
}

Plan plan_from_flags(const Node& root, const LoadOptions& options, Inspector& inspector) {
  // Commands run in the path's parent. With a trailing slash, that is the current folder itself.
  return finish_plan(plan_campaign(root, {}, false, options, inspector), fs::current_path() / "",
                     to_yaml(root));
}

Plan plan_commands(const CommandLine& line, const LoadOptions& options, Inspector& inspector) {
  Plan plan = plan_from_flags(campaign_from_flags(line, !options.tree), options, inspector);
  // The budget that `campaign_from_flags` writes is a default, which a suite replaces by its own.
  if (std::ranges::none_of(options.assignments, [](const std::string& text) {
        return text.starts_with("time_budget=");
      })) {
    for (PlannedCase& item : plan.cases) item.settings.arguments.given.erase("time_budget");
  }
  return plan;
}

Plan plan_one_call(const std::string& workload, const std::string& variant,
                   const std::optional<std::string>& input, const LoadOptions& options,
                   Inspector& inspector) {
  const Location where = flag_location("exec");
  Node variants = flag_entry("variants", variant, "exec");
  if (!options.plugin.empty() || !options.env.empty()) {
    Node entry = group_node(Node::Kind::map, "", {flag_entry("name", variant, "exec")}, where);
    if (!options.plugin.empty())
      entry.items.push_back(flag_entry("plugin", options.plugin, "--plugin"));
    Node& env = entry.items.emplace_back(group_node(Node::Kind::map, "env", {}, where));
    for (const std::string& text : options.env) {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos) throw InputError("--env " + text + ": write NAME=VALUE");
      env.items.push_back(scalar_node(text.substr(0, equals), text.substr(equals + 1), where));
    }
    variants = group_node(Node::Kind::list, "variants", {entry}, where);
  }
  Node root =
      group_node(Node::Kind::map, "", {flag_entry("workload", workload, "exec"), variants}, where);
  std::vector<Node> assignments;
  if (input) assignments.push_back(flag_entry("input", *input, "--input"));
  return plan_campaign(std::move(root), std::move(assignments), true, options, inspector);
}

}  // namespace decodebench::campaign
