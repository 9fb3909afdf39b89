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

namespace fs = std::filesystem;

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
  if (const Node* plugin = node.find("plugin")) {
    auto added = add_library(*plugin, catalog);
    if (auto* path = std::get_if<std::string>(&added)) entry.library = *path;
    if (auto* unloadable = std::get_if<Unloadable>(&added)) entry.unloadable = *unloadable;
  }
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

PlannedVariant plan_failure(const VariantEntry& entry, const Unloadable& library,
                            const std::string& workload, const PlannedDevice& device) {
  return {.name = entry.name,
          .info = {library.path, workload, entry.use.as_text("use"), device.choice.name},
          .env = entry.env,
          .device = device,
          .unloadable = library.failure};
}

/// The workload's own library has the last word on what is right; then the libraries beside the
/// device's, and then those beside the workload's.
std::optional<VariantInfo> find_reference(std::vector<VariantInfo> offered,
                                          const fs::path& workload, const DeviceChoice& device) {
  std::erase_if(offered, [&](const VariantInfo& info) { return info.device != device.name; });
  if (offered.empty()) return std::nullopt;
  return std::ranges::min(offered, {}, [&](const VariantInfo& info) {
    const fs::path library = info.library;
    return std::tuple(library != workload,
                      library.parent_path() != fs::path(device.library).parent_path(),
                      library.parent_path() != workload.parent_path());
  });
}

PlannedVariant plan_reference(const Plan& plan, Devices& devices, const Where& blame,
                              const Catalog& catalog) {
  VariantEntry entry;
  entry.name = "reference";
  entry.use.kind = Node::Kind::scalar;
  entry.use.text = plan.workload.reference;
  entry.use.where = blame;
  const std::vector<VariantInfo> offered = candidates(entry, plan.workload.name, catalog);
  for (const PlannedVariant& variant : plan.variants) {
    const auto found = find_reference(offered, plan.workload.library, variant.device.choice);
    if (variant.info.device != "cpu" && found) {
      return plan_variant(entry, *found, variant.device, catalog);
    }
  }
  const PlannedDevice cpu = devices.open("cpu", blame);
  const auto found = find_reference(offered, plan.workload.library, cpu.choice);
  if (!found) {
    blame.refuse(fmt::format("{} has no reference for these devices", plan.workload.name));
  }
  return plan_variant(entry, *found, cpu, catalog);
}

bool is_automatic(const Node* device) {
  return device == nullptr || lower_case(device->as_text("device")) == "auto";
}

}  // namespace

std::variant<std::string, Unloadable> add_library(const Node& node, Catalog& catalog) {
  const fs::path path = resolve_path(node.as_text("a plugin"), node.where.source->folder);
  try {
    return catalog.add(path).path;
  } catch (Failure& failure) {
    failure.message = fmt::format("cannot load {}: {}", path.c_str(), failure.message);
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) node.where.refuse(failure.message);
    return Unloadable{path, node.where, failure};
  }
}

void blame_unloadable(std::vector<VariantEntry>& entries, const std::vector<Unloadable>& libraries,
                      const std::string& workload, const Catalog& catalog) {
  if (libraries.empty()) return;
  Unloadable all = libraries.front();
  for (const Unloadable& other : std::span(libraries).subspan(1)) {
    all.failure.message += "\n" + other.failure.message;
  }
  const std::vector<VariantInfo> offered = catalog.variants(workload);
  bool blamed = false;
  for (VariantEntry& entry : entries) {
    if (entry.unloadable || !entry.library.empty()) continue;
    if (find_named(offered, entry.use.as_text("use")) != nullptr) continue;
    entry.unloadable = all;
    blamed = true;
  }
  if (!blamed) all.where.refuse(all.failure.message);
}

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
    if (entry.unloadable) continue;
    std::vector<VariantInfo> offered = candidates(entry, plan.workload.name, catalog);
    if (is_automatic(device_of(entry))) automatic.push_back(std::move(offered));
  }
  const std::string chosen = automatic.empty() ? "cpu" : devices.choose(automatic, plan.remarks);

  for (const VariantEntry& entry : entries) {
    const Node* named = device_of(entry);
    const PlannedDevice opened = is_automatic(named) ? devices.open(chosen, entry.use.where)
                                                     : devices.open(named->text, named->where);
    if (entry.unloadable) {
      plan.variants.push_back(plan_failure(entry, *entry.unloadable, plan.workload.name, opened));
      continue;
    }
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
