#include "core/worker/library.hpp"

#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <span>

#include "core/base/text.hpp"
#include "core/worker/host.hpp"

namespace decodebench::worker {
namespace {

constexpr const char* plugin_symbol = "decodebench_plugin";

void require(bool condition, const std::string& message) {
  if (!condition) throw Failure(Status::error, message);
}

/// Boost wraps the loader's own text in "...(dlerror system message: TEXT): Bad file descriptor".
std::string dlerror_text(std::string_view message) {
  constexpr std::string_view opening = "dlerror system message: ";
  const std::size_t start = message.find(opening);
  if (start == std::string_view::npos) return std::string(message);
  message.remove_prefix(start + opening.size());
  return std::string(message.substr(0, message.rfind(')')));
}

ScriptLoader script_loader = nullptr;

const dcb_plugin* load(const std::string& path) {
  if (is_python_file(path) && script_loader != nullptr) {
    const dcb_plugin* plugin = nullptr;
    Host().call(script_loader, path.c_str(), &plugin);
    return plugin;
  }
  namespace dll = boost::dll;
  try {
    // Binding every symbol now keeps the dynamic linker out of timed calls.
    const auto mode = static_cast<dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const dll::shared_library library(dll::fs::path(path), mode);
    require(library.has(plugin_symbol),
            fmt::format("it exports no '{}', so it is no plugin", plugin_symbol));
    return &library.get<const dcb_plugin>(plugin_symbol);
  } catch (const std::system_error& error) {
    throw Failure(Status::error, dlerror_text(error.what()));
  }
}

template <class T>
std::span<const T> checked_span(const T* items, std::uint64_t count) {
  require(items != nullptr || count == 0, "a descriptor has a count but no array");
  return {items, count};
}

std::optional<std::string> text_or_none(const char* text) {
  return text == nullptr ? std::nullopt : std::optional<std::string>(text);
}

std::string required_text(const char* text, std::string_view what) {
  require(text != nullptr && *text != '\0', fmt::format("{} is missing", what));
  return text;
}

std::vector<ParameterInfo> describe_parameters(const dcb_parameter* items, std::uint64_t count) {
  std::vector<ParameterInfo> parameters;
  for (const dcb_parameter& item : checked_span(items, count)) {
    const std::string name = required_text(item.name, "a parameter's name");
    require(item.type >= DCB_TYPE_BOOL && item.type <= DCB_TYPE_SECONDS,
            fmt::format("parameter '{}' has the unknown type {}", name, item.type));
    require(find_named(parameters, name) == nullptr,
            fmt::format("parameter '{}' is listed twice", name));
    parameters.push_back({.name = name,
                          .type = item.type,
                          .help = text_or_empty(item.help),
                          .default_text = text_or_none(item.default_text),
                          .words = split(text_or_empty(item.words), '|'),
                          .minimum = item.minimum,
                          .maximum = item.maximum,
                          .required = (item.flags & DCB_PARAMETER_REQUIRED) != 0,
                          .adjustable = (item.flags & DCB_PARAMETER_ADJUSTABLE) != 0,
                          .exact_text = text_or_none(item.exact_text)});
  }
  return parameters;
}

DeviceInfo describe_device(const std::string& path, const dcb_device& item) {
  const std::string name = required_text(item.name, "a device's name");
  const bool has_memory_functions =
      item.allocate == nullptr || (item.release != nullptr && item.copy != nullptr);
  const bool has_timer_functions = (item.start_timer == nullptr) == (item.stop_timer == nullptr);
  require(
      item.open != nullptr && item.close != nullptr && has_memory_functions && has_timer_functions,
      fmt::format("device '{}' lacks a function that it needs", name));
  return {.library = path, .name = name, .help = text_or_empty(item.help)};
}

WorkloadInfo describe_workload(const std::string& path, const dcb_workload& item) {
  WorkloadInfo info{.library = path,
                    .name = required_text(item.name, "a workload's name"),
                    .help = text_or_empty(item.help),
                    .parameters = describe_parameters(item.parameters, item.parameter_count),
                    .tolerances = {},
                    .reference = required_text(item.reference, "a workload's reference")};
  require(item.resolve != nullptr && item.make_inputs != nullptr,
          fmt::format("workload '{}' lacks resolve or make_inputs", info.name));
  for (const dcb_tolerance& tolerance : checked_span(item.tolerances, item.tolerance_count)) {
    info.tolerances[required_text(tolerance.precision, "a tolerance's precision")] =
        tolerance.relative_l2;
  }
  require(!info.tolerances.empty(), fmt::format("workload '{}' has no tolerances", info.name));
  for (const auto* next = extension_of<const char*>(item, DCB_CHECK_CASES);
       next != nullptr && *next != nullptr; ++next) {
    info.check_cases.emplace_back(*next);
  }
  return info;
}

VariantInfo describe_variant(const std::string& path, const dcb_variant& item) {
  const std::string name = required_text(item.name, "a variant's name");
  require(item.open != nullptr && item.run != nullptr && item.close != nullptr,
          fmt::format("variant '{}' lacks open, run or close", name));
  VariantInfo info{.library = path,
                   .workload = required_text(item.workload, "a variant's workload"),
                   .name = name,
                   .device = required_text(item.device, "a variant's device"),
                   .help = text_or_empty(item.help),
                   .options = describe_parameters(item.options, item.option_count)};
  const dcb_tuning tuning = tuning_of(item);
  for (const dcb_knob& knob : checked_span(tuning.knobs, tuning.knob_count)) {
    const std::string option = required_text(knob.option, "a knob's option");
    require(
        find_named(info.options, option) != nullptr && find_named(info.knobs, option) == nullptr,
        fmt::format("knob '{}' is no option of variant '{}', or is listed twice", option, name));
    info.knobs.push_back({option, split(text_or_empty(knob.values), '|')});
    require(!info.knobs.back().values.empty(), fmt::format("knob '{}' has no values", option));
  }
  return info;
}

[[noreturn]] void throw_no_longer_offered(const std::string& path, const std::string& name) {
  throw Failure(Status::error, fmt::format("{} no longer offers '{}'", path, name));
}

}  // namespace

dcb_tuning tuning_of(const dcb_variant& variant) {
  const auto* table = extension_of<dcb_tuning>(variant, DCB_TUNING);
  return table != nullptr ? *table : dcb_tuning{};
}

void use_script_loader(ScriptLoader loader) { script_loader = loader; }

Library::Library(std::string path) : path_(std::move(path)), plugin_(load(path_)) {
  const std::uint32_t version = plugin_->abi_version;
  require(version != 0, "its ABI version is 0; set abi_version to DCB_ABI_VERSION");
  require(version <= DCB_ABI_VERSION,
          fmt::format("it was built for plugin ABI {}, and this decodebench knows only up to {}; "
                      "upgrade decodebench",
                      version, DCB_ABI_VERSION));
}

LibraryInfo Library::describe() const {
  LibraryInfo info;
  info.path = path_;
  info.name = required_text(plugin_->name, "the library's name");
  info.build = plugin_->build;
  info.version = text_or_empty(plugin_->version);
  for (const dcb_device& item : checked_span(plugin_->devices, plugin_->device_count)) {
    info.devices.push_back(describe_device(path_, item));
  }
  for (const dcb_workload& item : checked_span(plugin_->workloads, plugin_->workload_count)) {
    info.workloads.push_back(describe_workload(path_, item));
  }
  for (const dcb_variant& item : checked_span(plugin_->variants, plugin_->variant_count)) {
    info.variants.push_back(describe_variant(path_, item));
  }
  return info;
}

const dcb_device& Library::device(const std::string& name) const {
  for (const dcb_device& item : checked_span(plugin_->devices, plugin_->device_count)) {
    if (item.name == name) return item;
  }
  throw_no_longer_offered(path_, name);
}

const dcb_workload& Library::workload(const std::string& name) const {
  for (const dcb_workload& item : checked_span(plugin_->workloads, plugin_->workload_count)) {
    if (item.name == name) return item;
  }
  throw_no_longer_offered(path_, name);
}

const dcb_variant& Library::variant(const std::string& workload, const std::string& name,
                                    const std::string& device) const {
  for (const dcb_variant& item : checked_span(plugin_->variants, plugin_->variant_count)) {
    if (item.workload == workload && item.name == name && item.device == device) return item;
  }
  throw_no_longer_offered(path_, name);
}

}  // namespace decodebench::worker
