// Describes a plan before it runs, for `run --dry-run` and for the first lines of progress.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/method/rules.hpp"
#include "reports/data/json.hpp"
#include "reports/listings/listings.hpp"
#include "reports/writers/text_table.hpp"

namespace decodebench::reports {
namespace {

using campaign::Plan;
using campaign::PlannedCase;
using campaign::PlannedVariant;
using operations::CaseEstimate;

std::string stopping_text(const campaign::Settings& settings, const CaseEstimate& estimate) {
  std::string replicates =
      count_of(static_cast<std::size_t>(method::least_replicates(settings)), "replicate");
  if (settings.iterations) {
    return count_of(static_cast<std::size_t>(*settings.iterations), "sample") + " in " + replicates;
  }
  if (estimate.is_over_budget()) return replicates + ", which exceed time_budget";
  if (settings.replicates) return replicates;
  return "a precise answer, or " + format_time(settings.time_budget);
}

Values given_parameters(const PlannedCase& item) {
  Values given = item.parameters.values;
  std::erase_if(given,
                [&](const auto& entry) { return !item.parameters.given.contains(entry.first); });
  return given;
}

}  // namespace

std::string plan_headline(const Plan& plan, std::span<const CaseEstimate> estimates) {
  std::set<std::string> devices;
  for (const auto& [label, device] : plan.devices()) devices.insert(label);
  const operations::RoughTime length = operations::total_length(estimates);
  const bool is_only_budget =
      !length.is_unknown &&
      std::ranges::count(estimates, CaseEstimate::Basis::nothing, &CaseEstimate::basis) > 0;
  return fmt::format("{}: {}, {} on {}; {}{}", plan.name, count_of(plan.cases.size(), "case"),
                     count_of(plan.variants.size(), "variant"),
                     join(std::vector(devices.begin(), devices.end()), " and "), length.text(),
                     is_only_budget ? ", unless the calls are slow" : "");
}

std::vector<std::string> unloadable_variant_notes(const Plan& plan) {
  std::vector<std::string> lines;
  for (const PlannedVariant& variant : plan.variants) {
    if (!variant.planning_failure) continue;
    const std::string& reason = variant.planning_failure->message;
    lines.push_back(
        fmt::format("{} will not run: {}", variant.name, reason.substr(0, reason.find('\n'))));
  }
  return lines;
}

std::string plan_text(const Plan& plan, std::span<const CaseEstimate> estimates) {
  TextTable variants("llll");
  variants.add_row({"variant", "uses", "device", ""});
  for (const PlannedVariant& variant : plan.variants) {
    std::string changes = to_text(variant.changed_options);
    for (const auto& [name, value] : variant.env) changes += fmt::format(" ${}={}", name, value);
    const bool is_baseline = &variant == &plan.variants[plan.baseline];
    variants.add_row({"  " + variant.name + (is_baseline ? " (baseline)" : ""), variant.info.name,
                      variant.device.label(), std::string(trim(changes))});
  }
  TextTable cases("lrll");
  cases.add_row({"case", "work per call", "stops at", "takes"});
  for (std::size_t i = 0; i < plan.cases.size(); ++i) {
    const PlannedCase& item = plan.cases[i];
    if (item.settings.skip) {
      cases.add_wrapped(item.name + ": skipped; " + *item.settings.skip, 2);
      continue;
    }
    const double flop = item.problem.work.flop;
    cases.add_row({"  " + item.name, flop > 0 ? format_flop(flop) : "",
                   stopping_text(item.settings, estimates[i]), estimates[i].length().text()});
    cases.add_wrapped(to_text(given_parameters(item)), 6);
  }
  std::string text = wrap(plan_headline(plan, estimates)) + "\n" + variants.render() + "\n" +
                     cases.render() + "\n";
  for (const std::string& remark : plan.remarks) text += wrap(remark);
  for (const std::string& line : unloadable_variant_notes(plan)) text += wrap(line);
  return text + wrap(std::ranges::all_of(estimates, &CaseEstimate::is_from_store)
                         ? "The times come from earlier runs in the store."
                         : "The times are guesses until the store has a run of each case.");
}

std::string plan_json(const Plan& plan, std::span<const CaseEstimate> estimates) {
  Json variants = Json::array();
  for (const PlannedVariant& variant : plan.variants) {
    variants += Json{{"name", variant.name},
                     {"use", variant.info.name},
                     {"device", variant.device.label()},
                     {"library", variant.info.library},
                     {"options", variant.options.values},
                     {"env", variant.env}};
  }
  Json cases = Json::array();
  for (std::size_t i = 0; i < plan.cases.size(); ++i) {
    const PlannedCase& item = plan.cases[i];
    cases += Json{{"name", item.name},
                  {"identity", item.identity},
                  {"parameters", item.resolved_parameters().values},
                  {"settings", item.settings.arguments.values},
                  {"flop", item.problem.work.flop > 0 ? Json(item.problem.work.flop) : Json()},
                  {"estimated_s", estimates[i].length().time}};
  }
  return dump({{"schema", json_schema},
               {"name", plan.name},
               {"workload", plan.workload.name},
               {"baseline", plan.variants[plan.baseline].name},
               {"estimated_s", operations::total_length(estimates).time},
               {"variants", variants},
               {"cases", cases},
               {"remarks", plan.remarks}});
}

}  // namespace decodebench::reports
