#include "core/campaign/variants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/campaign/devices.hpp"
#include "core/campaign/identity.hpp"
#include "core/campaign/typed.hpp"

namespace decodebench::campaign {
namespace {

Texts read_env(const Node& map) {
  Texts env;
  for (const Node& item : map.as_map("env")) {
    if (item.name.empty() || item.name.find('=') != std::string::npos) {
      item.name_where.refuse(fmt::format(
          "'{}' is no name for an environment variable; write 'NAME: value'", item.name));
    }
    env[item.name] = item.as_text(item.name);
  }
  return env;
}

std::string read_plugin(const Node& node, Catalog& catalog) {
  const auto path = resolve_path(node.as_text("plugin"), node.where.source->folder);
  try {
    return catalog.add(path).path;
  } catch (const Failure& failure) {
    node.where.refuse(fmt::format("cannot load {}: {}", path.c_str(), failure.message));
  }
}

VariantEntry read_variant(const Node& node, Catalog& catalog) {
  VariantEntry entry;
  if (node.kind != Node::Kind::map) {
    entry.name = node.as_text("a variant");
    entry.use = node;
    return entry;
  }
  for (const char* key : {"python", "interpreter"}) {
    if (const Node* python = node.find(key)) {
      python->name_where.refuse("this version has no Python variants; use a 'plugin' library");
    }
  }
  node.allow_only({"name", "use", "options", "env", "plugin", "device"}, "a variant");
  const Node* name = node.find("name") != nullptr ? node.find("name") : node.find("use");
  if (name == nullptr) node.where.refuse("a variant needs a 'name'");
  entry.name = name->as_text("name");
  if (trim(entry.name).empty()) name->where.refuse("a variant's name cannot be empty");
  entry.use = node.find("use") != nullptr ? *node.find("use") : *name;
  if (const Node* device = node.find("device")) entry.device = *device;
  if (const Node* plugin = node.find("plugin")) entry.library = read_plugin(*plugin, catalog);
  if (const Node* options = node.find("options")) entry.options = options->as_map("options");
  if (const Node* env = node.find("env")) entry.env = read_env(*env);
  return entry;
}

/// The variants, on any device, that the entry may mean. Refuses if there is none.
std::vector<VariantInfo> candidates(const VariantEntry& entry, const std::string& workload,
                                    const Catalog& catalog) {
  const std::string& use = entry.use.as_text("use");
  std::vector<VariantInfo> found = catalog.variants(workload);
  if (!entry.library.empty()) {
    std::erase_if(found, [&](const VariantInfo& info) { return info.library != entry.library; });
  }
  const std::vector<std::string> names = names_of(found);
  std::erase_if(found, [&](const VariantInfo& info) { return info.name != use; });
  if (found.empty()) {
    entry.use.where.refuse(fmt::format("unknown variant '{}' for {}{}; {}", use, workload,
                                       entry.library.empty() ? "" : " in " + entry.library,
                                       catalog.remedy(use, names)));
  }
  return found;
}

PlannedVariant plan_variant(const VariantEntry& entry, const VariantInfo& info,
                            const PlannedDevice& device, const Catalog& catalog) {
  for (const Node& option : entry.options) {
    if (find_named(info.options, option.name) == nullptr) {
      option.refuse_key(fmt::format("unknown option '{}' for {}", option.name, info.name),
                        names_of(info.options));
    }
  }
  const Arguments options = campaign::bind(info.options, entry.options, entry.use.where);
  return {.name = entry.name,
          .info = info,
          .library_hash = catalog.library(info.library).hash,
          .options = options,
          .changed_options = changed_values(info.options, options, entry.use.where),
          .env = entry.env,
          .device = device};
}

PlannedVariant plan_reference(const Plan& plan, Devices& devices, const Where& blame,
                              const Catalog& catalog) {
  VariantEntry entry;
  entry.name = "reference";
  entry.use.kind = Node::Kind::scalar;
  entry.use.text = plan.workload.reference;
  entry.use.where = blame;
  std::vector<VariantInfo> offered = candidates(entry, plan.workload.name, catalog);
  // The workload's own library, and then those beside it, have the last word on what is right.
  const std::filesystem::path home = plan.workload.library;
  std::ranges::stable_sort(offered, {}, [&](const VariantInfo& info) {
    const std::filesystem::path library = info.library;
    return std::pair(library != home, library.parent_path() != home.parent_path());
  });
  for (const PlannedVariant& variant : plan.variants) {
    const auto found = std::ranges::find(offered, variant.info.device, &VariantInfo::device);
    if (variant.info.device != "cpu" && found != offered.end()) {
      return plan_variant(entry, *found, variant.device, catalog);
    }
  }
  const auto found = std::ranges::find(offered, "cpu", &VariantInfo::device);
  if (found == offered.end()) {
    blame.refuse(fmt::format("{} has no reference for these devices", plan.workload.name));
  }
  return plan_variant(entry, *found, devices.open("cpu", blame), catalog);
}

bool is_automatic(const Node* device) {
  return device == nullptr || lower_case(device->as_text("device")) == "auto";
}

}  // namespace

std::vector<VariantEntry> read_variants(const Node& list, Catalog& catalog) {
  const std::vector<Node> nodes = list.as_list("variants");
  if (nodes.empty()) list.where.refuse("variants is empty; list at least one");
  if (nodes.size() > most_variants) {
    list.where.refuse(fmt::format("{} variants; the limit is {}", nodes.size(), most_variants));
  }
  std::vector<VariantEntry> entries;
  for (const Node& node : nodes) {
    VariantEntry entry = read_variant(node, catalog);
    if (find_named(entries, entry.name) != nullptr) {
      node.where.refuse(
          fmt::format("two variants are named '{}'; write the second as {{name: another, use: {}}}",
                      entry.name, entry.use.text));
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

void plan_variants(Plan& plan, const std::vector<VariantEntry>& entries, const Node* device,
                   const Catalog& catalog, Inspector& inspector) {
  Devices devices(catalog, inspector);
  const auto device_of = [&](const VariantEntry& entry) {
    return entry.device ? &*entry.device : device;
  };
  std::vector<std::vector<VariantInfo>> automatic;
  for (const VariantEntry& entry : entries) {
    std::vector<VariantInfo> offered = candidates(entry, plan.workload.name, catalog);
    if (is_automatic(device_of(entry))) automatic.push_back(std::move(offered));
  }
  const std::string chosen = automatic.empty() ? "" : devices.choose(automatic, plan.remarks);

  for (const VariantEntry& entry : entries) {
    const Node* named = device_of(entry);
    const PlannedDevice opened = is_automatic(named) ? devices.open(chosen, entry.use.where)
                                                     : devices.open(named->text, named->where);
    std::vector<VariantInfo> offered = candidates(entry, plan.workload.name, catalog);
    const std::string elsewhere = offered.front().device;
    std::erase_if(offered,
                  [&](const VariantInfo& info) { return info.device != opened.choice.name; });
    if (offered.empty()) {
      entry.use.where.refuse(fmt::format("'{}' is not offered on {}; give it 'device: {}'",
                                         entry.use.text, opened.choice.name, elsewhere));
    }
    const auto pinned = [&](const VariantInfo& info) {
      return std::ranges::count(entries, info.library, &VariantEntry::library) > 0;
    };
    if (offered.size() > 1 && !pinned(offered[1])) {
      plan.remarks.push_back(fmt::format("{} comes from {}, which hides the one in {}.", entry.name,
                                         offered[0].library, offered[1].library));
    }
    plan.variants.push_back(plan_variant(entry, offered.front(), opened, catalog));
  }
  plan.reference = plan_reference(plan, devices, entries.front().use.where, catalog);
}

}  // namespace decodebench::campaign
