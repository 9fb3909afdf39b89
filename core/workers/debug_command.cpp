#include "core/workers/debug_command.hpp"

#include <algorithm>

#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/campaign/secrets.hpp"

namespace decodebench::workers {
namespace {

bool is_bundled(const std::string& library) {
  return std::filesystem::path(library).parent_path() == bundled_plugin_folder();
}

/// A fault that came only after some calls may come by chance, so it gets a second's worth of them.
std::int64_t calls_to_repeat(const Trace& trace) {
  if (trace.calls <= 1 || trace.call <= Seconds{}) return trace.calls;
  return std::max(trace.calls, static_cast<std::int64_t>(std::min(Seconds(1) / trace.call, 1e3)));
}

}  // namespace

std::vector<std::string> debug_arguments(const campaign::Plan& plan,
                                         const campaign::PlannedCase& item,
                                         const campaign::PlannedVariant& variant,
                                         const Trace& trace) {
  const VariantInfo& info = variant.info;
  std::vector<std::string> words{plan.workload.name, info.name};
  const auto add = [&](const char* flag, const std::string& value) {
    words.insert(words.end(), {flag, value});
  };
  const auto set = [&](const std::string& key, const Value& value) {
    add("--set", key + "=" + to_text(value));
  };
  if (!is_bundled(info.library)) add("--plugin", info.library);
  Paths named;
  for (const std::string& library : {plan.workload.library, plan.reference_of(item).info.library,
                                     variant.device.choice.library}) {
    if (library != info.library && !is_bundled(library) && named.insert(library).second)
      add("--plugin-path", library);
  }
  const std::string& python =
      info.interpreter.empty() ? plan.workload.interpreter : info.interpreter;
  if (!python.empty()) add("--interpreter", python);

  set("device", variant.device.label());
  for (const std::string& name : item.parameters.given) set(name, item.parameters.values.at(name));
  for (const std::string& name : variant.options.given)
    set(info.name + "." + name, variant.options.values.at(name));
  if (variant.min_psnr_db) set(info.name + ".min_psnr_db", *variant.min_psnr_db);
  const Arguments& settings = item.settings.arguments;
  for (const char* name : {"tolerance", "timeout", "cache", "stage", "measure.vary_input"}) {
    if (settings.given.contains(name)) set(name, settings.values.at(name));
  }
  if (const std::optional<InputFile>& input = item.settings.input)
    add("--input", input->path + (input->tensor.empty() ? "" : ":" + input->tensor));
  if (trace.seed) set("seed", static_cast<std::int64_t>(*trace.seed));
  if (calls_to_repeat(trace) > 1) add("--calls", std::to_string(calls_to_repeat(trace)));
  return words;
}

std::string debug_command(const campaign::Plan& plan, const campaign::PlannedCase& item,
                          const campaign::PlannedVariant& variant, const Trace& trace) {
  std::vector<std::string> words = debug_arguments(plan, item, variant, trace);
  std::ranges::transform(words, words.begin(), shell_word);
  words.insert(words.begin() + 2, "--check");
  for (const auto& [name, value] : variant.env)
    words.push_back("--env " + shell_word(name) + "=" +
                    campaign::shell_word_for(name, value, plan.path));
  return "decodebench debug " + join(words, " ");
}

}  // namespace decodebench::workers
