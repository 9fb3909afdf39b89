#include "core/workers/debug_command.hpp"

#include <algorithm>

#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/campaign/secrets.hpp"

namespace decodebench::workers {
namespace {

/// Returns the calls for the debug command. A fault that appeared only after several calls may be
/// intermittent, so it gets at least a second's worth.
std::int64_t calls_to_repeat(const CallHistory& history) {
  if (history.calls <= 1 || history.call <= Seconds{}) return history.calls;
  return std::max(history.calls,
                  static_cast<std::int64_t>(std::min(Seconds(1) / history.call, 1e3)));
}

}  // namespace

std::vector<std::string> debug_arguments(const campaign::Plan& plan,
                                         const campaign::PlannedCase& item,
                                         const campaign::PlannedVariant& variant,
                                         const CallHistory& history) {
  const VariantInfo& info = variant.info;
  std::vector<std::string> argv{plan.workload.name, info.name};
  const auto add = [&](const char* flag, const std::string& value) {
    argv.insert(argv.end(), {flag, value});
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
  for (const char* name :
       {"tolerance", "timeout", "cache", "stage", "measure.vary_input", "measure.domains"}) {
    if (settings.given.contains(name)) set(name, settings.values.at(name));
  }
  if (!history.hard_input.empty()) {
    set("measure.hard_inputs", history.hard_input);
  } else if (settings.given.contains("measure.hard_inputs")) {
    set("measure.hard_inputs", settings.values.at("measure.hard_inputs"));
  }
  if (const std::optional<InputFile>& input = item.settings.input)
    add("--input", input->path + (input->tensor.empty() ? "" : ":" + input->tensor));
  if (history.seed) set("seed", static_cast<std::int64_t>(*history.seed));
  if (calls_to_repeat(history) > 1) add("--calls", std::to_string(calls_to_repeat(history)));
  return argv;
}

std::string debug_command(const campaign::Plan& plan, const campaign::PlannedCase& item,
                          const campaign::PlannedVariant& variant, const CallHistory& history) {
  std::vector<std::string> argv = debug_arguments(plan, item, variant, history);
  std::ranges::transform(argv, argv.begin(), shell_quote);
  argv.insert(argv.begin() + 2, "--check");
  for (const auto& [name, value] : variant.env)
    argv.push_back("--env " + shell_quote(name) + "=" +
                   campaign::shell_word_for(name, value, plan.path));
  return "decodebench debug " + join(argv, " ");
}

}  // namespace decodebench::workers
