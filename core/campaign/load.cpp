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
#include "core/campaign/keys.hpp"
#include "core/campaign/parameters.hpp"
#include "core/campaign/secrets.hpp"
#include "core/campaign/variants.hpp"

namespace decodebench::campaign {
namespace {

namespace fs = std::filesystem;

const Node& required(const Node& root, const std::string& key, std::string_view example) {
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
  // Keys that start so are places to hang anchors.
  std::erase_if(root.items, [](const Node& item) { return item.name.starts_with("x-"); });
  root.allow_only(names_of(campaign_keys), "the campaign");
}

/// Returns the libraries of `plugins` that did not load.
std::vector<UnloadableLibrary> search_plugins(Catalog& catalog, const Node& root,
                                              const LoadOptions& options) {
  std::vector<UnloadableLibrary> failed;
  const Node* plugins = root.find("plugins");
  for (const Node& node : plugins != nullptr ? plugins->as_list("plugins") : std::vector<Node>{}) {
    const fs::path place = resolve_path(node.as_text("a plugin"), node.where.source->folder);
    std::error_code ignored;
    if (fs::is_directory(place, ignored)) {
      catalog.search(place);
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
                                  catalog.remedy(node.text, names_of(known))));
  }
  for (const std::string& name : names_of(workload->parameters)) {
    if (is_reserved(name)) {
      node.where.refuse(
          fmt::format("{} has a parameter '{}', a name that campaigns reserve; "
                      "rename it in the plugin",
                      workload->name, name));
    }
  }
  return *workload;
}

Target read_target(const Node& node) {
  node.allow_only(names_of(target_keys), "target");
  const Node* range = node.find("improvement_percent");
  const std::vector<Node> ends =
      range != nullptr ? range->as_list("improvement_percent") : std::vector<Node>{};
  if (ends.empty() || ends.size() > 2) {
    node.where.refuse("target needs 'improvement_percent: 25' or 'improvement_percent: [25, 35]'");
  }
  const ParameterInfo percent{.name = "improvement_percent",
                              .type = DCB_TYPE_REAL,
                              .help = "",
                              .minimum = -1000,
                              .maximum = 100};
  Target target;
  target.low_percent = std::get<double>(parse_value(percent, ends.front()));
  if (ends.size() == 2) target.high_percent = std::get<double>(parse_value(percent, ends.back()));
  if (target.high_percent && *target.high_percent < target.low_percent) {
    ends.back().where.refuse("improvement_percent is [low, high]; put the smaller figure first");
  }
  if (const Node* allow = node.find("allow_coarser")) {
    target.allow_coarser = std::get<bool>(
        parse_value({.name = "allow_coarser", .type = DCB_TYPE_BOOL, .help = ""}, *allow));
  }
  return target;
}

void assign_or_withdraw(std::vector<Node>& entries, const Node& node) {
  std::erase_if(entries, [&](const Node& held) { return held.name == node.name; });
  if (node.kind != Node::Kind::null) entries.push_back(node);
}

/// Hands each --set to the campaign or to a variant, and returns those that are for the cases.
std::vector<Node> distribute(std::vector<Node> assignments, Node& root,
                             std::vector<VariantEntry>& variants) {
  std::vector<Node> for_cases;
  for (Node& node : assignments) {
    const std::size_t dot = node.name.rfind('.');
    if (std::set<std::string>{"name", "device", "baseline", "seed"}.contains(node.name)) {
      assign_or_withdraw(root.items, node);
    } else if (dot == std::string::npos || node.name.starts_with("measure.") ||
               (node.name.substr(0, dot) == "options" &&
                find_named(variants, "options") == nullptr)) {
      set_entry(for_cases, node);
    } else if (VariantEntry* variant = find_named(variants, node.name.substr(0, dot))) {
      node.name.erase(0, dot + 1);
      if (node.name == "min_psnr_db") {
        variant->min_psnr_db = read_min_psnr(node);
      } else {
        assign_or_withdraw(variant->options, node);
      }
    } else {
      const std::string unknown = node.name.substr(0, dot);
      node.where.refuse(fmt::format("the campaign has no variant '{}'; {}", unknown,
                                    suggest(unknown, names_of(variants))));
    }
  }
  return for_cases;
}

/// Spells an option of the only variant as VARIANT.OPTION.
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

void filter_cases(std::vector<CaseDraft>& drafts, const std::vector<std::string>& filters) {
  if (filters.empty()) return;
  const std::string example = drafts.front().planned.name;
  std::erase_if(drafts, [&](const CaseDraft& draft) {
    const std::string& name = draft.planned.name;
    return std::ranges::none_of(
        filters, [&](const std::string& filter) { return matches_loosely(name, filter); });
  });
  if (drafts.empty()) {
    throw InputError(
        fmt::format("--filter {}: no case matches; the first is named '{}', and "
                    "--dry-run lists them all",
                    join(filters, ", "), example));
  }
}

void read_header(Plan& plan, const Node& root) {
  if (const Node* name = root.find("name")) plan.name = name->as_text("name");
  if (const Node* target = root.find("target")) {
    plan.target = read_target(*target);
    if (plan.variants.size() < 2) {
      target->name_where.refuse("a target needs a second variant to compare with the baseline");
    }
  }
  if (const Node* seed = root.find("seed")) {
    plan.seed = std::get<std::int64_t>(
        parse_value({.name = "seed", .type = DCB_TYPE_INTEGER, .help = ""}, *seed));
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

void list_plugins(Plan& plan, const Catalog& catalog) {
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

/// By the paths as they are written, since a build folder may be a link that leads out of the
/// checkout.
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

/// A workload may name another variant as the reference for one case. It runs on the CPU.
void take_own_reference(const Plan& plan, PlannedCase& item, Node blame, Catalog& catalog,
                        Inspector& inspector) {
  const auto named = item.problem.notes.parameters.find("measure.reference");
  if (named == item.problem.notes.parameters.end()) return;
  blame.text = to_text(named->second);
  const std::vector<VariantEntry> entries = read_variants(blame, plan.workload.name, catalog);
  blame.text = "cpu";
  Plan own{.workload = plan.workload};
  plan_variants(own, entries, &blame, catalog, inspector);
  if (const std::optional<Failure>& failure = own.variants.front().planning_failure)
    blame.where.refuse(
        fmt::format("the reference for {} cannot be loaded: {}", item.name, failure->message));
  item.case_variants =
      std::make_shared<CaseVariants>(CaseVariants{plan.variants_of(item), own.variants.front()});
}

Plan plan_campaign(Node root, std::vector<Node> assignments, bool one_call,
                   const LoadOptions& options, Inspector& inspector) {
  check_keys(root);
  if (options.tree) relocate_code(root, *options.tree);
  Catalog catalog(inspector);
  if (std::optional<LibraryInfo> commands = adopt_commands(root))
    catalog.offer(std::move(*commands));
  const Node workload = required(root, "workload", "vae_decode");
  const Node variant_list = required(root, "variants", "[original, optimized]");
  const std::vector<UnloadableLibrary> unloadable = search_plugins(catalog, root, options);
  std::vector<VariantEntry> variants =
      read_variants(variant_list, workload.as_text("workload"), catalog);

  Plan plan;
  const std::vector<WorkloadInfo> workloads = catalog.workloads();
  if (find_named(workloads, workload.text) == nullptr) {
    for (const UnloadableLibrary& library : unloadable)
      library.where.refuse(library.failure.message);
    for (const VariantEntry& entry : variants) {
      if (entry.unloadable) entry.unloadable->where.refuse(entry.unloadable->failure.message);
    }
  }
  plan.workload = find_workload(workload, catalog);
  blame_unloadable(variants, unloadable, plan.workload.name, catalog);
  for (const ParameterInfo& parameter : plan.workload.parameters) {
    if (!parameter.exact_text) continue;
    plan.exact_parameters[parameter.name] =
        parse_plugin_value(parameter, *parameter.exact_text, workload.where);
  }
  for (const std::string& text : options.assignments) assignments.push_back(parse_assignment(text));
  if (one_call) qualify_options(assignments, variants.front().name, plan.workload, catalog);
  const std::vector<Node> overrides = distribute(std::move(assignments), root, variants);

  plan_variants(plan, variants, root.find("device"), catalog, inspector);
  read_header(plan, root);
  std::vector<CaseDraft> drafts =
      expand_cases(plan.workload, names_of(variants), root.find("defaults"), root.find("cases"),
                   overrides, root.where);
  filter_cases(drafts, options.filters);
  CaseVariantPlanner planner(plan, variants, root.find("device"), catalog, inspector);
  for (CaseDraft& draft : drafts) {
    planner.apply(draft);
    plan.cases.push_back(resolve_case(std::move(draft), plan.workload, inspector));
    take_own_reference(plan, plan.cases.back(), workload, catalog, inspector);
  }
  list_plugins(plan, catalog);
  return plan;
}

/// Says where it was written, and refuses now any command that could never run.
Plan placed(Plan plan, const fs::path& path, std::string text) {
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

/// An item of a map, from a word of the command line.
Node argument(const std::string& key, const std::string& text, const std::string& source) {
  Node node = parse_assignment(key + "=" + text);
  node.where.source = std::make_shared<Source>(Source{source, fs::current_path()});
  node.name_where = node.where;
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
  return placed(std::move(plan), path, std::move(text));
}

Plan plan_commands(const CommandLine& line, const LoadOptions& options, Inspector& inspector) {
  const Node root = campaign_from_flags(line, !options.tree);
  // With a closing slash, so that it is its own parent_path.
  return placed(plan_campaign(root, {}, false, options, inspector), fs::current_path() / "",
                to_yaml(root));
}

Plan plan_one_call(const std::string& workload, const std::string& variant,
                   const std::optional<std::string>& input, const LoadOptions& options,
                   Inspector& inspector) {
  Node root;
  root.kind = Node::Kind::map;
  root.items = {argument("workload", workload, "exec"), argument("variants", variant, "exec")};
  root.where = root.items.front().where;
  if (!options.plugin.empty() || !options.env.empty()) {
    Node& list = root.items.back();
    Node entry{Node::Kind::map, list.where, "", {argument("name", variant, "exec")}};
    if (!options.plugin.empty())
      entry.items.push_back(argument("plugin", options.plugin, "--plugin"));
    Node env{Node::Kind::map, list.where, "", {}, "env", list.where};
    for (const std::string& text : options.env) {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos) throw InputError("--env " + text + ": write NAME=VALUE");
      env.items.push_back({Node::Kind::scalar,
                           list.where,
                           text.substr(equals + 1),
                           {},
                           text.substr(0, equals),
                           list.where});
    }
    entry.items.push_back(env);
    list.kind = Node::Kind::list;
    list.items = {entry};
  }
  std::vector<Node> assignments;
  if (input) assignments.push_back(argument("input", *input, "--input"));
  return plan_campaign(std::move(root), std::move(assignments), true, options, inspector);
}

}  // namespace decodebench::campaign
