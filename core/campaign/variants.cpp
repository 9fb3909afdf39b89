#include "core/campaign/variants.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/campaign/devices.hpp"
#include "core/campaign/identity.hpp"
#include "core/campaign/keys.hpp"
#include "core/campaign/matrix.hpp"
#include "core/campaign/parameters.hpp"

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

void load_entry_library(VariantEntry& entry, const Node& file, Catalog& catalog,
                        const Interpreter& interpreter) {
  auto added = add_library(file, catalog, interpreter);
  if (auto* library = std::get_if<const LibraryInfo*>(&added)) entry.library = *library;
  if (auto* unloadable = std::get_if<UnloadableLibrary>(&added)) entry.unloadable = *unloadable;
}

/// Returns the program for `interpreter`. A folder is taken for a virtual environment, and a bare
/// name is left to be found in $PATH.
std::string resolve_interpreter(const Node& node) {
  const std::string& text = node.as_text("interpreter");
  if (text.empty())
    node.where.refuse("interpreter is empty; name a Python, such as .venv/bin/python");
  const fs::path path = resolve_path(text, node.where.source->folder);
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return path / "bin" / "python";
  return text.find('/') == std::string::npos ? text : path.string();
}

/// Finds the entry's library, if it names one or needs a bundled script.
void find_entry_library(VariantEntry& entry, const Node& node, const std::string& workload,
                        Catalog& catalog) {
  const Node* python = node.find("python");
  const Node* plugin = node.find("plugin");
  const Node* named = node.find("interpreter");
  const Interpreter interpreter{named != nullptr ? resolve_interpreter(*named) : "", entry.env};
  if (python != nullptr && plugin != nullptr)
    python->name_where.refuse("give 'python' or 'plugin', not both");
  if (python != nullptr && !is_python_file(python->as_text("python")))
    python->where.refuse("python must name a .py file; the program goes in 'interpreter'");
  const std::vector<VariantInfo> offered = catalog.variants(workload);
  const auto known = std::ranges::find_if(offered, [&](const VariantInfo& info) {
    return info.name == entry.use.as_text("use") &&
           (named == nullptr || is_python_file(info.library));
  });
  Node file = entry.use;
  if (python != nullptr || plugin != nullptr) {
    file = python != nullptr ? *python : *plugin;
  } else if (known != offered.end() && !is_python_file(known->library)) {
    return;
  } else {
    file.text = known != offered.end() ? known->library : "";
    for (const fs::path& script : bundled_scripts()) {
      const bool offers_it =
          script.stem() == workload || script.stem() == workload + "-" + entry.use.text;
      if (file.text.empty() && offers_it) file.text = script;
    }
  }
  if (named != nullptr && !is_python_file(file.text)) {
    named->name_where.refuse("'interpreter' is for a Python variant; name its file with 'python'");
  }
  if (!file.text.empty() || python != nullptr || plugin != nullptr)
    load_entry_library(entry, file, catalog, interpreter);
}

/// Fills in `use` if the entry's Python file offers only one variant, apart from a reference.
void use_the_only_variant(VariantEntry& entry, const std::string& workload) {
  std::set<std::string> names;
  for (const VariantInfo& info : entry.library->variants) {
    if (info.workload == workload) names.insert(info.name);
  }
  const WorkloadInfo* own_workload = find_named(entry.library->workloads, workload);
  if (names.contains(entry.use.text)) return;
  if (own_workload != nullptr) names.erase(own_workload->reference);
  if (names.size() == 1) entry.use.text = *names.begin();
}

VariantEntry read_variant(const Node& node, const std::string& workload, Catalog& catalog) {
  VariantEntry entry;
  if (node.kind != Node::Kind::map) {
    entry.name = node.as_text("a variant");
    entry.use = node;
    find_entry_library(entry, node, workload, catalog);
    return entry;
  }
  node.allow_only(names_of(variant_keys), "a variant");
  const Node* name = node.find("name") != nullptr ? node.find("name") : node.find("use");
  if (name == nullptr) node.where.refuse("a variant needs a 'name'");
  entry.name = name->as_text("name");
  if (trim(entry.name).empty()) name->where.refuse("a variant's name cannot be empty");
  entry.use = node.find("use") != nullptr ? *node.find("use") : *name;
  if (const Node* device = node.find("device")) entry.device = *device;
  if (const Node* options = node.find("options")) entry.options = options->as_map("options");
  if (const Node* env = node.find("env")) entry.env = read_env(*env);
  if (const Node* tuned = node.find("tuned")) {
    entry.tuned = std::get<bool>(parse_value({.name = "tuned", .type = DCB_TYPE_BOOL}, *tuned));
  }
  if (const Node* floor = node.find("min_psnr_db")) entry.min_psnr_db = read_min_psnr(*floor);
  find_entry_library(entry, node, workload, catalog);
  if (entry.library != nullptr && node.find("python") != nullptr && node.find("use") == nullptr) {
    use_the_only_variant(entry, workload);
  }
  return entry;
}

/// Returns the variants, on any device, that the entry's `use` names. Refuses if there is none.
std::vector<VariantInfo> matching_variants(const VariantEntry& entry, const std::string& workload,
                                           const Catalog& catalog) {
  const std::string& use = entry.use.as_text("use");
  std::vector<VariantInfo> found =
      entry.library != nullptr ? entry.library->variants : catalog.variants(workload);
  std::erase_if(found, [&](const VariantInfo& info) { return info.workload != workload; });
  const std::vector<std::string> names = names_of(found);
  std::erase_if(found, [&](const VariantInfo& info) { return info.name != use; });
  if (found.empty()) {
    entry.use.where.refuse(fmt::format("unknown variant '{}' for {}{}; {}", use, workload,
                                       entry.library == nullptr ? "" : " in " + entry.library->path,
                                       catalog.suggestion_for(use, names)));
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
  const Arguments options = bind_arguments(info.options, entry.options, entry.use.where);
  return {.name = entry.name,
          .info = info,
          .library_hash = catalog.library(info.library).hash,
          .options = options,
          .changed_options = changed_values(info.options, options, entry.use.where),
          .env = entry.env,
          .device = device,
          .wants_tuned = entry.tuned,
          .min_psnr_db = entry.min_psnr_db};
}

PlannedVariant plan_unloadable_variant(const VariantEntry& entry, const UnloadableLibrary& library,
                                       const std::string& workload, const PlannedDevice& device) {
  return {.name = entry.name,
          .info = {library.path, workload, entry.use.as_text("use"), device.choice.name},
          .env = entry.env,
          .device = device,
          .planning_failure = library.failure};
}

/// Picks the reference for a device. It prefers the workload's own library, then a library in the
/// same folder as the device's, and then one in the same folder as the workload's.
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

PlannedVariant plan_reference(const Plan& plan, DeviceResolver& devices,
                              const Location& error_location, const Catalog& catalog) {
  VariantEntry entry;
  entry.name = "reference";
  entry.use.kind = Node::Kind::scalar;
  entry.use.text = plan.workload.reference;
  entry.use.where = error_location;
  const std::vector<VariantInfo> offered = matching_variants(entry, plan.workload.name, catalog);
  for (const PlannedVariant& variant : plan.variants) {
    const auto found = find_reference(offered, plan.workload.library, variant.device.choice);
    if (variant.info.device != "cpu" && found) {
      return plan_variant(entry, *found, variant.device, catalog);
    }
  }
  const PlannedDevice cpu = devices.open("cpu", error_location);
  const auto found = find_reference(offered, plan.workload.library, cpu.choice);
  if (!found) {
    error_location.refuse(fmt::format("{} has no reference for these devices", plan.workload.name));
  }
  return plan_variant(entry, *found, cpu, catalog);
}

/// Returns why `auto` must not pick this device for the entry, or nullopt. Options that are wrong
/// on every device do not count here, since plan_variant refuses them later.
std::optional<std::string> why_device_is_unsuitable(const VariantEntry& entry,
                                                    const std::string& workload,
                                                    const PlannedDevice& device,
                                                    const Catalog& catalog) {
  const std::vector<VariantInfo> offered = matching_variants(entry, workload, catalog);
  const auto on_device = std::ranges::find(offered, device.choice.name, &VariantInfo::device);
  if (on_device == offered.end())
    return fmt::format("{} is not offered on {}", offered.front().name, device.choice.name);
  // A device says so if the variants that were built with it have no code for its hardware.
  const auto folder_of = [](const std::filesystem::path& file) { return file.parent_path(); };
  if (const Texts& identity = device.notes.identity;
      identity.contains("no_kernels") &&
      folder_of(on_device->library) == folder_of(device.choice.library)) {
    return fmt::format("{} is unavailable ({})", device.choice.name, identity.at("no_kernels"));
  }
  const auto takes_options = [&](const VariantInfo& info) {
    try {
      plan_variant(entry, info, device, catalog);
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  if (takes_options(*on_device) || std::ranges::none_of(offered, takes_options))
    return std::nullopt;
  return fmt::format("{} has other options on {}", on_device->name, device.choice.name);
}

bool is_automatic(const Node* device) {
  return device == nullptr || lower_case(device->as_text("device")) == "auto";
}

}  // namespace

std::optional<double> read_min_psnr(const Node& node) {
  if (node.kind == Node::Kind::null) return std::nullopt;
  return std::get<double>(parse_value(
      {.name = "min_psnr_db", .type = DCB_TYPE_REAL, .minimum = 1, .maximum = 400}, node));
}

std::variant<const LibraryInfo*, UnloadableLibrary> add_library(const Node& node, Catalog& catalog,
                                                                const Interpreter& interpreter) {
  const fs::path path = resolve_path(node.as_text("a plugin"), node.where.source->folder);
  try {
    return &catalog.add(path, interpreter);
  } catch (Failure& failure) {
    if (failure.status != Status::skipped)
      failure.message = fmt::format("cannot load {}: {}", path.c_str(), failure.message);
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) node.where.refuse(failure.message);
    return UnloadableLibrary{path, node.where, failure};
  }
}

void assign_load_failures(std::vector<VariantEntry>& entries,
                          const std::vector<UnloadableLibrary>& libraries,
                          const std::string& workload, const Catalog& catalog) {
  if (libraries.empty()) return;
  UnloadableLibrary all = libraries.front();
  for (const UnloadableLibrary& other : std::span(libraries).subspan(1)) {
    all.failure.message += "\n" + other.failure.message;
  }
  const std::vector<VariantInfo> offered = catalog.variants(workload);
  bool any_assigned = false;
  for (VariantEntry& entry : entries) {
    if (entry.unloadable || entry.library != nullptr) continue;
    if (find_named(offered, entry.use.as_text("use")) != nullptr) continue;
    entry.unloadable = all;
    any_assigned = true;
  }
  if (!any_assigned) all.where.refuse(all.failure.message);
}

std::vector<VariantEntry> read_variants(const Node& list, const std::string& workload,
                                        Catalog& catalog) {
  std::vector<Node> nodes;
  for (const Node& node : list.as_list("variants")) {
    if (nodes.size() > max_variants && node.find("matrix") != nullptr) break;
    std::ranges::move(expand_variant(node, max_variants), std::back_inserter(nodes));
  }
  if (nodes.empty()) list.where.refuse("variants is empty; list at least one");
  if (nodes.size() > max_variants) {
    list.where.refuse(fmt::format("{} variants; the limit is {}", nodes.size(), max_variants));
  }
  std::vector<VariantEntry> entries;
  for (const Node& node : nodes) {
    VariantEntry entry = read_variant(node, workload, catalog);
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
  DeviceResolver devices(catalog, inspector);
  const auto device_of = [&](const VariantEntry& entry) {
    return entry.device ? &*entry.device : device;
  };
  std::vector<const VariantEntry*> automatic;
  for (const VariantEntry& entry : entries) {
    if (!entry.unloadable && is_automatic(device_of(entry))) automatic.push_back(&entry);
  }
  const auto rejection_reason = [&](const PlannedDevice& candidate) -> std::optional<std::string> {
    for (const VariantEntry* entry : automatic) {
      if (auto reason = why_device_is_unsuitable(*entry, plan.workload.name, candidate, catalog))
        return reason;
    }
    return std::nullopt;
  };
  const std::string auto_device =
      automatic.empty() ? "cpu" : devices.choose_auto(rejection_reason, plan.remarks);

  for (const VariantEntry& entry : entries) {
    const Node* named = device_of(entry);
    const PlannedDevice opened = is_automatic(named) ? devices.open(auto_device, entry.use.where)
                                                     : devices.open(named->text, named->where);
    if (entry.unloadable) {
      plan.variants.push_back(
          plan_unloadable_variant(entry, *entry.unloadable, plan.workload.name, opened));
      continue;
    }
    std::vector<VariantInfo> offered = matching_variants(entry, plan.workload.name, catalog);
    const std::string other_device = offered.front().device;
    std::erase_if(offered,
                  [&](const VariantInfo& info) { return info.device != opened.choice.name; });
    if (offered.empty()) {
      entry.use.where.refuse(fmt::format("'{}' is not offered on {}; give it 'device: {}'",
                                         entry.use.text, opened.choice.name, other_device));
    }
    const auto is_named_by_a_variant = [&](const VariantInfo& info) {
      return std::ranges::any_of(entries, [&](const VariantEntry& other) {
        return other.library != nullptr && other.library->path == info.library;
      });
    };
    if (offered.size() > 1 && !is_named_by_a_variant(offered[1])) {
      plan.remarks.push_back(fmt::format("{} comes from {}, which hides the one in {}.", entry.name,
                                         offered[0].library, offered[1].library));
    }
    plan.variants.push_back(plan_variant(entry, offered.front(), opened, catalog));
  }
  plan.reference = plan_reference(plan, devices, entries.front().use.where, catalog);
}

}  // namespace decodebench::campaign
