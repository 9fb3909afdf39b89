#include "core/check/descriptors.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"
#include "core/campaign/settings.hpp"

namespace decodebench::check {
namespace {

class DescriptorChecker {
 public:
  explicit DescriptorChecker(const campaign::Catalog& catalog) : catalog_(catalog) {}

  Findings run(const LibraryInfo& library) {
    if (const std::string how = debug_build_reason(library.build); !how.empty()) {
      add_finding(CheckResult::warning, "it was built " + how + ", so its times will mislead");
    }
    if (library.devices.empty() && library.workloads.empty() && library.variants.empty()) {
      add_finding(CheckResult::failed, "it offers no device, workload or variant");
    }
    for (const DeviceInfo& device : library.devices) require_unique("device " + device.name);
    for (const WorkloadInfo& workload : library.workloads) check_workload(workload);
    for (const VariantInfo& variant : library.variants) {
      check_variant(variant);
      check_knobs(variant);
    }
    if (findings_.empty()) add_finding(CheckResult::passed, "");
    return std::move(findings_);
  }

 private:
  void add_finding(CheckResult outcome, const std::string& detail) {
    findings_.push_back({"library", Test::descriptors, outcome, detail});
  }

  void check_knobs(const VariantInfo& variant) try {
    const campaign::Location location = location_named("a knob of " + variant.name);
    for (const KnobInfo& knob : variant.knobs) {
      for (const std::string& text : knob.values)
        campaign::parse_plugin_value(*find_named(variant.options, knob.name), text, location);
    }
  } catch (const InputError& error) {
    add_finding(CheckResult::failed, error.what());
  }

  void require_unique(const std::string& title) {
    if (!seen_.insert(title).second) add_finding(CheckResult::failed, title + " is offered twice");
  }

  void check_parameters(const std::string& title, const std::vector<ParameterInfo>& parameters) {
    const campaign::Location location = location_named(title);
    for (const ParameterInfo& parameter : parameters) {
      if (parameter.minimum > parameter.maximum) {
        add_finding(CheckResult::failed, fmt::format("{}: the minimum of {} is above its maximum",
                                                     title, parameter.name));
      }
      if (parameter.name.find_first_of(".= ") != std::string::npos) {
        add_finding(CheckResult::failed,
                    fmt::format("{}: --set cannot name '{}'; use no dot, space or '='", title,
                                parameter.name));
      }
      try {
        for (const auto& text : {parameter.default_text, parameter.exact_text}) {
          if (text) campaign::parse_plugin_value(parameter, *text, location);
        }
      } catch (const InputError& error) {
        add_finding(CheckResult::failed, error.what());
      }
    }
  }

  void check_workload(const WorkloadInfo& workload) {
    const std::string title = "workload " + workload.name;
    require_unique(title);
    check_parameters(title, workload.parameters);
    for (const ParameterInfo& parameter : workload.parameters) {
      if (campaign::is_reserved(parameter.name))
        add_finding(CheckResult::failed,
                    fmt::format("{}: campaigns reserve the name '{}'", title, parameter.name));
    }
    for (const auto& [precision, limit] : workload.tolerances) {
      if (!(limit >= 0 && limit < 1))
        add_finding(CheckResult::failed,
                    fmt::format("{}: the tolerance for {} is {}; it must be from 0 to under 1",
                                title, precision, limit));
    }
    const std::vector<VariantInfo> variants = catalog_.variants(workload.name);
    if (find_named(variants, workload.reference) == nullptr) {
      add_finding(CheckResult::failed, fmt::format("{}: no library offers its reference, '{}'",
                                                   title, workload.reference));
    }
  }

  void check_variant(const VariantInfo& variant) {
    const std::string title =
        fmt::format("variant {} of {} on {}", variant.name, variant.workload, variant.device);
    require_unique(title);
    check_parameters(title, variant.options);
    const std::vector<WorkloadInfo> workloads = catalog_.workloads();
    if (find_named(workloads, variant.workload) == nullptr) {
      add_finding(CheckResult::failed,
                  fmt::format("{}: no library offers that workload (--plugin-path adds one); {}",
                              title, suggest(variant.workload, names_of(workloads))));
    }
    // A build without a GPU toolchain has no hip or vulkan, through no fault of the plugin's.
    const std::vector<DeviceInfo> devices = catalog_.devices();
    if (find_named(devices, variant.device) == nullptr && variant.device != "hip" &&
        variant.device != "vulkan") {
      add_finding(CheckResult::failed, fmt::format("{}: no library offers that device; {}", title,
                                                   suggest(variant.device, names_of(devices))));
    }
  }

  const campaign::Catalog& catalog_;
  std::set<std::string> seen_;
  Findings findings_;
};

}  // namespace

campaign::Location location_named(const std::string& title) {
  return {std::make_shared<campaign::Source>(campaign::Source{title, {}})};
}

Findings check_descriptors(const LibraryInfo& library, const campaign::Catalog& catalog) {
  return DescriptorChecker(catalog).run(library);
}

std::vector<std::vector<std::string>> cases_to_try(const WorkloadInfo& workload) {
  std::vector<std::vector<std::string>> cases;
  cases.reserve(workload.check_cases.size());
  for (const std::string& text : workload.check_cases) cases.push_back(split(text, ' '));
  if (!cases.empty()) return cases;
  // The workload lists no cases, so vary each of its text choices and each of its sizes.
  std::vector<std::vector<std::string>> choices{{}};
  std::vector<std::string> sizes;
  for (const ParameterInfo& parameter : workload.parameters) {
    if (parameter.type == DCB_TYPE_TEXT) {
      for (const std::string& word : parameter.words) {
        if (word != parameter.default_text) choices.push_back({parameter.name + "=" + word});
      }
    }
    const auto default_size = parse_integer(parameter.default_text.value_or(""));
    if (parameter.type != DCB_TYPE_INTEGER || !default_size || *default_size < 1) continue;
    const auto min_size = static_cast<std::int64_t>(std::clamp(parameter.minimum, 1.0, 1e9));
    for (const std::int64_t size : std::set<std::int64_t>{min_size, 7, 67, *default_size + 1}) {
      if (size <= *default_size + 1) sizes.push_back(fmt::format("{}={}", parameter.name, size));
    }
  }
  // A variant may accept only one of the choices, so each choice is tried with every size.
  cases = choices;
  for (const std::vector<std::string>& choice : choices) {
    for (const std::string& size : sizes) {
      cases.push_back(choice);
      cases.back().push_back(size);
    }
  }
  return cases;
}

}  // namespace decodebench::check
